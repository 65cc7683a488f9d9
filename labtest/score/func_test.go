package score_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/score"
)

func TestFunc(t *testing.T) {
	share := score.Func(func(expected, actual float64) float64 { return actual / expected })
	assert.Equal(t, 0.5, grade(t, share, sample{Expected: 8.0, Accepted: []any{4.0, 16.0}, Actual: 2.0}).Value)
	refused(t, share, pair("8", "2"), "takes the output as float64, but it is of type string")
	refused(t, share, sample{Expected: 1.0, Accepted: []any{1}, Actual: 1.0}, "accepted output")
	refused(t, score.Func[int](nil), pair(1, 1), "the function is nil")
	for _, x := range []sample{pair(1.0, 7.0), pair(1.0, nil),
		{Expected: 1.0, Accepted: []any{math.NaN()}, Actual: 1.0}} {
		_, err := share.Score(t.Context(), x)
		assert.Error(t, err, "%v", x)
	}

	short := score.Func(func(_, actual string) float64 { return 1 / float64(len(actual)) })
	assert.Equal(t, 0.25, grade(t, short, sample{NoExpected: true, Expected: city(""), Actual: city("Oslo")}).Value)
}

func TestSampleFuncSeesTheWholeSample(t *testing.T) {
	var seen score.Sample[int, string]
	s := score.SampleFunc(func(_ context.Context, s score.Sample[int, string]) (score.Score, error) {
		seen = s
		return score.Score{Value: 0.5, Reason: "half"}, nil
	})
	x := retrieved("a", "b")
	x.Input, x.Expected, x.Actual, x.Accepted, x.Name, x.Tags = 1, "x", "y", []any{"z"}, "first",
		map[string]string{"k": "v"}
	assert.Equal(t, score.Score{Value: 0.5, Reason: "half"}, grade(t, s, x))
	assert.Equal(t, score.Sample[int, string]{
		Input: 1, Expected: "x", Actual: "y", Accepted: []string{"z"}, NoExpected: true,
		Name: "first", Tags: x.Tags, Metadata: x.Metadata, Trace: x.Trace,
	}, seen)
	x.Input = "1"
	refused(t, s, x, "takes the input as int")
}

type order struct {
	ID    int
	Items []string
	Notes map[string]any
	Next  *order
	Due   time.Time
}

type secretive struct{ Open, hidden int }

func TestEqual(t *testing.T) {
	noon := time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		x      sample
		reason string
	}{
		"one time in two zones": {pair(order{ID: 1, Due: noon}, order{ID: 1, Due: noon.Local()}), ""},
		"numbers":               {pair(1, 2), "expected 1, got 2"},
		"a trailing space":      {pair("a", "a "), `expected "a", got "a "`},
		"two types":             {pair(1, 1.0), "expected 1 (int), got 1 (float64)"},
		"a nil output":          {pair(1, nil), "expected 1, got nil"},
		"a nil answer":          {pair(nil, 1), "expected nil, got 1"},
		"through a pointer": {
			pair(order{Next: &order{ID: 1}}, order{Next: &order{ID: 2}}), `Next.ID: expected 1, got 2`,
		},
		"nil and empty": {pair(order{}, order{Items: []string{}}), `Items: expected nil, got []`},
		"a missing item": {
			pair(order{Items: []string{"a", "b"}}, order{Items: []string{"a"}}), `Items[1]: missing "b"`,
		},
		"an extra key": {
			pair(order{Notes: map[string]any{}}, order{Notes: map[string]any{"k": []*int{new(1)}}}),
			`Notes["k"]: unexpected [1]`,
		},
		"accepted answers": {
			sample{Expected: 1, Accepted: []any{2}, Actual: 3}, "best of 2 accepted answers: expected 1, got 3",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := grade(t, score.Equal(), c.x)
			assert.Equal(t, c.reason, got.Reason)
			assert.Equal(t, c.reason == "", got.Value == 1)
		})
	}
	assert.Equal(t, 1.0, grade(t, score.Equal(cmpopts.EquateEmpty()), pair(order{}, order{Items: []string{}})).Value)
	refused(t, score.Equal(), sample{NoExpected: true, Expected: 0, Actual: 0}, "needs an expected output")
}

func TestEqualNamesTheFixForUnexportedFields(t *testing.T) {
	x := pair([]secretive{{1, 2}}, []secretive{{1, 3}})
	refused(t, score.Equal(), x, "pass cmpopts.IgnoreUnexported(secretive{})")
	assert.ErrorContains(t, score.Check(t.Context(), score.Equal(), pair(x.Expected, []secretive(nil))), "unexported")
	refused(t, score.Equal(), pair(struct{ n int }{}, struct{ n int }{}), "cannot compare the unexported field")
	assert.Equal(t, 1.0, grade(t, score.Equal(cmpopts.IgnoreUnexported(secretive{})), x).Value)
	assert.Equal(t, "[0].hidden: expected 2, got 3", grade(t, score.Equal(cmp.AllowUnexported(secretive{})), x).Reason)

	broken := score.Equal(cmp.Comparer(func(int, int) bool { panic("a bug") }))
	assert.PanicsWithValue(t, "a bug", func() { _, _ = broken.Score(t.Context(), pair(1, 1)) })
}
