package scenario

import (
	"maps"
	"math"
	"slices"
)

// This file is the one place where a gate gets its verdict: for scenarios,
// evals and labreport alike. Its callers only put the Ruling into words.

// A Ruling is the verdict of one gate, with what led to it.
type Ruling struct {
	Verdict  Verdict
	Doubt    Doubt  // why it is inconclusive
	Withheld string // says why, if that is the doubt
	// Low and High are what a rule's metric could be, given the errors.
	Value, Low, High float64
	// Read lists the metrics that a function asked an accessor for, and Missing
	// those of them that have no value.
	Read, Missing []string
}

// Doubt is the reason why a gate is inconclusive.
type Doubt int

// The reasons for doubt. The zero Doubt is none.
const (
	NotMeasured Doubt = iota + 1 // a metric is absent, or is not a number
	Errors                       // it depends on how the errored cases would have gone
	Noise                        // the interval holds the bar
	Withheld                     // see [Bounds]
)

// Judge is [RunResult.Gate] for a parsed rule, without the words.
func (r RunResult) Judge(rule Rule) Ruling {
	b, x := r.bounds(), rule.snap(r.Metrics.Float(rule.Metric))
	ruling := Ruling{Value: x, Low: x, High: x}
	if math.IsNaN(x) {
		return ruling.doubted(NotMeasured)
	}
	for _, changes := range []map[string]float64{b.Worst, b.Best} {
		if other, ok := changes[rule.Metric]; ok {
			ruling.Low, ruling.High = min(ruling.Low, other), max(ruling.High, other)
		}
	}
	if ruling.Verdict = rule.across(ruling.Low, ruling.High); ruling.Verdict == Inconclusive {
		ruling.Doubt = Errors
	} else if reach, ok := b.Reach[rule.Metric]; ok && rule.across(reach.Low, reach.High) == Inconclusive {
		ruling = ruling.doubted(Noise)
	}
	return r.upheld(ruling, b)
}

// JudgeFunc is [RunResult.PassIf], without the words. The function is asked about
// the metrics as they are, with all errors at their worst and at their best, and at
// each corner of the ranges that the metrics which it read could have.
func (r RunResult) JudgeFunc(ok func(Metrics) bool) (ruling Ruling) {
	b, answers := r.bounds(), map[bool]bool{}
	ask := func(doubt Doubt, views ...map[string]float64) {
		for i := 0; i < len(views) && ruling.Doubt == 0; i++ {
			holds, seen := r.Metrics.with(views[i]).watch(ok)
			ruling.Read, answers[holds] = append(ruling.Read, seen.read...), true
			if ruling.Missing = seen.missing; len(seen.missing) > 0 {
				ruling.Doubt = NotMeasured
			} else if len(answers) > 1 {
				ruling.Doubt = doubt
			}
		}
	}
	if ask(0, nil); len(b.Worst)+len(b.Best) > 0 {
		ask(Errors, b.Worst, b.Best)
		ask(Errors, corners(ruling.Read, func(name string) (ends []float64) {
			for _, changes := range []map[string]float64{b.Worst, b.Best} {
				if x, ok := changes[name]; ok {
					ends = append(ends, x)
				}
			}
			return ends
		})...)
	}
	ask(Noise, corners(ruling.Read, func(name string) []float64 {
		if reach, ok := b.Reach[name]; ok {
			return []float64{reach.Low, reach.High}
		}
		return nil
	})...)
	switch {
	case ruling.Doubt == NotMeasured:
		return ruling.doubted(NotMeasured)
	case ruling.Doubt != 0:
		ruling.Verdict = Inconclusive
	case answers[true]:
		ruling.Verdict = Pass
	default:
		ruling.Verdict = Fail
	}
	return r.upheld(ruling, b)
}

// corners returns every way to leave each metric as it is or to move it to one of
// its ends, but for that which moves none. It stops at a few thousand.
func corners(names []string, ends func(string) []float64) []map[string]float64 {
	const most = 2000
	all := []map[string]float64{{}}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		for _, corner := range all[:min(len(all), most)] {
			for _, x := range ends(name) {
				all = append(all, maps.Clone(corner))
				all[len(all)-1][name] = x
			}
		}
	}
	return all[1:]
}

// upheld withdraws a verdict that the run cannot bear.
func (r RunResult) upheld(ruling Ruling, b Bounds) Ruling {
	switch errors, trials := r.Metrics.erroredTrials(); {
	case b.Withheld != "":
		ruling.Withheld = b.Withheld
		return ruling.doubted(Withheld)
	case ruling.Verdict == Pass && errors > 0 && errors >= trials:
		return ruling.doubted(Errors)
	}
	return ruling
}

func (r Ruling) doubted(why Doubt) Ruling {
	r.Verdict, r.Doubt = Inconclusive, why
	return r
}

// across returns the rule's verdict on a value that is only known to lie between
// low and high.
func (r Rule) across(low, high float64) Verdict {
	low, high = r.snap(low), r.snap(high)
	switch holds := r.Holds(low); {
	case r.Holds(high) != holds, low < r.Value && r.Value < high:
		return Inconclusive
	case holds:
		return Pass
	}
	return Fail
}

// snap returns the bar for a fraction that only rounding keeps from it, as with
// 0.1+0.2, or the mean of ten scores of 0.7.
func (r Rule) snap(x float64) float64 {
	if x != math.Trunc(x) && math.Abs(x-r.Value) <= 1e-12*min(math.Abs(r.Value), 1000) {
		return r.Value
	}
	return x
}
