package scenario

import "math"

// This file is the one place where a gate gets its verdict: for scenarios,
// evals and labreport alike. Its callers only put the Ruling into words.

// A Ruling is the verdict of one gate, with what led to it.
type Ruling struct {
	Verdict Verdict
	Doubt   Doubt // why it is inconclusive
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

// JudgeFunc is [RunResult.PassIf], without the words.
func (r RunResult) JudgeFunc(ok func(Metrics) bool) Ruling {
	b, views := r.bounds(), []Metrics{r.Metrics}
	if len(b.Worst)+len(b.Best) > 0 {
		views = append(views, r.Metrics.with(b.Worst), r.Metrics.with(b.Best))
	}
	var ruling Ruling
	held := 0
	for _, m := range views {
		holds, seen := m.watch(ok)
		ruling.Read, ruling.Missing = append(ruling.Read, seen.read...), seen.missing
		if len(seen.missing) > 0 {
			return ruling.doubted(NotMeasured)
		}
		if holds {
			held++
		}
	}
	switch held {
	case len(views):
		ruling.Verdict = Pass
	case 0:
		ruling.Verdict = Fail
	default:
		ruling = ruling.doubted(Errors)
	}
	return r.upheld(ruling, b)
}

// upheld withdraws a verdict that the run cannot bear.
func (r RunResult) upheld(ruling Ruling, b Bounds) Ruling {
	switch errors, trials := r.Metrics.erroredTrials(); {
	case b.Withheld != "":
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
