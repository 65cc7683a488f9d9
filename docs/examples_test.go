package docs

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// An entry point is an exported function that does not just make an option. Each
// has to be called by an example of its package that go test runs.
func TestEveryEntryPointHasAnExample(t *testing.T) {
	below, err := filepath.Glob("../labtest/*/doc.go")
	require.NoError(t, err)
	require.NotEmpty(t, below)
	for _, docFile := range append(below, "../labtest/doc.go", "../golden/doc.go", "../scenario/doc.go") {
		names, err := filepath.Glob(filepath.Join(filepath.Dir(docFile), "*.go"))
		require.NoError(t, err)
		var entryPoints []string
		// These two need what only go test can make: a testing.T, and a testing.M.
		called := map[string]bool{"labtest.RunBlueprints": true, "golden.Main": true}
		for _, name := range names {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
			require.NoError(t, err)
			if strings.HasSuffix(name, "_test.go") {
				noteCalls(file, called)
				continue
			}
			for _, decl := range file.Decls {
				if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.IsExported() && !makesOption(f) {
					entryPoints = append(entryPoints, file.Name.Name+"."+f.Name.Name)
				}
			}
		}
		assert.Empty(t, slices.DeleteFunc(entryPoints, func(name string) bool { return called[name] }), "no example")
	}
}

func makesOption(f *ast.FuncDecl) bool {
	if f.Type.Results == nil {
		return false
	}
	result, ok := f.Type.Results.List[0].Type.(*ast.Ident)
	return ok && strings.HasSuffix(result.Name, "Option")
}

// noteCalls adds each "package.Name" that the file's running examples use.
func noteCalls(file *ast.File, called map[string]bool) {
	for _, example := range doc.Examples(file) {
		if example.Output == "" && !example.EmptyOutput {
			continue
		}
		ast.Inspect(example.Code, func(n ast.Node) bool {
			if selector, ok := n.(*ast.SelectorExpr); ok {
				if pkg, ok := selector.X.(*ast.Ident); ok {
					called[pkg.Name+"."+selector.Sel.Name] = true
				}
			}
			return true
		})
	}
}
