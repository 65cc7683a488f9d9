package stats_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/tally/stats"
	"github.com/golabtest/go-labtest/internal/testkit"
)

func near(t *testing.T, want, got float64) {
	t.Helper()
	assert.InDelta(t, want, got, 1e-9*max(1, math.Abs(want)))
}

// nearOrNaN takes nil for undefined.
func nearOrNaN(t *testing.T, want *float64, got float64) {
	t.Helper()
	if want == nil {
		assert.True(t, math.IsNaN(got), "got %v for an undefined value", got)
	} else {
		near(t, *want, got)
	}
}

func nearP(t *testing.T, want, got float64) {
	t.Helper()
	assert.InDelta(t, want, got, 1e-9*want)
}

func TestBoundedIsWilsonsForPassOrFail(t *testing.T) {
	for _, c := range testkit.Vectors[struct {
		Successes, N          int
		Confidence, Low, High float64
	}](t, "wilson.json") {
		values := make([]float64, c.N)
		for i := range c.Successes {
			values[i] = 1
		}
		low, high, _ := stats.Bounded(values, nil, c.Confidence)
		near(t, c.Low, low)
		near(t, c.High, high)
	}
}

func TestStandardError(t *testing.T) {
	for _, c := range testkit.Vectors[struct {
		Values           []float64
		Confidence, Mean float64
		SE, Low, High    *float64
	}](t, "t_interval.json") {
		m := stats.MeanOf(c.Values, nil)
		near(t, c.Mean, m.Value)
		nearOrNaN(t, c.SE, m.SE)
	}
}

func TestClusterError(t *testing.T) {
	for _, c := range testkit.Vectors[struct {
		Values   []float64
		Clusters []int
		Count    int `json:"clusters_count"`
		SE       *float64
	}](t, "cluster_se.json") {
		m := stats.MeanOf(c.Values, c.Clusters)
		assert.Equal(t, c.Count, m.Units)
		nearOrNaN(t, c.SE, m.SE)
	}
}

func TestPairedT(t *testing.T) {
	for _, c := range testkit.Vectors[struct {
		Baseline, Candidate    []float64
		Confidence, Difference float64
		T, P, Low, High        *float64
	}](t, "paired_t.json") {
		for i := range c.Candidate {
			c.Candidate[i] -= c.Baseline[i]
		}
		m := stats.MeanOf(c.Candidate, nil)
		near(t, c.Difference, m.Value)
		if assert.Equal(t, c.T == nil, m.Flat()) && !m.Flat() {
			nearP(t, *c.P, m.P())
		}
	}
}

func TestMcNemar(t *testing.T) {
	for _, c := range testkit.Vectors[struct {
		Wins, Losses int
		P            float64
	}](t, "mcnemar.json") {
		nearP(t, c.P, stats.McNemar(c.Wins, c.Losses))
	}
}

func TestHolm(t *testing.T) {
	for _, c := range testkit.Vectors[struct{ P, Adjusted []float64 }](t, "holm.json") {
		for i, p := range stats.Holm(c.P) {
			nearP(t, c.Adjusted[i], p)
		}
	}
}

func TestPassK(t *testing.T) {
	for _, c := range testkit.Vectors[struct {
		N, Correct, K int
		At            float64 `json:"pass_at_k"`
		Hat           float64 `json:"pass_hat_k"`
	}](t, "pass_k.json") {
		one, all := stats.PassK(c.N, c.Correct, c.K)
		near(t, c.At, one)
		near(t, c.Hat, all)
	}
}

func TestQuantile(t *testing.T) {
	for _, c := range testkit.Vectors[struct{ Values, Q, Linear []float64 }](t, "quantiles.json") {
		slices.Sort(c.Values)
		for i, q := range c.Q {
			near(t, c.Linear[i], stats.Quantile(len(c.Values), func(i int) float64 { return c.Values[i] }, q))
		}
	}
}

func TestAgreementStillLeavesAnInterval(t *testing.T) {
	for _, n := range []int{1, 3, 1000} {
		low, high, _ := stats.Bounded(slices.Repeat([]float64{0.7}, n), nil, 0.95)
		assert.True(t, 0 <= low && low < 0.699 && 0.7005 < high && high <= 1, "%d values gave [%v, %v]", n, low, high)
	}
}

func TestAboveIsCertainOnlyPastATie(t *testing.T) {
	a := stats.Above{Bar: 0.3, Population: 10}
	for range 3 {
		a.Know(1)
	}
	assert.InDelta(t, 1, a.Wealth(), 1e-12, "the rest could all be 0, which is a tie")
	a.Observe(0.1)
	assert.True(t, math.IsInf(a.Wealth(), 1))
}

func TestAboveIsSeldomWrongAtTheBar(t *testing.T) {
	const runs, alpha = 2000, 0.05
	for name, value := range map[string]func(i int) float64{
		"pass or fail":     func(i int) float64 { return float64(i % 2) },
		"nearly all pass":  func(i int) float64 { return float64(min(i%25, 1)) },
		"graded":           func(i int) float64 { return float64(i%10) / 9 },
		"rare graded":      func(i int) float64 { return []float64{float64(i % 2), 0.3}[i%50/49] },
		"tight, with rare": func(i int) float64 { return []float64{0.9, 0}[i%40/39] },
	} {
		values := make([]float64, 400)
		for i := range values {
			values[i] = value(i)
		}
		bar, wrong, dice := stats.MeanOf(values, nil).Value, 0, rand.New(rand.NewPCG(1, 2))
		for range runs {
			dice.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
			a := stats.Above{Bar: bar, Population: len(values)}
			for _, x := range values {
				if a.Observe(x); a.Wealth() >= 1/alpha {
					wrong++
					break
				}
			}
		}
		t.Logf("%s: wrong in %d of %d", name, wrong, runs)
		assert.LessOrEqual(t, float64(wrong), alpha*runs, name)
	}
}
