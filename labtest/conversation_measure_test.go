package labtest_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

// streamsForASecond has its first token after 300 ms, a third of them replayed.
func streamsForASecond(ctx context.Context, said string) (string, error) {
	trace.Replayed(ctx, 100*time.Millisecond)
	time.Sleep(200 * time.Millisecond)
	trace.FirstToken(ctx)
	time.Sleep(700 * time.Millisecond)
	trace.Tokens(ctx, 1, 1)
	return said, nil
}

func TestASessionInsideAnAgentKeepsItsFirstToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, err := labtest.Measure(t.Context(), func(ctx context.Context, said string) (string, error) {
			return labtest.NewSession("inner", streamsForASecond).Interact(ctx, said)
		}, []string{"hi"})
		require.NoError(t, err)
		assert.InDelta(t, 300, r.Metrics.Float("first_token_p50_ms"), 1e-6)
		assert.InDelta(t, 1000, r.Metrics.Float("latency_p50_ms"), 1e-6)
	})
}

func TestASimulatedUserIsPaidForButNotTimed(t *testing.T) {
	user := func(ctx context.Context, _ string) (string, error) {
		time.Sleep(5 * time.Second)
		trace.FirstToken(ctx)
		trace.Tokens(ctx, 90, 10)
		if len(trace.History(ctx)) == 2 {
			return labtest.GoalMet, nil
		}
		return "more", nil
	}
	synctest.Test(t, func(t *testing.T) {
		talk, cases := labtest.Simulate(streamsForASecond, user), conversationsIn(t, "- goal: a\n- goal: b")
		r, err := labtest.Evaluate(t.Context(), talk, cases, labtest.CheckTurns(nil))
		require.NoError(t, err)
		assert.InDelta(t, 2000, r.Metrics.Float("latency_max_ms"), 1e-6)
		assert.InDelta(t, 300, r.Metrics.Float("first_token_p50_ms"), 1e-6)
		assert.Equal(t, 4.0, r.Metrics.Float("tokens_in"))

		r, err = labtest.Evaluate(t.Context(), talk, cases, labtest.CheckTurns(nil),
			labtest.TokenBudget(300), labtest.Concurrency(1))
		require.NoError(t, err)
		assert.Equal(t, scenario.Inconclusive, r.Verdict)
		assert.ErrorContains(t, r.Cases[1].Err, "the budget of 300 tokens is spent")
	})
}
