package scenario

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

// A Tracker collects named series of numbers during a run. It is safe for
// concurrent use.
type Tracker struct {
	name   string
	mu     sync.Mutex
	series map[string][]float64
}

// NewTracker returns a Tracker that saves to metrics/{name}.json.
func NewTracker(name string) *Tracker {
	return &Tracker{name: name, series: map[string][]float64{}}
}

// Add appends values to a series.
func (t *Tracker) Add(series string, values ...float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.series[series] = append(t.series[series], values...)
}

// Values returns a copy of a series.
func (t *Tracker) Values(series string) []float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.series[series])
}

// Mean returns the mean of a series. It is NaN, which passes no gate, if the series
// is empty or holds a value that is not finite.
func (t *Tracker) Mean(series string) float64 {
	values, sum := t.Values(series), new(big.Float).SetPrec(256)
	for _, x := range values {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return math.NaN()
		}
		// Summed as float64s, ten values of 0.1 would miss a bar of 0.1.
		sum.Add(sum, big.NewFloat(x))
	}
	if len(values) == 0 {
		return math.NaN()
	}
	mean, _ := sum.Quo(sum, big.NewFloat(float64(len(values)))).Float64()
	return mean
}

// trackerName is compiled when it is first needed, as its classes are large.
var trackerName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_][\pL\pN_. -]*$`) })

// Save writes every series to the run's metrics folder, replacing what an earlier
// Save wrote. Numbers that JSON lacks are spelled as in [Metrics.MarshalJSON].
func (t *Tracker) Save(folders Folders) error {
	if !trackerName().MatchString(t.name) {
		return fmt.Errorf("the tracker's name %q cannot name a file: use letters, digits, _ and -", t.name)
	}
	if folders.Metrics == "" {
		return errors.New("the tracker has no metrics folder: pass the Folders that the scenario was given")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	series := make(map[string][]any, len(t.series))
	for name, values := range t.series {
		series[name] = make([]any, len(values))
		for i, x := range values {
			series[name][i] = jsonScalar(x)
		}
	}
	return saveJSON(filepath.Join(folders.Metrics, t.name+".json"), map[string]any{"schema": schema, "series": series})
}
