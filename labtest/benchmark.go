package labtest

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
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
	return runInTest(tb, request[I, O]{kind: record.Benchmark, agent: agent, dataset: inputsOnly[I, O](inputs), opts: opts})[0]
}

// Measure is [Benchmark] outside a test, as [Evaluate] is [Eval].
func Measure[I, O any](ctx context.Context, agent Agent[I, O], inputs []I, opts ...Option) (*Report, error) {
	return onlyReport(runPlain(ctx, request[I, O]{kind: record.Benchmark, agent: agent, dataset: inputsOnly[I, O](inputs), opts: opts}))
}

// loop makes one pass for each iteration of a benchmark. Every call is tallied,
// but only one result is kept for each slot, so memory does not grow.
func (e *engine[I, O]) loop(b *testing.B) (busy time.Duration) {
	l := e.lanes[0]
	for b.Loop() {
		if l.tally == nil {
			busy += e.pass(e.keep)
			b.StopTimer()
			e.settle()
			b.StartTimer()
		} else if why := e.whyStopped(); why != nil {
			l.run.Stopped = why.Error()
			break
		} else {
			busy += e.pass(l.again)
		}
	}
	for slot := range l.run.Cases {
		l.send(slot)
	}
	return busy
}

func (l *lane[I, O]) again(c *call[I, O], err error) {
	var o record.Outcome
	var result CaseResult
	c.end(err, &o, &result)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tally.Add(&o)
	if kept := &l.run.Cases[c.slot]; kept.Status == record.Passed && o.Status != record.Passed || o.Status == record.Panicked {
		*kept, l.results[c.slot] = o, result
	}
}

// reportMetrics gives benchstat the figures, in units that it knows how to scale.
func reportMetrics(b *testing.B, m scenario.Metrics) {
	report := func(metric, unit string, factor float64) {
		if x := m.Float(metric) * factor; !math.IsNaN(x) {
			b.ReportMetric(x, unit)
		}
	}
	report("score", "score", 1)
	for _, what := range []string{"avg", "p50", "p95", "p99"} {
		report("latency_"+what+"_ms", what+"-ns/call", 1e6)
	}
	report("first_token_p50_ms", "first-token-ns/call", 1e6)
	report("calls_per_s", "calls/s", 1)
	perCall := 1 / m.Float("calls")
	report("errors", "errors/call", perCall)
	report("tokens_in", "tokens-in/call", perCall)
	report("tokens_out", "tokens-out/call", perCall)
	report("cost_usd", "usd/call", perCall)
}
