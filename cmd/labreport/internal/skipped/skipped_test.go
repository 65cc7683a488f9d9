package skipped

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/testkit"
)

// An entry point takes a test and returns what came of a run, or runs blueprints.
func TestEveryEntryPointIsListed(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testkit.Root(t), "labtest", "*.go"))
	require.NoError(t, err)
	found := 0
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		require.NoError(t, err)
		for _, decl := range file.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok || f.Recv != nil || !f.Name.IsExported() || strings.HasSuffix(path, "_test.go") {
				continue
			}
			signature := types.ExprString(f.Type)
			_, result, _ := strings.Cut(signature, ") ")
			if strings.Contains(signature, "testing.T") && strings.Contains("*Report *Comparison", result) &&
				result != "" {
				assert.Contains(t, entryPoints, f.Name.Name)
				found++
			}
		}
	}
	assert.GreaterOrEqual(t, found, 5)
}

func TestUnreadableSourceIsNoPass(t *testing.T) {
	problems := Evals([]stream.Skip{{Package: "p", Test: "TestA"}}, func(_, _ []string) ([]byte, error) {
		return nil, assert.AnError
	})
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Note, "cannot tell whether the skipped tests are evals")
}
