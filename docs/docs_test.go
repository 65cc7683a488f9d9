// Package docs tests the manual against the code.
package docs

import (
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
)

func page(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func pages(t *testing.T) []string {
	names, err := filepath.Glob("*.md")
	require.NoError(t, err)
	below, err := filepath.Glob("*/*.md")
	require.NoError(t, err)
	return append(append(names, below...), "../README.md", "../CHANGELOG.md")
}

func blocks(text, language string) (found []string) {
	for _, m := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}

const otherPackages = ` bufio bytes context encoding/json errors flag fmt io io/fs embed log math
	net/http net/http/httptest os os/signal path/filepath regexp slices strconv strings testing time
	github.com/google/go-cmp/cmp github.com/google/go-cmp/cmp/cmpopts
	github.com/stretchr/testify/assert github.com/stretchr/testify/require`

// importPaths maps the package names that a block may use to their paths.
func importPaths(t *testing.T) map[string]string {
	out, err := exec.Command("go", "list", testkit.Path+"/...").Output()
	require.NoError(t, err)
	paths := map[string]string{"gtassert": "gotest.tools/v3/assert"}
	for p := range strings.FieldsSeq(string(out) + otherPackages) {
		if !strings.Contains(p, "/internal/") {
			paths[path.Base(p)] = p
		}
	}
	return paths
}

// The blocks of a page make one package, with the imports that they use and an
// agent named bot.Answer. A block with a package clause stands alone.
func TestCodeInTheDocsCompiles(t *testing.T) {
	t.Parallel()
	files, paths := map[string]string{}, importPaths(t)
	for _, name := range pages(t) {
		dir := strings.NewReplacer("../", "", ".md", "").Replace(strings.ToLower(filepath.ToSlash(name)))
		body := "var bot struct{ Answer labtest.Agent[string, string] }\n"
		for i, block := range blocks(page(t, name), "go") {
			if strings.HasPrefix(block, "package ") {
				files[fmt.Sprintf("%s%d/whole_test.go", dir, i)] = block
			} else {
				body += block
			}
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), name, "package page\n"+body, 0)
		require.NoError(t, err)
		imports := map[string]bool{}
		head := "package page\n"
		for _, id := range parsed.Unresolved {
			if p, ok := paths[id.Name]; ok && !imports[p] {
				imports[p], head = true, head+"import "+id.Name+" "+strconv.Quote(p)+"\n"
			}
		}
		files[dir+"/page_test.go"] = head + body
	}
	out := testkit.NewModule(t, files).Run("go", "vet", "./...")
	assert.Zero(t, out.Exit, out.Stderr)
}

var (
	code    = regexp.MustCompile("(?ms)^```.*?^```$|`[^`\n]*`")
	link    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`) // any but a URL
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
	marks   = regexp.MustCompile(`[^\w -]`)
)

func anchors(text string) (found []string) {
	for _, h := range heading.FindAllStringSubmatch(text, -1) {
		found = append(found, strings.ReplaceAll(marks.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return found
}

func TestLinksLeadSomewhere(t *testing.T) {
	unlinked := map[string]bool{}
	for _, name := range pages(t) {
		unlinked[filepath.Clean(name)] = !strings.HasPrefix(name, "..")
	}
	for _, name := range pages(t) {
		for _, l := range link.FindAllStringSubmatch(code.ReplaceAllString(page(t, name), ""), -1) {
			target := name
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(name), l[1])
			}
			if assert.FileExists(t, target, "linked from %s", name) && l[2] != "" {
				assert.Contains(t, anchors(page(t, target)), l[2], "%s, linked from %s", target, name)
			}
			if name == "../README.md" {
				delete(unlinked, filepath.FromSlash(strings.TrimPrefix(l[1], "docs/")))
			}
		}
	}
	for name, missing := range unlinked {
		assert.False(t, missing, "the README does not list %s", name)
	}
}
