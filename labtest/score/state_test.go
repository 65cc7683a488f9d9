package score_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

type books struct {
	Refunds map[string]int `json:"refunds"`
	Emails  []string       `json:"emails"`
	Closed  bool           `json:"closed,omitempty"`
}

type shop struct{ books books }

var endState = score.State("state", func(s *shop) books { return s.books })

func within(ctx context.Context, world any) context.Context {
	call := scope.New(ctx, scope.Place{})
	call.World = world
	return call
}

func ending(state any) sample { return sample{Metadata: map[string]any{"state": state}} }

func TestStateAsPeopleWriteIt(t *testing.T) {
	right, wrong := &shop{books{Refunds: map[string]int{"7": 25}}}, &shop{books{Refunds: map[string]int{"8": 25}}}
	for name, state := range map[string]any{
		"a Go value":       right.books,
		"a pointer":        &right.books,
		"data from a file": map[string]any{"refunds": map[string]any{"7": 25}},
		"JSON text":        `{"refunds": {"7": 25}}`,
		"empty spelt out":  `{"refunds": {"7": 25}, "emails": [], "closed": false}`,
	} {
		require.NoError(t, score.Check(t.Context(), endState, ending(state)), name)
		got, err := endState.Score(within(t.Context(), right), ending(state))
		require.NoError(t, err, name)
		assert.Equal(t, score.Score{Value: 1}, got, name)

		got, err = endState.Score(within(t.Context(), wrong), ending(state))
		require.NoError(t, err, name)
		assert.Equal(t, score.Score{
			Reason: "the end state differs: refunds.7: missing, expected 25; refunds.8: unexpected 25",
		}, got, name)
	}
	got, err := endState.Score(within(t.Context(), &shop{books{Emails: []string{"hi"}}}), ending("{}"))
	require.NoError(t, err)
	assert.Equal(t, `the end state differs: emails[0]: unexpected "hi"`, got.Reason)
}

func TestStateOfOneValue(t *testing.T) {
	for name, c := range map[string]struct {
		scorer       score.Scorer
		right, wrong string
	}{
		"text":     {score.State("state", func(int) string { return "7" }), "7", "open"},
		"a number": {score.State("state", func(n int) int { return n }), "7", "8"},
		"any list": {score.State("state", func(int) any { return []int{7} }), "[7]", "[]"},
		"any text": {score.State("state", func(int) any { return "open" }), "open", "shut"},
	} {
		t.Run(name, func(t *testing.T) {
			for state, want := range map[string]float64{c.right: 1, c.wrong: 0} {
				got, err := c.scorer.Score(within(t.Context(), 7), ending(state))
				require.NoError(t, err, state)
				assert.Equal(t, want, got.Value, state)
			}
		})
	}
}

func TestMisuseOfState(t *testing.T) {
	refused(t, endState, sample{}, `the case gives no "state"`)
	refused(t, endState, ending(`{"refund": {}}`), `unknown field "refund"`)
	refused(t, endState, ending(`{"refunds":`), "cut short")
	refused(t, endState, ending("refunded"), "is not a score_test.books")
	refused(t, score.State("state", func(s *shop) shop { return *s }), ending("{}"), "no exported field")
	refused(t, score.State[int, int]("state", nil), ending(1), "the function is nil")

	for want, world := range map[string]any{"a regrade has no world": nil, "of type score_test.shop, not *": shop{}} {
		_, err := score.Not(endState).Score(within(t.Context(), world), ending("{}"))
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "labtest.Setup")
	}
	_, err := endState.Score(t.Context(), ending("{}"))
	assert.ErrorContains(t, err, "labtest.Setup")
	_, err = score.State("state", func(e error) any { return e }).Score(within(t.Context(), errors.New("a")),
		ending("{}"))
	assert.ErrorContains(t, err, "no exported field")
}

func TestARightReplyWithAWrongEndStateFails(t *testing.T) {
	refund := func(ctx context.Context, order string) (string, error) {
		labtest.World[*shop](ctx).books.Refunds = map[string]int{order: 25}
		return "Refunded.", nil
	}
	state := map[string]any{"state": `{"refunds": {"7": 25}}`}
	cases := labtest.Cases{
		{Input: "7", Expected: "Refunded", Metadata: state},
		{Input: "8", Expected: "Refunded", Metadata: state},
	}
	report, err := labtest.Evaluate(t.Context(), refund, cases, score.All(score.Contains(), endState),
		labtest.Setup(func(context.Context, labtest.CaseInfo) (*shop, error) { return new(shop), nil }))
	require.NoError(t, err)
	assert.Equal(t, scenario.Fail, report.Verdict)
	assert.Equal(t, 1.0, report.Cases[0].Score)
	assert.Contains(t, report.String(), "refunds.7: missing, expected 25; refunds.8: unexpected 25")
}
