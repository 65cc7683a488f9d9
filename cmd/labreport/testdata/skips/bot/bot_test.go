// Each test that skips has Eval in the last part of its name if it must be
// reported, and Plain if it must not.
package bot

import (
	"os"
	"testing"

	"example.com/user/kit"
	lt "github.com/golabtest/go-labtest/labtest"
)

func TestRuns(t *testing.T) { kit.Check(t) }

func TestEvalDirect(t *testing.T) {
	if os.Getenv("NO_SUCH_KEY") == "" {
		t.Skip("set NO_SUCH_KEY")
	}
	lt.Eval(t, kit.Echo, kit.Cases, nil)
}

func TestPlain(t *testing.T) { t.Skip() }

func TestPlainLoads(t *testing.T) {
	kit.NeedKey(t)
	lt.Load(t, "cases.csv")
}

func TestEvalOtherPackage(t *testing.T) {
	kit.NeedKey(t)
	kit.Check(t)
}

func helper(t *testing.T, depth int) {
	kit.NeedKey(t)
	if depth > 0 {
		helper(t, depth-1)
	}
	lt.Benchmark(t, kit.Echo, []string{"a"})
}

func TestEvalHelper(t *testing.T) { helper(t, 1) }

type harness[T any] struct{}

func (harness[T]) check(t *testing.T) { helper(t, 0) }

type other struct{}

func (other) check(t *testing.T) { t.Skip() }

func TestEvalMethod(t *testing.T) { harness[int]{}.check(t) }

func TestPlainMethod(t *testing.T) { other{}.check(t) }

func TestEvalInterface(t *testing.T) {
	var c interface{ check(*testing.T) } = harness[int]{}
	c.check(t)
}

var evaluate = lt.Eval[string, string]

func TestEvalVariable(t *testing.T) {
	t.Skip()
	evaluate(t, kit.Echo, kit.Cases, nil)
}

func TestEvalParent(t *testing.T) {
	t.Skip()
	t.Run("inner", func(t *testing.T) { kit.Check(t) })
}

func made() func(*testing.T) { return func(t *testing.T) { helper(t, 0) } }

func sub(t *testing.T, name string, f func(*testing.T)) { t.Run(name, f) }

func TestBeside(t *testing.T) {
	report := kit.Check(t)
	t.Run("Plain one", func(t *testing.T) { t.Skip(report.Verdict) })
	t.Run("Plain one", func(t *testing.T) { t.SkipNow() })
	t.Run("a/Plain", func(t *testing.T) { t.SkipNow() })
	sub(t, "Plain wrapped", func(t *testing.T) { t.SkipNow() })
}

func TestSubtests(t *testing.T) {
	t.Run("Eval one", func(t *testing.T) { helper(t, 0) })
	t.Run("Eval made", made())
	sub(t, "Eval wrapped", func(t *testing.T) { helper(t, 0) })
	t.Run("outer", func(t *testing.T) {
		t.Run("Eval", func(t *testing.T) { helper(t, 0) })
		t.Run("Plain", func(t *testing.T) { t.SkipNow() })
	})
}

func TestLoops(t *testing.T) {
	for _, name := range []string{"Eval small", "org/Eval"} {
		t.Run(name, func(t *testing.T) { helper(t, 0) })
	}
	for _, name := range []string{"Plain"} {
		t.Run(name, func(t *testing.T) { t.Skip("later") })
	}
}

func TestTable(t *testing.T) {
	for _, row := range []struct {
		name string
		test func(*testing.T)
	}{
		{"Eval row", func(t *testing.T) { helper(t, 0) }},
		{name: "Plain row", test: func(t *testing.T) { t.SkipNow() }},
	} {
		t.Run(row.name, row.test)
	}
}

func BenchmarkEval(b *testing.B) {
	kit.NeedKey(b)
	lt.Benchmark(b, kit.Echo, []string{"a"})
}
