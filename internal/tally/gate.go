package tally

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/tally/stats"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/scenario"
)

// Package scenario gives each gate its verdict. This file puts that into words.

// Gate judges a rule against a run whose metrics are known.
func Gate(r *record.Run, rule scenario.Rule) record.Gate {
	result, name := judged(r), rule.Metric
	ruling := result.Judge(rule)
	g := record.Gate{Rule: rule.String(), Verdict: ruling.Verdict, Metric: name, Op: rule.Op, Want: new(rule.Value)}
	want := ", want " + rule.Op + " " + strconv.FormatFloat(rule.Value, 'f', -1, 64)
	if ruling.Doubt == scenario.NotMeasured {
		g.Note = name + " was not measured" + want + howToMeasure(r, name)
		return g
	}
	if !math.IsInf(ruling.Value, 0) {
		g.Value = new(ruling.Value)
	}
	g.Note = name + " " + explain.Beside(name, ruling.Value, rule.Value)
	if in, ok := r.Intervals[name]; ok {
		g.Interval = &in
		g.Note += " " + brackets(name, in)
	}
	g.Note += want
	if _, confident := r.Reach[name]; confident && r.Confidence > 0 {
		g.Note += fmt.Sprintf(" at %.6g%% confidence", r.Confidence*100)
	}
	switch {
	case ruling.Doubt == scenario.Withheld:
		g.Note += ": " + ruling.Withheld
	case ruling.Doubt == scenario.Noise:
		g.Note += ": " + moreCases(r, rule, ruling.Value)
	case ruling.Doubt == scenario.Errors && r.Metrics.Float("errors") >= r.Metrics.Float("calls"):
		g.Note += ": no case completed"
	case ruling.Doubt == scenario.Errors:
		g.Note += fmt.Sprintf(": %s, so it could be anything from %s to %s", cmp.Or(unlabelled(r, name), unmeasured(r)),
			explain.Number(name, ruling.Low), explain.Number(name, ruling.High))
	}
	return g
}

// AddGate holds a concluded run to a further rule. Its verdict can only get worse.
func AddGate(r *record.Run, rule scenario.Rule) {
	g := Gate(r, rule)
	r.Rules, r.Gates = append(r.Rules, g.Rule), append(r.Gates, g)
	switch before := r.Verdict.And(scenario.Pass); {
	case before.And(g.Verdict) != before:
		r.Verdict, r.VerdictNote, r.Excused = g.Verdict, g.Note, false
	case before == g.Verdict && !r.Excused:
		r.VerdictNote = strings.TrimPrefix(r.VerdictNote+"; "+g.Note, "; ")
	}
}

// PassIf is [Gate] for a function. It also returns the metrics that it read.
func PassIf(r *record.Run, c Check) (g record.Gate, read []string) {
	g.Rule = "PassIf"
	defer func() {
		if v := recover(); v != nil {
			g.Verdict, g.Note = scenario.Fail, secret.NewMasker().Mask(fmt.Sprint("the PassIf function panicked: ", v))
		}
	}()
	result, reason := judged(r), cmp.Or(secret.NewMasker().Mask(c.OnFail), "the PassIf function returned false")
	ruling := result.JudgeFunc(c.OK)
	switch g.Verdict = ruling.Verdict; {
	case ruling.Doubt == scenario.NotMeasured:
		g.Note = "PassIf read " + strings.Join(ruling.Missing, ", ") + ", which was not measured"
	case ruling.Doubt == scenario.Withheld:
		g.Note = "PassIf: " + ruling.Withheld
	case ruling.Doubt == scenario.Errors:
		g.Note = unmeasured(r) + ", which leaves open whether: " + reason
	case ruling.Doubt == scenario.Noise:
		g.Note = "the confidence intervals leave open whether: " + reason
	case g.Verdict == scenario.Pass:
		g.Note = "PassIf holds"
	default:
		g.Note = reason
	}
	return g, ruling.Read
}

// dependsOn reports whether a function breaks, or gives another answer, once the
// metrics are changed. That shows what it reads from the map itself, past the accessors.
func dependsOn(r *record.Run, c Check, change func(scenario.Metrics)) (depends bool) {
	// The function's last sight is of the real metrics, in case it keeps them.
	defer PassIf(r, c)
	defer func() { depends = recover() != nil || depends }()
	changed := maps.Clone(r.Metrics)
	change(changed)
	return c.OK(maps.Clone(r.Metrics)) != c.OK(changed)
}

// without returns the change that removes the metrics of some kind.
func without(kind func(metric.Metric) bool) func(scenario.Metrics) {
	return func(m scenario.Metrics) {
		maps.DeleteFunc(m, func(name string, _ any) bool { return kind(metric.Of(name)) })
	}
}

// judged returns a run's result with its bounds complete.
func judged(r *record.Run) scenario.RunResult {
	result := r.RunResult
	switch {
	case r.Partial():
		result.Withheld = "not judged on a part of the cases"
	case r.Early != nil:
		result.Withheld = "the run stopped early for other gates, so this is an estimate"
	}
	return result
}

func brackets(name string, in record.Interval) string {
	return "[" + explain.Number(name, in.Low) + ", " + explain.Number(name, in.High) + "]"
}

// howToMeasure returns advice on a metric that a run lacks, or "".
func howToMeasure(r *record.Run, name string) string {
	switch m := metric.Of(name); {
	case m.Needs == metric.Labels:
		return howToCorrect(r)
	case m.Unit == metric.Dollars:
		return ": give the models' prices, or report it with trace.Cost"
	case m.Needs == metric.Nothing && (m.Unit == metric.Tokens || m.Unit == metric.Count):
		return ": give the agent capture.Client(), or report it with package trace, through the agent's context"
	case r.NotApplicable[m.Part] > 0:
		return ": its scorer applies to none of those cases"
	case m.Part != "":
		return ": no scorer returned that part"
	case m.Base == "" && r.Kind != record.Scenario:
		return ": no eval has such a metric"
	}
	return ""
}

// unmeasured says why a metric has a range rather than one value.
func unmeasured(r *record.Run) string {
	if n := r.Metrics.Float("errors"); n > 0 {
		return explain.Plural(int(n), "trial") + " did not complete"
	}
	if r.Reference != "" {
		return "not every trial was measured"
	}
	return "not every trial reported it"
}

// moreCases estimates how many more cases like these would take the interval
// clear of the bar.
func moreCases(r *record.Run, rule scenario.Rule, value float64) string {
	in, bar := r.Intervals[rule.Metric], rule.Value
	switch {
	case in.Cases == 0:
		return "the confidence interval holds the bar"
	case bar < in.Low || bar > in.High:
		return unmeasured(r) + ", which leaves it open"
	}
	gap, reach := math.Abs(value-bar), in.High-value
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

// rulesOf returns a plan's rules, less any that cannot be read.
func rulesOf(p *record.Plan) (rules []scenario.Rule) {
	for _, text := range p.Rules {
		if rule, err := scenario.ParseRule(text); err == nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Reads reports whether one of a plan's rules is on a metric of some kind.
func Reads(p *record.Plan, kind func(metric.Metric) bool) bool {
	return slices.ContainsFunc(rulesOf(p), func(rule scenario.Rule) bool { return kind(metric.Of(rule.Metric)) })
}

// Relative reports whether a metric measures a run against the reference.
func Relative(m metric.Metric) bool { return m.Needs == metric.Reference }
