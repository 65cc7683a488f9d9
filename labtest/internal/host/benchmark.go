package host

import (
	"context"
	"math"
	"sync"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/scenario"
)

// benchmark makes one pass for each iteration of the b.Loop. It has one agent.
func (h *Host) benchmark(ctx context.Context, e *engine.Engine) []engine.Result {
	run := e.Runs()[0]
	e.Start(ctx)
	if run.Planned == 0 {
		e.Pass()
	} else {
		for h.bench.Loop() {
			if !e.Pass() {
				break
			}
		}
	}
	faults := h.interruption()
	if run.Stopped != "" {
		faults = append(faults, record.Gate{Rule: "the benchmark runs to its end", Verdict: scenario.Inconclusive,
			Note: "the benchmark was cut short"})
	}
	results := e.Finish(faults...)
	// Only now is it known which result each case has kept.
	if w := h.writers[run]; w != nil {
		for i := range run.Cases {
			w.Case(new(run.Case(i)), run.Media...)
		}
	}
	reportMetrics(h.bench, run.Metrics)
	return results
}

// looped reports whether a run in a benchmark saw its b.Loop through.
func looped(r *record.Run) bool {
	return !r.Shard.Elsewhere() && r.Stopped == "" && (r.Planned > 0 || r.Kind == record.Scenario && !r.Regraded)
}

// firstCounts holds the first testing.B of each benchmark. Only that one is tied
// to the exit code, so a failure under a later -count has to fail it too.
var firstCounts sync.Map

func (h *Host) failBenchmark(failed bool) {
	first, _ := firstCounts.LoadOrStore(h.plan.Name, h.bench)
	if b := first.(*testing.B); failed && b != h.bench {
		b.Fail()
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
