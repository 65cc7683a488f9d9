package score_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gtassert "gotest.tools/v3/assert"

	"github.com/golabtest/go-labtest/labtest/score"
)

func asserting(f func(t testing.TB)) score.Scorer {
	return score.Assert(func(t testing.TB, _, _ string) { f(t) })
}

func TestAssertWithEachLibrary(t *testing.T) {
	for name, c := range map[string]struct {
		f      func(t testing.TB, expected, actual string)
		reason string
	}{
		"testify with a message": {func(t testing.TB, e, a string) {
			assert.Contains(t, a, e, "the city")
		}, "^\"Rome\" does not contain \"Oslo\"\nthe city$"},
		"testify's require": {
			func(t testing.TB, e, a string) { require.Equal(t, e, a) },
			`^Not equal: \nexpected: "Oslo"\nactual  : "Rome"`,
		},
		"gotest.tools": {
			func(t testing.TB, e, a string) { gtassert.Equal(t, e, a) }, `Oslo \(e string\) != Rome \(a string\)`,
		},
		"gotest.tools with a diff": {func(t testing.TB, e, a string) {
			gtassert.DeepEqual(t, []string{e}, []string{a})
		}, `(?s)- \t"Oslo",.*\+ \t"Rome"`},
	} {
		t.Run(name, func(t *testing.T) {
			s := score.Assert(c.f)
			assert.Equal(t, score.Score{Value: 1}, grade(t, s, pair("Oslo", "Oslo")))
			assert.Equal(t, 1.0, grade(t, s, sample{Expected: "Oslo", Accepted: []any{"Rome"}, Actual: "Rome"}).Value)
			x := pair("Oslo", "Rome")
			x.Name = "capital"
			got := grade(t, s, x)
			assert.Zero(t, got.Value)
			assert.Regexp(t, c.reason, got.Reason)
			assert.NotRegexp(t, `\.go:\d|capital`, got.Reason)
		})
	}
}

func TestAssertStopsWhereATestWould(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(testing.TB)
		want string
	}{
		"Fatal stops it":         {func(t testing.TB) { t.Error("a"); t.Fatalf("%s", "b"); t.Error("c") }, "a\nb"},
		"no message":             {func(t testing.TB) { t.Fail() }, "an assertion failed"},
		"a skip after a failure": {func(t testing.TB) { t.Errorf("first"); t.Skip("later") }, "first\nlater"},
		"cleanups": {func(t testing.TB) {
			t.Cleanup(func() { t.Error(1) })
			t.Cleanup(func() { t.Fatal(2) })
		}, "2\n1"},
		"an escape": {func(t testing.TB) { t.Error("\x1b[2J") }, `\x1b[2J`},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, score.Score{Reason: c.want}, grade(t, asserting(c.f), pair("", "")))
		})
	}
}

func TestAssertGivesNoScoreWithoutMeasuring(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(testing.TB)
		want string
	}{
		"Skip":   {func(t testing.TB) { t.Skipf("no %s", "key") }, "skipped, so the output has no score: no key"},
		"Goexit": {func(testing.TB) { runtime.Goexit() }, "runtime.Goexit"},
		"Setenv": {func(t testing.TB) { t.Setenv("A", "b") }, "t.Setenv would affect"},
		"Chdir":  {func(t testing.TB) { t.Chdir(".") }, "t.Chdir would affect"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := asserting(c.f).Score(t.Context(), pair("", ""))
			assert.ErrorContains(t, err, c.want)
		})
	}
	defer func() { assert.Regexp(t, `(?s)^a bug.*assert_test\.go`, recover()) }()
	_, _ = asserting(func(testing.TB) { panic("a bug") }).Score(t.Context(), pair("", ""))
}

func TestSampleAssert(t *testing.T) {
	var dir string
	s := score.SampleAssert(func(t testing.TB, s score.Sample[int, string]) {
		dir = t.TempDir()
		assert.DirExists(t, dir)
		assert.NoError(t, t.Context().Err())
		assert.Equal(t, "first", t.Name())
		assert.Len(t, s.Trace.ToolCalls, s.Input)
	})
	x := calling(nil, "find")
	x.Name, x.Input, x.Actual = "first", 1, ""
	assert.Equal(t, score.Score{Value: 1}, grade(t, s, x))
	assert.NoDirExists(t, dir)
	x.Input = 2
	assert.Contains(t, grade(t, s, x).Reason, "should have 2 item(s)")
	x.Input = "2"
	refused(t, s, x, "takes the input as int")
	refused(t, score.Assert[int](nil), x, "the function is nil")
}
