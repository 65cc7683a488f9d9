package docs

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
)

// The layout of architecture.md, as what each package may not depend on, directly
// or not. Both sides are patterns over import paths, with "./" for this module.
var barred = []struct{ name, packages, dependencies string }{
	{"scenario is the ground floor", `\./scenario`, `\./(labtest|golden|cmd|internal/(record|tally))(/.*)?|testing`},
	{"what is shared knows neither side", `\./internal/.*`, `\./(labtest|golden|cmd)(/.*)?`},
	{"labreport knows only records", `\./cmd/.*`, `\./(labtest|golden)(/.*)?`},
	{"labreport is no test", `\./cmd/labreport`, `testing`},
	{"nothing below labtest knows its entry points",
		`\./labtest/(internal/.*|score|judge|llm|replay|trace|capture|media)`, `\./labtest`},
	{"the engine knows nothing of its host", `\./labtest/internal/(engine|pool)`, `\./labtest/internal/host`},
	{"the pool knows nothing at all", `\./labtest/internal/pool`, `\./.*|testing`},
	{"production code needs no tests", `\./labtest/(trace|capture|media)`, `testing`},
	{"trace needs no other module", `\./labtest/trace`, `\w[\w-]*\.\w+/.*`},
	{"a plain eval compiles little", `\./(labtest|labtest/score|golden)`,
		`net/http|github\.com/stretchr/.*|gotest\.tools/.*`},
	{"testify's helpers leave gotest.tools out", `\./labtest/labassert`, `gotest\.tools/.*`},
}

func TestImportsFollowTheLayout(t *testing.T) {
	list := func(format string) map[string][]string {
		out, err := exec.Command("go", "list", "-f", format, testkit.Path+"/...").Output()
		require.NoError(t, err)
		lists := map[string][]string{}
		for line := range strings.Lines(strings.ReplaceAll(string(out), testkit.Path, ".")) {
			words := strings.Fields(line)
			lists[words[0]] = words[1:]
		}
		return lists
	}
	dependencies := list(`{{.ImportPath}} {{join .Deps " "}}`)
	for _, rule := range barred {
		t.Run(rule.name, func(t *testing.T) {
			packages, bar := regexp.MustCompile(`^(`+rule.packages+`)$`), regexp.MustCompile(`^(`+rule.dependencies+`)$`)
			matched := false
			for pkg, all := range dependencies {
				for _, dependency := range all {
					matched = matched || packages.MatchString(pkg)
					assert.False(t, packages.MatchString(pkg) && bar.MatchString(dependency),
						"%s depends on %s", pkg, dependency)
				}
			}
			assert.True(t, matched, "the rule is about no package")
		})
	}

	imports := list(`{{.ImportPath}} {{join .Imports " "}}`)
	t.Run("the engine does not import testing", func(t *testing.T) {
		assert.NotContains(t, imports["./labtest/internal/engine"], "testing")
	})
}
