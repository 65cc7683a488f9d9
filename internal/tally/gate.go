package tally

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/stats"
	"github.com/golabtest/go-labtest/scenario"
)

// Gate judges a rule against a run whose metrics are known. Only a whole run
// can pass it.
func Gate(r *record.Run, rule scenario.Rule) record.Gate {
	return onWholeRun(r, ruleGate(r, rule), func() (scenario.Verdict, string) { return r.Gate(rule.String()) })
}

// PassIf is [Gate] for a function.
func PassIf(r *record.Run, c Check) record.Gate {
	return onWholeRun(r, checkGate(r, c), func() (scenario.Verdict, string) { return r.PassIf(c.OK, c.OnFail) })
}

// AddGate adds a rule to a concluded run, whose verdict can only get worse.
func AddGate(r *record.Run, rule scenario.Rule) {
	g := Gate(r, rule)
	r.Rules = append(r.Rules, g.Rule)
	Impose(r, g)
}

// Impose adds a gate that has been judged to a concluded run.
func Impose(r *record.Run, g record.Gate) {
	r.Gates = append(r.Gates, g)
	switch before := r.Verdict.And(scenario.Pass); {
	case before.And(g.Verdict) != before:
		r.Verdict, r.VerdictNote, r.Excused = g.Verdict, g.Note, false
	case before == g.Verdict && (!r.Excused || g.Metric == ""): // a rule that was not judged adds nothing
		r.VerdictNote = strings.TrimPrefix(r.VerdictNote+"; "+g.Note, "; ")
	}
}

// onWholeRun withdraws a gate's verdict unless the run can bear it. byMetrics is
// the same gate as package scenario judges it.
func onWholeRun(r *record.Run, g record.Gate, byMetrics func() (scenario.Verdict, string)) record.Gate {
	switch cases := r.Metrics.Float; {
	case r.Partial():
		g.Verdict, g.Note = scenario.Inconclusive, g.Note+": not judged on a part of the cases"
	case r.Early != nil:
		g.Verdict, g.Note = scenario.Inconclusive, g.Note+": the run stopped early for other gates, so this is an estimate"
	case r.Kind == record.Scenario || r.Kind == "":
		// The metrics may be an eval's, handed on without its worst and best.
		if verdict, note := byMetrics(); verdict == scenario.Inconclusive && g.Verdict != verdict {
			g.Verdict, g.Note = verdict, note
		}
	case cases("updated") > 0:
		g.Verdict, g.Note = scenario.Inconclusive, g.Note+": golden files were accepted, so nothing was compared"
	case g.Verdict == scenario.Pass && cases("errors") >= cases("calls"):
		g.Verdict, g.Note = scenario.Inconclusive, g.Note+": no case completed"
	}
	return g
}

// snap returns the bar for a value that only floating point keeps from it, as
// with the mean of ten scores of 0.7.
func snap(x, bar float64) float64 {
	if math.Abs(x-bar) <= rounding*math.Abs(bar) {
		return bar
	}
	return x
}

func brackets(metric string, in record.Interval) string {
	return "[" + explain.Number(metric, in.Low) + ", " + explain.Number(metric, in.High) + "]"
}

// across returns the verdict of a rule on a value that is only known to lie
// between low and high.
func across(rule scenario.Rule, low, high float64) scenario.Verdict {
	low, high = snap(low, rule.Value), snap(high, rule.Value)
	holds := rule.Holds(low)
	switch {
	case rule.Holds(high) != holds, low < rule.Value && rule.Value < high:
		return scenario.Inconclusive
	case holds:
		return scenario.Pass
	}
	return scenario.Fail
}

