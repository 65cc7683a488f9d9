package labcmp

import (
	"context"

	"gotest.tools/v3/assert/cmp"

	"github.com/golabtest/go-labtest/labtest/internal/expect"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// Result is a *labtest.Report or a [scenario.RunResult].
type Result = expect.Result

// Passed succeeds if the verdict is pass.
func Passed(r Result) cmp.Comparison { return Verdict(r, scenario.Pass) }

// Verdict succeeds if the verdict is want.
func Verdict(r Result, want scenario.Verdict) cmp.Comparison {
	return func() cmp.Result { return cmp.ResultFromError(expect.Verdict(r, want)) }
}

// Gate succeeds if the metrics meet a rule such as "score >= 0.85", however the
// errored cases might have ended.
func Gate(r Result, rule string) cmp.Comparison {
	return func() cmp.Result { return cmp.ResultFromError(expect.Gate(r, rule)) }
}

// PassIf succeeds if ok holds of the metrics, however the errored cases might
// have ended, and reads no metric that is absent.
func PassIf(r Result, ok func(scenario.Metrics) bool) cmp.Comparison {
	return func() cmp.Result { return cmp.ResultFromError(expect.PassIf(r, ok)) }
}

// Scores succeeds if s gives actual the score 1.
func Scores[O any](s score.Scorer, expected, actual O) cmp.Comparison {
	return ScoresAtLeast(s, 1, expected, actual)
}

// ScoresAtLeast succeeds if s gives actual a score of least or more.
func ScoresAtLeast[O any](s score.Scorer, least float64, expected, actual O) cmp.Comparison {
	return SampleScores(context.Background(), s, least, score.Sample[any, O]{Expected: expected, Actual: actual})
}

// SampleScores is [ScoresAtLeast] for a scorer that also reads the input, the
// metadata or the trace, or that calls a model under ctx.
func SampleScores[I, O any](
	ctx context.Context, s score.Scorer, least float64, sample score.Sample[I, O],
) cmp.Comparison {
	return func() cmp.Result { return cmp.ResultFromError(expect.Scores(ctx, s, least, sample)) }
}
