package labtest_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

// nap takes as many milliseconds as it is told, and fails at once on fewer than 0.
func nap(ctx context.Context, ms float64) (string, error) {
	if ms < 0 {
		return "", errDown
	}
	d := time.Duration(ms * float64(time.Millisecond))
	time.Sleep(d / 2)
	trace.FirstToken(ctx)
	time.Sleep(d - d/2)
	return "done", nil
}

func TestBenchmarkUnderAFakeClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		report := labtest.Benchmark(t, nap, []float64{10, 20, 30, 40, 100},
			labtest.Warmup(2), labtest.Gate("latency_max_ms <= 100"))
		assert.Subset(t, report.Metrics,
			scenario.Metrics{"calls": 5, "latency_avg_ms": 40.0, "latency_min_ms": 10.0, "latency_max_ms": 100.0,
				"latency_p50_ms": 30.0, "first_token_p50_ms": 15.0})
		assert.InDelta(t, 88, report.Metrics["latency_p95_ms"], 1e-9)
		assert.NotContains(t, report.Metrics, "calls_per_s")
		assert.Equal(t, 230*time.Millisecond, time.Since(start), "serial, after two calls of warm-up")

		report = labtest.Benchmark(t, nap, []float64{100, 100, 100, 100, 100, 100}, labtest.Concurrency(3))
		assert.Subset(t, report.Metrics,
			scenario.Metrics{"latency_max_ms": 100.0, "calls_per_s": 30.0}, "queueing is not latency")

		slow := score.Func(func(_, _ string) float64 { time.Sleep(time.Second); return 1 })
		report = labtest.Eval(t, nap, labtest.Dataset[float64, string]{{Input: 10}}, slow)
		assert.Equal(t, 10.0, report.Metrics["latency_max_ms"], "scoring is not latency")
	})
}

func TestFailedCallsNeverLookFast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		report, err := labtest.Measure(t.Context(), nap, []float64{100, -1, -1, -1})
		require.NoError(t, err)
		assert.Equal(t, scenario.Inconclusive, report.Verdict)
		assert.Subset(t, report.Metrics,
			scenario.Metrics{"calls": 4, "errors": 3, "latency_avg_ms": 100.0, "latency_min_ms": 100.0})
		verdict, _ := report.Gate("latency_p50_ms <= 200")
		assert.Equal(t, scenario.Inconclusive, verdict)
	})
}

func TestPanicInWarmupFails(t *testing.T) {
	next := "p"
	report, err := labtest.Measure(t.Context(), func(ctx context.Context, then string) (string, error) {
		defer func() { next = then }()
		return obey(ctx, next)
	}, []string{"r"}, labtest.Warmup(1))
	require.NoError(t, err)
	assert.Equal(t, scenario.Fail, report.Verdict)
}

func TestReplayedTimeIsLatency(t *testing.T) {
	report := evaluate(t,
		scoring(func(ctx context.Context, _ int) float64 { trace.Replayed(ctx, 2*time.Second); return 1 }),
		numbered(1), nil, labtest.Gate("latency_p95_ms <= 1000"))
	assert.Equal(t, scenario.Fail, report.Verdict)
	assert.Contains(t, report.String(), "replayed")
}

func TestPercentilesMatchTheReference(t *testing.T) {
	vectors := testkit.Vectors[struct{ Values, Q, Linear []float64 }](t, "quantiles.json")
	synctest.Test(t, func(t *testing.T) {
		for _, c := range vectors {
			// Each value v becomes a latency of 1,000 + v seconds, so that none is negative.
			for i := range c.Values {
				c.Values[i] = (1000 + c.Values[i]) * 1000
			}
			m := labtest.Benchmark(t, nap, c.Values, labtest.Timeout(1e6*time.Hour),
				labtest.Concurrency(len(c.Values))).Metrics
			for i, q := range c.Q {
				if name, ok := map[float64]string{0: "min", 0.5: "p50", 0.95: "p95", 0.99: "p99", 1: "max"}[q]; ok {
					assert.InDelta(t, c.Linear[i], m.Float("latency_"+name+"_ms")/1000-1000, 2e-9)
				}
			}
		}
	})
}

// The agent does nothing, so avg-ns/call is what labtest adds to a latency.
func BenchmarkAddedLatency(b *testing.B) {
	labtest.Benchmark(b, func(_ context.Context, i int) (int, error) { return i, nil }, make([]int, 1000))
}
