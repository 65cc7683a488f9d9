package replay_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// withFallback is an agent as production has them: it apologises for any error.
func withFallback(ask labtest.Agent[string, string]) labtest.Agent[string, string] {
	return func(ctx context.Context, q string) (string, error) {
		if answer, err := ask(ctx, q); err == nil {
			return answer, nil
		}
		return "sorry, no reply", nil
	}
}

func withoutContext(ask labtest.Agent[string, string]) labtest.Agent[string, string] {
	return func(_ context.Context, q string) (string, error) { return ask(context.Background(), q) }
}

func TestAFallbackAnswerHidesNoMiss(t *testing.T) {
	d := newDeck(t)
	labtest.Eval(t, agent(d.recorder(standin.Says("reply"))), questions(1), score.Contains())
	damaged := d.files()[0]
	labtest.Eval(t, agent(d.recorder(standin.Says("reply"))), questions(2), score.Contains())
	require.NoError(t, os.WriteFile(damaged, nil, 0o644))

	r := must(labtest.Evaluate(t.Context(), withFallback(agent(d.player())), questions(3), score.Contains()))
	assert.Equal(t, scenario.Inconclusive, r.Verdict)
	assert.ErrorContains(t, r.Cases[0].Err, "the recording is damaged")
	assert.True(t, r.Cases[1].Passed)
	assert.ErrorIs(t, r.Cases[2].Err, replay.ErrMiss)

	lenient := score.SampleFunc(func(ctx context.Context, _ score.Sample[string, string]) (score.Score, error) {
		_, _ = agent(d.player())(ctx, "is it good?")
		return score.Score{Value: 1}, nil
	})
	r = must(labtest.Evaluate(t.Context(), agent(d.player()), questions(2)[1:], lenient))
	assert.ErrorIs(t, r.Cases[0].Err, replay.ErrMiss)
	assert.ErrorContains(t, r.Cases[0].Err, "scorer")
}

// watchedTB keeps what would have failed the test.
type watchedTB struct {
	testing.TB
	complaints string
}

func (w *watchedTB) Errorf(format string, args ...any) { w.complaints += fmt.Sprintf(format, args...) }

func TestAMissThatNoCaseCanTakeFailsTheTest(t *testing.T) {
	t.Setenv("LABTEST_RESULTS", t.TempDir())
	complaints := func(use func(*testing.T, labtest.Agent[string, string])) string {
		tb := new(watchedTB)
		t.Run("user", func(t *testing.T) {
			tb.TB = t
			use(t, withFallback(withoutContext(agent(newDeck(tb).player()))))
		})
		return tb.complaints
	}
	assert.Contains(t, complaints(func(t *testing.T, ask labtest.Agent[string, string]) {
		labtest.Eval(t, ask, questions(2), score.Contains())
	}), "no recording of POST")
	assert.Contains(t, complaints(func(t *testing.T, ask labtest.Agent[string, string]) {
		labtest.RunScenario(t, scenario.Func(func(ctx context.Context, _ scenario.Folders) (scenario.RunResult, error) {
			_, err := ask(ctx, "q")
			return scenario.RunResult{Verdict: scenario.Pass}, err
		}))
	}), "no recording of POST")
	assert.Empty(t, complaints(func(t *testing.T, ask labtest.Agent[string, string]) {
		must(ask(t.Context(), "q"))
	}), "outside a run, the error is the test's to judge")
}

func TestADroppedContextHidesNoLatency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDeck(t)
		run := func(c *http.Client, opts ...labtest.Option) *labtest.Report {
			return must(labtest.Evaluate(t.Context(), withoutContext(agent(c)), questions(3),
				score.Contains(), opts...))
		}
		run(d.recorder(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(2 * time.Second)
			standin.Says("reply")(w, r)
		}))
		start := time.Now()
		run(d.player())
		assert.Zero(t, time.Since(start), "nothing judges the time")

		r := run(d.player(), labtest.Gate("latency_p95_ms <= 1000"))
		assert.Equal(t, scenario.Fail, r.Verdict)
		assert.InDelta(t, 2000, r.Metrics.Float("latency_max_ms"), 1e-3)
	})
}
