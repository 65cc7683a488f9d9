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
	return append(names, "../README.md", "../CHANGELOG.md")
}

func blocks(text, language string) (found []string) {
	for _, m := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}

// importPaths maps the package names that a block may use to their paths.
func importPaths(t *testing.T) map[string]string {
	out, err := exec.Command("go", "list", testkit.Path+"/...").Output()
	require.NoError(t, err)
	paths := map[string]string{"gtassert": "gotest.tools/v3/assert"}
	for p := range strings.FieldsSeq(string(out) + ` bufio bytes context encoding/json errors flag fmt io io/fs embed log math net/http net/http/httptest
		os os/signal path/filepath regexp slices strconv strings testing time github.com/google/go-cmp/cmp github.com/google/go-cmp/cmp/cmpopts
		github.com/stretchr/testify/assert github.com/stretchr/testify/require`) {
		if !strings.Contains(p, "/internal/") {
			paths[path.Base(p)] = p
		}
	}
	return paths
}

// The blocks of a page make one package, with the imports that they use and an
// agent named bot.Answer. A block with a package clause stands alone.
func TestCodeInTheDocsCompiles(t *testing.T) {
	files, paths := map[string]string{}, importPaths(t)
	for _, name := range pages(t) {
		dir := strings.ToLower(strings.TrimSuffix(filepath.Base(name), ".md"))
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

func TestLinksLeadSomewhere(t *testing.T) {
	anchor := func(heading string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	for _, name := range pages(t) {
		for _, link := range regexp.MustCompile(`\[[\w ./\x60-]+\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page(t, name), -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			if assert.FileExists(t, target, "linked from %s", name) && link[2] != "" {
				var anchors []string
				for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page(t, target), -1) {
					anchors = append(anchors, anchor(heading[1]))
				}
				assert.Contains(t, anchors, link[2], "%s, linked from %s", target, name)
			}
		}
	}
}

func TestTheFirstEvalOfTheREADME(t *testing.T) {
	_, section, _ := strings.Cut(page(t, "../README.md"), "## Your first eval")
	m := testkit.NewModule(t, map[string]string{"agent_test.go": blocks(section, "go")[0]})
	for line := range strings.Lines(blocks(section, "sh")[0]) {
		// The module already points at this checkout and has its requirements.
		if !strings.Contains(line, "-replace") && !strings.Contains(line, "mod tidy") {
			out := m.Run(strings.Fields(line)...)
			require.Zero(t, out.Exit, "%s%s%s", line, out.Stdout, out.Stderr)
		}
	}
	assert.Contains(t, page(t, filepath.Join(m.Dir, "report.html")), "TestCapitals")
}
