package docs

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
)

// floor follows the table in architecture.md.
func floor(pkg string) int {
	switch {
	case pkg == "scenario":
		return 1
	case slices.Contains([]string{"golden", "labtest/labassert", "labtest/labcmp", "labtest/internal/expect"}, pkg):
		return 4
	case strings.Contains(pkg, "internal/"):
		return 2
	}
	return 3
}

func TestImportFloors(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join .Deps \" \"}}", testkit.Path+"/...").Output()
	require.NoError(t, err)
	deps := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		deps[strings.TrimPrefix(words[0], testkit.Path+"/")] = words[1:]
	}
	for pkg, all := range deps {
		for _, dep := range all {
			if ours, ok := strings.CutPrefix(dep, testkit.Path+"/"); ok {
				assert.LessOrEqual(t, floor(ours), floor(pkg), "%s imports %s", pkg, ours)
			}
		}
	}
	heavy := []string{"net/http", "github.com/stretchr/", "gotest.tools/"}
	for pkg, barred := range map[string][]string{
		"labtest": heavy, "labtest/score": heavy, "golden": heavy,
		"labtest/labassert":     {"gotest.tools/"},
		"labtest/trace":         {"testing", "github.com/a", "github.com/g", "golang.org/", "go.yaml.in/", "gonum.org/"},
		"scenario":              {"testing", testkit.Path},
		"labtest/internal/pool": {"testing", testkit.Path},
		"cmd/labreport":         {"testing", "net/http"},
	} {
		require.NotEmpty(t, deps[pkg], pkg)
		for _, dep := range deps[pkg] {
			assert.False(t, slices.ContainsFunc(barred, func(prefix string) bool { return strings.HasPrefix(dep, prefix) }), "%s imports %s", pkg, dep)
		}
	}
}
