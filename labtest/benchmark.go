package labtest

import (
	"context"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
)

// Benchmark measures how long the agent takes over each input, and scores
// nothing. It passes if every call succeeds and its gates hold. Calls are made
// one at a time, unless [Concurrency] is given, which adds the metric
// calls_per_s. See also [Warmup].
//
// In a test it makes one pass over the inputs. In a BenchmarkXxx function it is
// the benchmark's b.Loop, each iteration is one pass, and the figures also go
// to b.ReportMetric for benchstat.
func Benchmark[I, O any](tb testing.TB, agent Agent[I, O], inputs []I, opts ...Option) *Report {
	tb.Helper()
	return runInTest(tb, request[I, O]{kind: record.Benchmark, agent: agent, dataset: inputsOnly[I, O](inputs),
		opts: opts})[0]
}

// Measure is [Benchmark] outside a test, as [Evaluate] is [Eval].
func Measure[I, O any](ctx context.Context, agent Agent[I, O], inputs []I, opts ...Option) (*Report, error) {
	return onlyReport(runPlain(ctx, request[I, O]{kind: record.Benchmark, agent: agent,
		dataset: inputsOnly[I, O](inputs), opts: opts}))
}
