package labassert_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/labassert"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// recorder is the least that testify asks of a test.
type recorder struct{ log string }

func (r *recorder) Errorf(format string, args ...any) { r.log += fmt.Sprintf(format, args...) }

// failed requires that the last assertion made on r failed with this message.
func (r *recorder) failed(t *testing.T, held bool, message string) {
	t.Helper()
	assert.False(t, held)
	assert.Contains(t, r.log, message)
	r.log = ""
}

func TestVerdicts(t *testing.T) {
	assert.True(t, labassert.Passed(t, scenario.RunResult{Verdict: scenario.Pass}))
	assert.True(t, labassert.Verdict(t, &scenario.RunResult{}, scenario.Inconclusive))

	r := new(recorder)
	r.failed(t, labassert.Passed(r, scenario.RunResult{}, "run %d", 2), "run 2")
	r.failed(t, labassert.Passed(r, scenario.RunResult{Verdict: scenario.Fail, VerdictNote: "slow\x1b"}),
		`the verdict is fail, want pass: slow\x1b`)
	r.failed(t, labassert.Verdict(r, scenario.RunResult{}, "passed"), `"passed" is no verdict`)
	r.failed(t, labassert.Passed(r, nil), "the result is nil")
	r.failed(t, labassert.Gate(r, (*labtest.Report)(nil), "score > 0"), "the result is nil")
	r.failed(t, labassert.PassIf(r, (*labtest.Report)(nil), nil), "the result is nil")
}

func TestMetrics(t *testing.T) {
	result := scenario.RunResult{Metrics: scenario.Metrics{"accuracy": 0.9, "cases": 20, "errors": 2,
		"loss": math.NaN()}}
	assert.True(t, labassert.Gate(t, result, "accuracy >= 0.9"))
	assert.True(t, labassert.PassIf(t, result, func(m scenario.Metrics) bool { return m.Float("errors") < 3 }))

	r := new(recorder)
	r.failed(t, labassert.Gate(r, result, "accuracy > 0.9"), "FAIL: accuracy 0.9, want > 0.9")
	r.failed(t, labassert.Gate(r, result, "recall != 1"), `"recall" was not measured`)
	r.failed(t, labassert.Gate(r, result, "loss != 1"), "NaN")
	r.failed(t, labassert.Gate(r, result, "accuracy"), "bad rule")
	r.failed(t, labassert.PassIf(r, result, func(scenario.Metrics) bool { return false }), "returned false")
	r.failed(t, labassert.PassIf(r, result, func(m scenario.Metrics) bool { return !(m.Float("typo") > 3) }),
		`"typo" was not measured`)
	r.failed(t, labassert.PassIf(r, result, nil), "nil function")
}

func TestErroredCasesAreNeverGreen(t *testing.T) {
	agent := func(_ context.Context, n int) (int, error) {
		if n >= 2 {
			return 0, errors.New("overloaded")
		}
		return n, nil
	}
	var cases labtest.Dataset[int, int]
	for n := range 10 {
		cases.Add(labtest.Case[int, int]{Input: n, Expected: n})
	}
	report, err := labtest.Evaluate(t.Context(), agent, cases, nil)
	require.NoError(t, err)

	r := new(recorder)
	for _, result := range []labassert.Result{report, report.RunResult, &report.RunResult} {
		labassert.Gate(t, result, "score >= 0.2")
		labassert.Gate(t, result, "errors == 8")
		r.failed(t, labassert.Passed(r, result), "the verdict is inconclusive")
		r.failed(t, labassert.Gate(r, result, "score <= 0.5"), "INCONCLUSIVE")
		r.failed(t, labassert.Gate(r, result, "latency_max_ms <= 60000"), "INCONCLUSIVE")
		r.failed(t, labassert.PassIf(r, result,
			func(m scenario.Metrics) bool { return m.Float("score") < 0.5 }), "INCONCLUSIVE")
		labassert.PassIf(t, result, func(m scenario.Metrics) bool { return m.Float("score") > 0.1 })
	}
}

type unvetted float64

func (u unvetted) Score(context.Context, score.Sample[any, any]) (score.Score, error) {
	return score.Score{Value: float64(u)}, nil
}

func TestOutputs(t *testing.T) {
	assert.True(t, labassert.Scores(t, score.LastNumber(), "29", "$29.00"))
	assert.True(t, labassert.ScoresAtLeast(t, score.TokenF1(), 0.5, "red kettle", "blue kettle"))
	whole := score.SampleFunc(func(ctx context.Context, s score.Sample[int, string]) (score.Score, error) {
		assert.Equal(t, t.Context(), ctx)
		assert.Equal(t, score.Sample[int, string]{Input: 1, Accepted: []string{"a"}, Name: "one"}, s)
		return score.Score{Value: 1}, nil
	})
	assert.True(t, labassert.SampleScores(t, whole, 1,
		score.Sample[int, string]{Input: 1, Accepted: []string{"a"}, Name: "one"}))

	r := new(recorder)
	r.failed(t, labassert.Scores(r, score.TokenF1(), "red kettle", "blue kettle"),
		"score 0.5, want at least 1: words: 1 in common")
	r.failed(t, labassert.Scores(r, score.Contains(), "a", "\x16b"), `actual:   \x16b`)
	r.failed(t, labassert.Scores(r, score.Contains(), "", "anything"), "could not be scored")
	never := func(score.Sample[any, any]) bool { return false }
	r.failed(t, labassert.Scores(r, score.When(never, score.Exact()), "a", "a"), "does not apply")
	r.failed(t, labassert.Scores(r, nil, 1, 1), "the scorer is nil")
	r.failed(t, labassert.Scores(r, unvetted(7), 1, 1), "must be from 0 to 1")
	r.failed(t, labassert.ScoresAtLeast(r, score.Exact(), 0, "a", "b"), "give one above 0")
}

func Example() {
	t := new(recorder) // a *testing.T in a test
	result := scenario.RunResult{Metrics: scenario.Metrics{"accuracy": 0.82}}

	fmt.Println(labassert.Gate(t, result, "accuracy >= 0.8"))
	fmt.Println(labassert.Gate(t, result, "recall >= 0.8"))
	fmt.Println(labassert.Scores(t, score.LastNumber(), "29", "It costs $29.00."))
	// Output:
	// true
	// false
	// true
}
