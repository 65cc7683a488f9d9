package record

import (
	"cmp"
	"math"
	"slices"
)

// Spread summarises a metric over several runs.
type Spread struct {
	Metric string  `json:"metric"`
	Runs   int     `json:"runs"`
	Mean   float64 `json:"mean"`
	StdDev float64 `json:"std_dev"` // of the sample; 0 for one run
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

// NewSpread summarises one or more values of a metric.
func NewSpread(metric string, values []float64) Spread {
	s := Spread{Metric: metric, Runs: len(values), Min: slices.Min(values), Max: slices.Max(values)}
	if s.Min == s.Max {
		s.Mean = s.Min
		return s
	}
	// Dividing first keeps the largest numbers finite.
	for _, x := range values {
		s.Mean += x / float64(s.Runs)
	}
	for _, x := range values {
		s.StdDev = math.Hypot(s.StdDev, (x-s.Mean)/math.Sqrt(float64(s.Runs-1)))
	}
	s.StdDev = min(s.StdDev, math.MaxFloat64)
	return s
}

// Number returns a metric of the run, and whether it is there and is finite.
func (r *Run) Number(metric string) (float64, bool) {
	x := r.Metrics.Float(metric)
	return x, !math.IsNaN(x) && !math.IsInf(x, 0)
}

// Headlines are the metrics that say most about a run, in order.
var Headlines = []string{"score", "pass_rate", "latency_p50_ms", "latency_p95_ms", "cost_usd"}

// Numbers returns the names of the metrics that are a number in any of the runs:
// the [Headlines] first, and then the rest in alphabetical order.
func Numbers(runs ...*Run) []string {
	var names []string
	for _, r := range runs {
		for name := range r.Metrics {
			if _, ok := r.Number(name); ok {
				names = append(names, name)
			}
		}
	}
	rank := func(name string) uint { return uint(slices.Index(Headlines, name)) } // the largest if absent
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
	return slices.Compact(names)
}
