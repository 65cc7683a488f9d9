package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Gate judges the result's metrics by a rule such as "accuracy >= 0.85", and
// returns a verdict with its reason. It neither reads nor changes r.Verdict.
// A metric that is absent or is not a number leaves the gate inconclusive, and
// a rule that cannot be read fails it.
//
// If the metrics are those of an eval in which some calls errored, the gate is
// inconclusive unless it would end the same way however those calls had gone.
// It is also inconclusive if that eval updated golden files.
func (r RunResult) Gate(rule string) (Verdict, string) {
	parsed, err := ParseRule(rule)
	if err != nil {
		return Fail, err.Error()
	}
	if why := unjudged(r.Metrics); why != "" {
		return Inconclusive, why
	}
	want := "want " + parsed.Op + " " + number(parsed.Value)
	x := r.Metrics.Float(parsed.Metric)
	if math.IsNaN(x) {
		return Inconclusive, want + ", but " + r.Metrics.lacks(parsed.Metric)
	}
	note := parsed.Metric + " " + parsed.show(parsed.snap(x)) + ", " + want
	errored := erroredCalls(r.Metrics)
	low, high := errored.span(parsed.Metric, x)
	low, high = parsed.snap(low), parsed.snap(high)
	switch holds := parsed.Holds(low); {
	case holds != parsed.Holds(high), low < parsed.Value && parsed.Value < high, holds && errored.all():
		return Inconclusive, note + ": " + errored.String()
	case holds:
		return Pass, note
	}
	return Fail, note
}

// snap returns the bar for a fraction that only rounding keeps from it, as with 0.1+0.2.
func (r Rule) snap(x float64) float64 {
	if x != math.Trunc(x) && math.Abs(x-r.Value) <= 1e-12*min(math.Abs(r.Value), 1000) {
		return r.Value
	}
	return x
}

// PassIf judges the result's metrics by a function, and returns a verdict with
// its reason, which is onFail if ok returns false. It neither reads nor changes
// r.Verdict. If ok asks an accessor of [Metrics] for a metric that has no value,
// the verdict is inconclusive whatever ok returns. For an eval with errored calls,
// ok is also tried with the metrics at their lowest and their highest.
func (r RunResult) PassIf(ok func(Metrics) bool, onFail string) (Verdict, string) {
	if ok == nil {
		return Fail, "PassIf got a nil function: pass a func(scenario.Metrics) bool"
	}
	if why := unjudged(r.Metrics); why != "" {
		return Inconclusive, why
	}
	errored := erroredCalls(r.Metrics)
	views, held := errored.views(r.Metrics), 0
	for _, m := range views {
		holds, missing := m.Try(ok)
		if len(missing) > 0 {
			return Inconclusive, "PassIf cannot be decided: " + m.lacks(missing...)
		}
		if holds {
			held++
		}
	}
	switch {
	case held == 0:
		return Fail, cmp.Or(onFail, "PassIf returned false")
	case held < len(views) || errored.all():
		return Inconclusive, "PassIf cannot be decided: " + errored.String()
	}
	return Pass, ""
}

// lacks says why each of names gave no value.
func (m Metrics) lacks(names ...string) string {
	var reasons []string
	absent := false
	for _, name := range names {
		if v, ok := m[name]; ok {
			reasons = append(reasons, fmt.Sprintf("metric %q is %s", name, describe(v)))
		} else {
			reasons, absent = append(reasons, fmt.Sprintf("metric %q was not measured", name)), true
		}
	}
	text := strings.Join(reasons, " and ")
	if absent && len(m) > 0 {
		text += " (the metrics are " + list(slices.Sorted(maps.Keys(m))) + ")"
	}
	return text
}

func describe(v any) string {
	if x, ok := v.(float64); ok && math.IsNaN(x) {
		return "NaN"
	}
	return fmt.Sprintf("%.80s, of type %T", encodeMetric(v), v)
}

// list joins names for a message, and keeps that message short.
func list(names []string) string {
	const most = 30
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// show rounds x, unless the rounded value would get another answer from r.
func (r Rule) show(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
	if math.Abs(x) < 1000 && r.Holds(rounded) == r.Holds(x) {
		x = rounded
	}
	return number(x)
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
