package skipped

import (
	"go/ast"
	"go/constant"
	"path/filepath"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record/stream"
)

// isEval reports whether the subtest at path below a test, or the test itself
// for "", can call an entry point. Where the source leaves open which code is the
// subtest's, any that may be counts.
func (s *source) isEval(test ast.Node, path string, said logged) bool {
	code, name := []ast.Node{test}, ""
	for path != "" {
		var inner []ast.Node
		if inner, name, path = s.subtests(code, path, said); len(inner) == 0 {
			break // the name has a slash of its own, or another package made the subtest
		}
		code = inner
	}
	w := s.newWalk(name)
	for _, n := range code {
		w.run(n)
	}
	return w.entered
}

// subtests returns the code that may be the first subtest on path, its name, and
// the rest of the path.
func (s *source) subtests(parents []ast.Node, path string, said logged) (code []ast.Node, name, rest string) {
	name, rest, _ = strings.Cut(path, "/")
	name = stream.Unrepeated(name)
	if methods := s.methods[name]; len(methods) > 0 && strings.HasPrefix(name, "Test") {
		for _, m := range methods {
			code = append(code, m)
		}
		return code, name, rest
	}

	w := s.newWalk("")
	w.stopAtSubtests = true
	for _, parent := range parents {
		if call, ok := parent.(*ast.CallExpr); ok {
			for _, arg := range call.Args {
				w.run(arg)
			}
		} else {
			w.run(parent)
		}
	}
	var computed, spanning []ast.Node
	for _, call := range w.subtests {
		at := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return s.text(arg) != "" })
		if at < 0 {
			if computed = append(computed, call); s.spans(call, said) {
				spanning = append(spanning, call)
			}
			continue
		}
		given := s.text(call.Args[at])
		if given == name {
			code = append(code, call)
		} else if after, ok := strings.CutPrefix(path+"/", given+"/"); ok {
			return []ast.Node{call}, given, strings.TrimSuffix(after, "/")
		}
	}
	switch {
	case len(code) > 0:
		return code, name, rest
	case len(spanning) > 0:
		return spanning, name, rest
	}
	return computed, name, rest
}

// text returns a constant string as go test spells it in a name, or "".
func (s *source) text(e ast.Expr) string {
	value := s.info.Types[e].Value
	if value == nil || value.Kind() != constant.String {
		return ""
	}
	return strings.ReplaceAll(constant.StringVal(value), " ", "_")
}

func (s *source) spans(n ast.Node, said logged) bool {
	from, to := s.files.Position(n.Pos()), s.files.Position(n.End())
	return filepath.Base(from.Filename) == said.file && from.Line <= said.line && said.line <= to.Line
}

// startsSubtest reports whether a call is t.Run, or is of a helper that is given
// a function and calls t.Run.
func (s *source) startsSubtest(call *ast.CallExpr) bool {
	decls := s.bodies(s.object(call.Fun))
	if len(decls) == 0 {
		return isRun(call)
	}
	takesFunc := slices.ContainsFunc(decls[0].Type.Params.List, func(param *ast.Field) bool {
		_, ok := param.Type.(*ast.FuncType)
		return ok
	})
	for n := range ast.Preorder(decls[0]) {
		if inner, ok := n.(*ast.CallExpr); ok && takesFunc && isRun(inner) {
			return true
		}
	}
	return false
}

func isRun(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	return ok && method.Sel.Name == "Run" && len(call.Args) == 2
}

// A walk visits all the code that some code can run.
type walk struct {
	*source
	row            string // of a table that has a row by this name, only that row counts
	stopAtSubtests bool
	ran, held      map[ast.Node]bool

	entered  bool // it met an entry point
	subtests []*ast.CallExpr
}

func (s *source) newWalk(row string) *walk {
	return &walk{source: s, row: row, ran: map[ast.Node]bool{}, held: map[ast.Node]bool{}}
}

// run visits code that runs in the test.
func (w *walk) run(code ast.Node) {
	if w.ran[code] {
		return
	}
	w.ran[code] = true
	ast.Inspect(code, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body != nil {
				w.run(n.Body) // but not its receiver, which may name a whole suite
			}
			return false
		case *ast.CallExpr:
			if w.stopAtSubtests && w.startsSubtest(n) {
				w.subtests = append(w.subtests, n)
				return false
			}
		case *ast.Ident:
			w.use(n)
		}
		return true
	})
}

func (w *walk) use(name *ast.Ident) {
	o := w.object(name)
	w.entered = w.entered || w.entry[o]
	for _, decl := range w.bodies(o) {
		w.run(decl)
	}
	for _, value := range w.values[o] {
		w.hold(value)
	}
}

// hold visits the functions that a value may hold. The calls that made the value
// ran elsewhere: a subtest that reads its parent's report has made no run.
func (w *walk) hold(value ast.Node) {
	if w.held[value] {
		return
	}
	w.held[value] = true
	ast.Inspect(value, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			w.run(n)
		case *ast.Ident:
			w.use(n)
		case *ast.CallExpr:
			for _, arg := range n.Args {
				w.hold(arg)
			}
			for _, decl := range w.bodies(w.object(n.Fun)) {
				if decl.Body != nil {
					w.hold(decl.Body)
				}
			}
		case *ast.CompositeLit:
			at := slices.IndexFunc(n.Elts, w.isRow)
			if at < 0 {
				return true
			}
			w.hold(n.Elts[at])
		default:
			return true
		}
		return false
	})
}

// isRow reports whether an element of a table has the name that is looked for.
func (w *walk) isRow(element ast.Expr) bool {
	named := func(e ast.Expr) bool {
		if field, ok := e.(*ast.KeyValueExpr); ok {
			e = field.Value
		}
		return w.row != "" && w.text(e) == w.row
	}
	switch e := element.(type) {
	case *ast.KeyValueExpr:
		return named(e.Key)
	case *ast.CompositeLit:
		return slices.ContainsFunc(e.Elts, named)
	}
	return false
}