func ruleGate(r *record.Run, rule scenario.Rule) record.Gate {
	name := rule.Metric
	g := record.Gate{Rule: rule.String(), Verdict: scenario.Inconclusive, Metric: name, Op: rule.Op, Want: new(rule.Value)}
	want := ", want " + rule.Op + " " + strconv.FormatFloat(rule.Value, 'f', -1, 64)
	value := r.Metrics.Float(name)
	if math.IsNaN(value) {
		g.Note = name + " was not measured" + want
		if strings.Contains(name, "token") || strings.Contains(name, "cost") {
			g.Note += ": report it with package trace, through the agent's context"
		}
		return g
	}
	if !math.IsInf(value, 0) {
		g.Value = new(value)
	}
	g.Note = name + " " + explain.Beside(name, snap(value, rule.Value), rule.Value)
	if in, ok := r.Intervals[name]; ok {
		g.Interval = &in
		g.Note += " " + brackets(name, in)
	}
	g.Note += want

	low, high := value, value
	for _, changes := range []map[string]float64{r.Worst, r.Best} {
		if x, ok := changes[name]; ok {
			low, high = min(low, x), max(high, x)
		}
	}
	g.Verdict = across(rule, low, high)
	reach, confident := r.Reach[name]
	if confident {
		g.Note += fmt.Sprintf(" at %.6g%% confidence", r.Confidence*100)
	}
	if g.Verdict == scenario.Inconclusive {
		g.Note += fmt.Sprintf(": %s, so it could be anything from %s to %s", doubt(r), explain.Number(name, low), explain.Number(name, high))
	} else if confident {
		if g.Verdict = across(rule, reach.Low, reach.High); g.Verdict == scenario.Inconclusive {
			g.Note += ": " + moreCases(r, rule, value)
		}
	}
	return g
}

func doubt(r *record.Run) string {
	if n := r.Metrics.Float("errors"); n > 0 {
		return explain.Plural(int(n), "call") + " did not complete"
	}
	if r.Reference != "" {
		return "not every call was measured"
	}
	return "not every call reported it"
}

// moreCases estimates how many more cases like these would take the interval
// clear of the bar.
func moreCases(r *record.Run, rule scenario.Rule, value float64) string {
	in, bar := r.Intervals[rule.Metric], rule.Value
	if across(rule, in.Low, in.High) != scenario.Inconclusive {
		return doubt(r) + ", which leaves it open"
	}
	gap := math.Abs(value - bar)
	reach := in.High - value
	if value > bar {
		reach = value - in.Low
	}
	needed := float64(in.Cases) * (reach / gap) * (reach / gap)
	if in.Wilson {
		needed = math.Pow(stats.Z(r.Confidence)/gap, 2) * bar * (1 - bar)
	}
	if !(needed < MaxCalls) || needed == 0 {
		return "too close to the bar for any number of cases to decide"
	}
	return "about " + explain.Plural(max(1, int(math.Ceil(needed))-in.Cases), "more case") + " would decide it"
}

func checkGate(r *record.Run, c Check) (g record.Gate) {
	g = record.Gate{Rule: "PassIf", Verdict: scenario.Inconclusive}
	reason := cmp.Or(c.OnFail, "the PassIf function returned false")
	defer func() {
		if v := recover(); v != nil {
			g.Verdict, g.Note = scenario.Fail, fmt.Sprint("the PassIf function panicked: ", v)
		}
	}()
	views := []scenario.Metrics{r.Metrics}
	if len(r.Worst)+len(r.Best) > 0 {
		views = append(views, inView(r, r.Worst), inView(r, r.Best))
	}
	held := 0
	for _, m := range views {
		ok, missing := m.Try(c.OK)
		if len(missing) > 0 {
			g.Note = "PassIf read " + strings.Join(missing, ", ") + ", which was not measured"
			return g
		}
		if ok {
			held++
		}
	}
	switch held {
	case len(views):
		g.Verdict, g.Note = scenario.Pass, "PassIf holds"
	case 0:
		g.Verdict, g.Note = scenario.Fail, reason
	default:
		g.Note = doubt(r) + ", which leaves open whether: " + reason
	}
	return g
}
