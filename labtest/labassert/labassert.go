package labassert

import (
	"context"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/internal/expect"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// Result is a *labtest.Report or a [scenario.RunResult].
type Result = expect.Result

// Passed asserts that the verdict is pass.
func Passed(t assert.TestingT, r Result, msgAndArgs ...any) bool {
	helper(t).Helper()
	return Verdict(t, r, scenario.Pass, msgAndArgs...)
}

// Verdict asserts that the verdict is want.
func Verdict(t assert.TestingT, r Result, want scenario.Verdict, msgAndArgs ...any) bool {
	helper(t).Helper()
	return report(t, expect.Verdict(r, want), msgAndArgs)
}

// Gate asserts that the metrics meet a rule such as "score >= 0.85", however the
// errored cases might have ended.
func Gate(t assert.TestingT, r Result, rule string, msgAndArgs ...any) bool {
	helper(t).Helper()
	return report(t, expect.Gate(r, rule), msgAndArgs)
}

// PassIf asserts that ok holds of the metrics, however the errored cases might
// have ended, and that it reads no metric that is absent.
func PassIf(t assert.TestingT, r Result, ok func(scenario.Metrics) bool, msgAndArgs ...any) bool {
	helper(t).Helper()
	return report(t, expect.PassIf(r, ok), msgAndArgs)
}

// Scores asserts that s gives actual the score 1.
func Scores[O any](t assert.TestingT, s score.Scorer, expected, actual O, msgAndArgs ...any) bool {
	helper(t).Helper()
	return ScoresAtLeast(t, s, 1, expected, actual, msgAndArgs...)
}

// ScoresAtLeast asserts that s gives actual a score of least or more.
func ScoresAtLeast[O any](
	t assert.TestingT, s score.Scorer, least float64, expected, actual O, msgAndArgs ...any,
) bool {
	helper(t).Helper()
	return SampleScores(t, s, least, score.Sample[any, O]{Expected: expected, Actual: actual}, msgAndArgs...)
}

// SampleScores is [ScoresAtLeast] for a scorer that also reads the input, the
// metadata or the trace.
func SampleScores[I, O any](
	t assert.TestingT, s score.Scorer, least float64, sample score.Sample[I, O], msgAndArgs ...any,
) bool {
	helper(t).Helper()
	ctx := context.Background()
	if test, ok := t.(interface{ Context() context.Context }); ok {
		ctx = test.Context()
	}
	return report(t, expect.Scores(ctx, s, least, sample), msgAndArgs)
}

func report(t assert.TestingT, err error, msgAndArgs []any) bool {
	helper(t).Helper()
	return err == nil || assert.Fail(t, err.Error(), msgAndArgs...)
}

type marker interface{ Helper() }

// helper lets each caller mark its own frame, whether or not t can keep the mark.
func helper(t assert.TestingT) marker {
	if m, ok := t.(marker); ok {
		return m
	}
	return noMarker{}
}

type noMarker struct{}

func (noMarker) Helper() {}
