package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// Gate judges the result's metrics by a rule such as "accuracy >= 0.85", and
// returns a verdict with its reason. It neither reads nor changes r.Verdict.
// A metric that is absent or is not a number leaves the gate inconclusive, and
// a rule that cannot be read fails it.
//
// The result of an eval has [Bounds], and is judged as the eval's own gates are.
func (r RunResult) Gate(rule string) (Verdict, string) {
	parsed, err := ParseRule(rule)
	if err != nil {
		return Fail, err.Error()
	}
	ruling, want := r.Judge(parsed), "want "+parsed.Op+" "+number(parsed.Value)
	if ruling.Doubt == NotMeasured {
		return ruling.Verdict, want + ", but " + r.Metrics.lacks(parsed.Metric)
	}
	note := parsed.Metric + " " + parsed.show(ruling.Value) + ", " + want
	if ruling.Doubt != 0 {
		note += ": " + r.doubt(ruling)
	}
	return ruling.Verdict, note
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
	switch ruling := r.JudgeFunc(ok); ruling.Verdict {
	case Pass:
		return Pass, ""
	case Fail:
		return Fail, cmp.Or(onFail, "PassIf returned false")
	default:
		return Inconclusive, "PassIf cannot be decided: " + r.doubt(ruling)
	}
}

// doubt says why a ruling is inconclusive.
func (r RunResult) doubt(ruling Ruling) string {
	switch errors, trials := r.Metrics.erroredTrials(); {
	case ruling.Doubt == NotMeasured:
		return r.Metrics.lacks(ruling.Missing...)
	case ruling.Doubt == Noise:
		return "the confidence interval holds the bar"
	case ruling.Doubt == Withheld:
		return ruling.Withheld
	case errors > 0:
		return fmt.Sprintf("%s of %s trials did not complete", number(errors), number(trials))
	}
	return "not every trial reported it"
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
	text, _ := json.Marshal(jsonScalar(v))
	return fmt.Sprintf("%.80s, of type %T", text, v)
}

// list joins names for a message, and keeps that message short.
func list(names []string) string { return safetext.List(names, 30) }

// show rounds x, unless the rounded value would get another answer from r.
func (r Rule) show(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
	if math.Abs(x) < 1000 && r.Holds(rounded) == r.Holds(x) {
		x = rounded
	}
	return number(x)
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
