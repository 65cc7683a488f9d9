package record

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/golabtest/go-labtest/scenario"
)

// HistorySchema is the version of the JSON form of a [History].
const HistorySchema = 1

// History is the runs of many saved reports, over time.
type History struct {
	Schema int      `json:"history_schema"`
	Series []Series `json:"series"`
	// Warnings names the files that could not be read, and why.
	Warnings []string `json:"warnings,omitempty"`
}

// Series is one run as it was each time.
type Series struct {
	Name    string `json:"name"`
	Package string `json:"package"`
	Ordinal int    `json:"ordinal,omitzero"`
	Agent   string `json:"agent"`
	Kind    Kind   `json:"kind"`
	// Metric is the one to plot. It is empty if the run has no number.
	Metric string  `json:"metric"`
	Points []Point `json:"points"` // the oldest first
	// ByTag has Metric for each value of each tag, in the order of the tags.
	ByTag    []TagSpread `json:"by_tag,omitempty"`
	Warnings []string    `json:"warnings,omitempty"` // such as that the dataset changed
}

// Point is one run of a [Series].
type Point struct {
	File     string            `json:"file"`
	Started  time.Time         `json:"started,omitzero"`
	Commit   string            `json:"commit,omitempty"`
	Verdict  scenario.Verdict  `json:"verdict"`
	Note     string            `json:"verdict_note"`
	Value    *float64          `json:"value,omitempty"` // of the series' metric
	Interval *Interval         `json:"interval,omitempty"`
	Metrics  scenario.Metrics  `json:"metrics"`
	Tags     map[string]string `json:"tags"`
	Dataset  string            `json:"dataset,omitempty"`
	// DatasetChanged says that Dataset differs from that of the point before.
	DatasetChanged bool `json:"dataset_changed,omitzero"`
	// Partial marks a run that did not measure all of its dataset. It is left
	// out of ByTag, and is no part of a trend.
	Partial bool `json:"partial,omitzero"`
}

// TagSpread is a metric over the runs that have one value of a tag.
type TagSpread struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	Spread
}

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
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	return slices.Compact(names)
}
