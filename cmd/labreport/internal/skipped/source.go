package skipped

import (
	"bytes"
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

const labtestPath = "github.com/golabtest/go-labtest/labtest"

// entryPoints are the functions of package labtest that make a run in a test.
var entryPoints = []string{
	"Audit", "Benchmark", "Calibrate", "Compare", "Eval", "EvalOutputs", "Race",
	"RunBlueprints", "RunScenario", "SideBySide",
}

// A source is the code of some tests, and of the packages through which they can
// reach labtest. Its names are resolved, so that a renamed import is followed and
// a variable called Eval is not.
type source struct {
	files *token.FileSet
	info  types.Info
	entry map[types.Object]bool

	tests   map[string]*ast.FuncDecl // by package path, a dot and name
	funcs   map[types.Object]*ast.FuncDecl
	methods map[string][]*ast.FuncDecl  // by name
	values  map[types.Object][]ast.Expr // all that is assigned to a variable
}

// listed is a package as go list describes it.
type listed struct {
	ImportPath, Name, Dir, ForTest string
	GoFiles, CgoFiles, Imports     []string
	ImportMap                      map[string]string
}

func load(packages []string, list Lister) (*source, error) {
	const fields = "-json=ImportPath,Name,Dir,ForTest,GoFiles,CgoFiles,Imports,ImportMap"
	out, err := list([]string{"-e", "-deps", "-test", fields}, packages)
	if err != nil {
		return nil, err
	}
	s := &source{
		files: token.NewFileSet(),
		info: types.Info{
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Types: map[ast.Expr]types.TypeAndValue{},
		},
		entry: map[types.Object]bool{}, tests: map[string]*ast.FuncDecl{},
		funcs: map[types.Object]*ast.FuncDecl{}, methods: map[string][]*ast.FuncDecl{},
		values: map[types.Object][]ast.Expr{},
	}
	// go list gives a package after those that it imports.
	read := map[string]*types.Package{}
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		var p listed
		if err := dec.Decode(&p); err != nil {
			return nil, err
		}
		switch path, _, _ := strings.Cut(p.ImportPath, " "); {
		case path == labtestPath:
			read[p.ImportPath] = s.labtest()
		case strings.HasSuffix(path, ".test"): // the generated main package
		case slices.ContainsFunc(p.Imports, func(path string) bool { return read[path] != nil }):
			if read[p.ImportPath], err = s.check(p, read); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// labtest returns a package that has only the entry points.
func (s *source) labtest() *types.Package {
	pkg := types.NewPackage(labtestPath, "labtest")
	for _, name := range entryPoints {
		f := types.NewFunc(token.NoPos, pkg, name, types.NewSignatureType(nil, nil, nil, nil, nil, false))
		pkg.Scope().Insert(f)
		s.entry[f] = true
	}
	pkg.MarkComplete()
	return pkg
}

type importer func(path string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

// check parses a package and resolves its names. Imports that cannot lead to
// labtest are left empty: the checker complains of that, and goes on.
func (s *source) check(p listed, read map[string]*types.Package) (*types.Package, error) {
	var files []*ast.File
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		file, err := parser.ParseFile(s.files, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	config := types.Config{Error: func(error) {}, Importer: importer(func(path string) (*types.Package, error) {
		if path = cmp.Or(p.ImportMap[path], path); read[path] != nil {
			return read[path], nil
		}
		empty := types.NewPackage(path, filepath.Base(path))
		empty.MarkComplete()
		return empty, nil
	})}
	pkg, _ := config.Check(p.ImportPath, s.files, files, &s.info)
	for _, file := range files {
		inTest := strings.HasSuffix(s.files.Position(file.Pos()).Filename, "_test.go")
		ast.Inspect(file, func(n ast.Node) bool {
			if f, ok := n.(*ast.FuncDecl); ok && inTest && f.Recv == nil {
				s.tests[p.ForTest+"."+f.Name.Name] = f
			}
			s.index(n)
			return true
		})
	}
	return pkg, nil
}

// index notes what a declaration or an assignment gives a name to.
func (s *source) index(n ast.Node) {
	assign := func(to ast.Expr, values []ast.Expr, i int) {
		if v := s.object(to); v != nil && len(values) > 0 {
			s.values[v] = append(s.values[v], values[min(i, len(values)-1)])
		}
	}
	switch n := n.(type) {
	case *ast.FuncDecl:
		s.funcs[s.info.Defs[n.Name]] = n
		if n.Recv != nil {
			s.methods[n.Name.Name] = append(s.methods[n.Name.Name], n)
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			assign(name, n.Values, i)
		}
	case *ast.AssignStmt:
		for i, to := range n.Lhs {
			assign(to, n.Rhs, i)
		}
	case *ast.RangeStmt:
		assign(n.Value, []ast.Expr{n.X}, 0)
	}
}

// object returns what an expression such as f, pkg.F, x.field or f[T] names, or nil.
func (s *source) object(e ast.Expr) types.Object {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return s.object(e.X)
	case *ast.IndexExpr:
		return s.object(e.X)
	case *ast.IndexListExpr:
		return s.object(e.X)
	case *ast.SelectorExpr:
		return s.object(e.Sel)
	case *ast.Ident:
		if f, ok := s.info.ObjectOf(e).(*types.Func); ok {
			return f.Origin()
		}
		return s.info.ObjectOf(e)
	}
	return nil
}

// bodies returns the declarations that may run when a name is used.
func (s *source) bodies(o types.Object) (decls []*ast.FuncDecl) {
	switch o := o.(type) {
	case *types.Func:
		if decl := s.funcs[o]; decl != nil {
			return []*ast.FuncDecl{decl}
		}
		if o.Signature().Recv() != nil { // of an interface
			return s.methods[o.Name()]
		}
	case *types.TypeName: // a suite, whose tests are found by reflection
		if named, ok := o.Type().(*types.Named); ok {
			for method := range named.Methods() {
				if decl := s.funcs[method]; decl != nil && strings.HasPrefix(method.Name(), "Test") {
					decls = append(decls, decl)
				}
			}
		}
	}
	return decls
}
