package score

import (
	"context"
	"testing"
)

// Assert makes a scorer of a function that makes assertions on t, with testify's
// assert or require, gotest.tools' assert, or t's own methods. The score is 1 if
// none fails and 0 otherwise, and their messages are the reason; the real test
// sees none of them. Skipping is an error, since nothing was measured. As with
// [Func], the function is called for each right answer and the best counts.
func Assert[O any](f func(t testing.TB, expected, actual O)) Scorer {
	if f == nil {
		return misused("score.Assert: the function is nil: pass one that makes assertions")
	}
	return pairFunc("Assert", func(ctx context.Context, name string, expected, actual O) (Score, error) {
		return runAssertions(ctx, name, func(t testing.TB) { f(t, expected, actual) })
	})
}

// SampleAssert is [Assert] for a function that sees the whole sample, trace
// included. It is called once for each output.
func SampleAssert[I, O any](f func(t testing.TB, s Sample[I, O])) Scorer {
	if f == nil {
		return misused("score.SampleAssert: the function is nil: pass one that makes assertions")
	}
	return typed("SampleAssert", func(ctx context.Context, s Sample[I, O], _ []any) (Score, error) {
		return runAssertions(ctx, s.Name, func(t testing.TB) { f(t, s) })
	})
}
