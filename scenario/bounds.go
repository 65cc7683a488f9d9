package scenario

import (
	"maps"
	"math"
	"regexp"
)

// Bounds says how far the metrics of an eval can be trusted. It travels with
// them, so that a gate gets the same verdict wherever it is applied. A scenario
// that measures for itself leaves it empty.
type Bounds struct {
	// Worst and Best hold the metrics that change when errored cases are taken
	// at their worst and at their best. Unbounded is math.MaxFloat64.
	Worst map[string]float64 `json:"worst,omitempty"`
	Best  map[string]float64 `json:"best,omitempty"`
	// Reach holds, if the eval asked for confidence, the interval of each mean
	// from the low end of its worst to the high end of its best.
	Reach map[string]Interval `json:"reach,omitempty"`
	// Withheld says why no gate can be decided, as when only some cases ran.
	Withheld string `json:"withheld,omitempty"`
}

// Interval is a range of values, ends included.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Cases is how many cases the interval of a mean rests on, and Wilson is
	// set if they all passed or failed outright.
	Cases  int  `json:"cases,omitzero"`
	Wilson bool `json:"wilson,omitzero"`
}

// erroredTrials returns how many trials erred, and how many there were, if the
// metrics have the three counts that every eval gives.
func (m Metrics) erroredTrials() (errors, trials float64) {
	if errors, trials = m.Float("errors"), m.Float("calls"); errors >= 0 && trials > 0 && m.Float("cases") > 0 {
		return errors, trials
	}
	return 0, 0
}

// unmeasured lists the metrics that an eval has only if no gate can pass it.
var unmeasured = []struct{ metric, why string }{
	{"updated", "golden files were accepted, so nothing was compared"},
	{"unrecorded", "a recording is missing"},
}

// countsErrorsAsZero matches the other shares that are over all of an eval's cases.
var countsErrorsAsZero = regexp.MustCompile(`^(score(\.[^[]+|_low|_high)|pass[@^]\d+|accuracy)$`)

// bounds returns r.Bounds. If an eval's metrics were copied without them, it
// returns what their counts still tell.
func (r RunResult) bounds() Bounds {
	b := r.Bounds
	errors, trials := r.Metrics.erroredTrials()
	for _, sign := range unmeasured {
		if b.Withheld == "" && trials > 0 && r.Metrics.Float(sign.metric) > 0 {
			b.Withheld = sign.why
		}
	}
	if errors == 0 || len(b.Worst)+len(b.Best) > 0 {
		return b
	}
	if r.Metrics.Float("panics") > 0 { // the verdict that they failed was left behind too
		b.Withheld = "the agent or the scorer panicked"
	}
	b.Worst, b.Best = map[string]float64{}, map[string]float64{}
	for name := range r.Metrics {
		switch x := r.Metrics.Float(name); {
		case math.IsNaN(x), name == "errors", name == "calls", name == "cases":
		case name == "score", name == "pass_rate":
			b.Best[name] = x + errors/trials
		case name == "passed":
			b.Best[name] = x + errors
		case countsErrorsAsZero.MatchString(name):
			b.Best[name] = max(x, 1)
		default:
			b.Worst[name], b.Best[name] = -math.MaxFloat64, math.MaxFloat64
		}
	}
	return b
}

// with returns m with some values replaced. A count stays an int.
func (m Metrics) with(changes map[string]float64) Metrics {
	m = maps.Clone(m)
	for name, x := range changes {
		if _, count := m[name].(int); count {
			m[name] = int(max(math.MinInt32, min(x, math.MaxInt32)))
		} else {
			m[name] = x
		}
	}
	return m
}
