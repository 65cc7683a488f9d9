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
	for reason, f := range map[string]func(t testing.TB, expected, actual string){
		"^\"Rome\" does not contain \"Oslo\"\nthe city$": func(t testing.TB, e,
			a string) {
			assert.Contains(t, a, e, "the city")
		},
		`^Not equal: \nexpected: "Oslo"\nactual  : "Rome"`: func(t testing.TB, e, a string) { require.Equal(t, e, a) },
		`Oslo \(e string\) != Rome \(a string\)`:           func(t testing.TB, e, a string) { gtassert.Equal(t, e, a) },
		`(?s)- \t"Oslo",.*\+ \t"Rome"`: func(t testing.TB, e,
			a string) {
			gtassert.DeepEqual(t, []string{e}, []string{a})
		},
	} {
		s := score.Assert(f)
		assert.Equal(t, score.Score{Value: 1}, grade(t, s, pair("Oslo", "Oslo")))
		assert.Equal(t, 1.0, grade(t, s, sample{Expected: "Oslo", Accepted: []any{"Rome"}, Actual: "Rome"}).Value)
		x := pair("Oslo", "Rome")
		x.Name = "capital"
		got := grade(t, s, x)
		assert.Zero(t, got.Value)
		assert.Regexp(t, reason, got.Reason)
		assert.NotRegexp(t, `\.go:\d|capital`, got.Reason)
	}
}

func TestAssertStopsWhereATestWould(t *testing.T) {
	for want, f := range map[string]func(testing.TB){
		"a\nb":                func(t testing.TB) { t.Error("a"); t.Fatalf("%s", "b"); t.Error("c") },
		"an assertion failed": func(t testing.TB) { t.Fail() },
		"first\nlater":        func(t testing.TB) { t.Errorf("first"); t.Skip("later") },
		"2\n1": func(t testing.TB) {
			t.Cleanup(func() { t.Error(1) })
			t.Cleanup(func() { t.Fatal(2) })
		},
		`\x1b[2J`: func(t testing.TB) { t.Error("\x1b[2J") },
	} {
		assert.Equal(t, score.Score{Reason: want}, grade(t, asserting(f), pair("", "")))
	}
}

func TestAssertGivesNoScoreWithoutMeasuring(t *testing.T) {
	for want, f := range map[string]func(testing.TB){
		"skipped, so the output has no score: no key": func(t testing.TB) { t.Skipf("no %s", "key") },
		"runtime.Goexit":        func(testing.TB) { runtime.Goexit() },
		"t.Setenv would affect": func(t testing.TB) { t.Setenv("A", "b") },
		"t.Chdir would affect":  func(t testing.TB) { t.Chdir(".") },
	} {
		_, err := asserting(f).Score(t.Context(), pair("", ""))
		assert.ErrorContains(t, err, want)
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
