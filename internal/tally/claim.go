package tally

import (
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// A Monitor follows the runs of one call of labtest, a batch of results at a time,
// and says when an agent need not be called any more.
type Monitor interface {
	// Observe takes each agent's results in the next batch, or none for an agent
	// that it has let go. It returns, for each agent, whether it lets it go, or nil
	// to let none go. It must not keep the batch.
	Observe(batch [][]record.Outcome) []bool
	// Conclude notes on an agent's run what was found, and is told whether the
	// agent was in fact stopped before its last batch.
	Conclude(agent int, stopped bool)
}

// A claim is a gate in the one form that can be decided before a run's end: that
// the mean of a value from 0 to 1, over the cases that have one, is above a bar.
type claim struct {
	rule  string
	bar   float64
	value claimValue
	// level is the confidence at which the gate reads an interval, or 0.
	level float64
	// difference is set if the value is (d+1)/2, for a difference of scores d.
	difference bool
	// baseline is set for NoRegression, and floor for a plain "score >= x".
	baseline, floor bool
}

// A claimValue is given a case's trials by the agent and by the reference.
type claimValue func(own, reference *caseSum, v view) (x float64, has bool)

// claimOf restates a rule, if it can be.
func claimOf(r *record.Run, rule scenario.Rule) (c claim, ok bool) {
	m, above := metric.Of(rule.Metric), rule.Op[0] == '>'
	c = claim{rule: rule.String(), bar: rule.Value, level: r.Confidence}
	if above && (m.Base == "score_low" || m.Base == "diff_low") {
		m, c.level = metric.Of(m.Base[:len(m.Base)-len("_low")]), level
	}
	switch {
	case rule.Op == "==" || rule.Op == "!=":
		return c, false
	case m.Part != "" && c.level > 0: // its interval depends on how many cases it will apply to
		return c, false
	case m.Base == "score" && m.Part != "":
		c.value = func(own, _ *caseSum, v view) (float64, bool) {
			return part(m.Part)(own, v), own.hasPart(m.Part) && m.Covers(own.first.Tags)
		}
	case m.Base == "score":
		c.floor = above && m.Tag == ""
		c.value = func(own, _ *caseSum, v view) (float64, bool) { return own.mean(v), m.Covers(own.first.Tags) }
	case m.Base == "pass_rate":
		c.value = func(own, _ *caseSum, v view) (float64, bool) { return own.passRate(v), true }
	case m.Base == "diff":
		c.bar, c.difference = (c.bar+1)/2, true
		c.value = func(own, reference *caseSum, v view) (float64, bool) {
			return (own.mean(v) - reference.mean(v.opposite()) + 1) / 2, true
		}
	default:
		return c, false
	}
	if value := c.value; !above {
		c.bar = 1 - c.bar
		c.value = func(own, reference *caseSum, v view) (float64, bool) {
			x, has := value(own, reference, v.opposite())
			return 1 - x, has
		}
	}
	return c, true
}

// againstBaseline is the value of a paired case's change.
func againstBaseline(own, _ *caseSum, v view) (float64, bool) {
	if own.first.Baseline == nil {
		return 0, false
	}
	return (own.mean(v) - *own.first.Baseline + 1) / 2, true
}

// claimsOf restates the gates of a planned run, and names the first that cannot be
// restated and that ignore does not accept.
func claimsOf(r *record.Run, ignore func(metric.Metric) bool) (claims []claim, obstacle string) {
	for _, rule := range rulesOf(&r.Plan) {
		m := metric.Of(rule.Metric)
		switch c, ok := claimOf(r, rule); {
		case Relative(m) && r.Agent == r.Reference:
		case ok:
			claims = append(claims, c)
		case !ignore(m):
			return nil, rule.String()
		}
	}
	if b := r.Baseline; b != nil {
		paired, added := 0, 0
		for i := 0; i < len(r.Cases); i += r.Trials {
			if r.Cases[i].Baseline != nil {
				paired++
			} else if !r.Cases[i].Changed {
				added++
			}
		}
		if !pairsEnough(paired, max(r.Total, r.Total-added+len(b.Removed))) {
			return nil, "NoRegression, without a baseline for these cases"
		}
		claims = append(claims, claim{rule: regressionRule(b.Margin), bar: (1 - b.Margin) / 2, value: againstBaseline,
			level: r.Confidence, difference: true, baseline: true})
	}
	if len(claims) == 0 && r.Agent != r.Reference {
		return nil, EveryCase
	}
	return claims, ""
}

// sumOf adds up some trials of one case.
func sumOf(trials []record.Outcome) *caseSum {
	c := &caseSum{first: &trials[0]}
	for i := range trials {
		c.add(&trials[i])
	}
	return c
}

// referenceIn returns the position of the reference among runs, or 0 if there is none.
func referenceIn(runs []*record.Run) int {
	for i, r := range runs {
		if r.Agent == r.Reference {
			return i
		}
	}
	return 0
}

// decisions is the gates that have been decided for each agent. It is the common
// part of the monitors that stop all agents together, so that they stay paired.
type decisions struct {
	runs     []*record.Run
	claims   [][]claim
	verdicts []map[string]scenario.Verdict
}

func newDecisions(runs []*record.Run, ignore func(metric.Metric) bool) (d decisions, obstacle string) {
	d.runs = runs
	for _, r := range runs {
		claims, obstacle := claimsOf(r, ignore)
		if obstacle != "" {
			return d, obstacle
		}
		d.claims, d.verdicts = append(d.claims, claims), append(d.verdicts, map[string]scenario.Verdict{})
	}
	return d, ""
}

// stop lets every agent go if each has failed one gate or passed them all.
func (d *decisions) stop() []bool {
	for agent, claims := range d.claims {
		verdict := scenario.Pass
		for _, c := range claims {
			verdict = verdict.And(d.verdicts[agent][c.rule])
		}
		if verdict == scenario.Inconclusive {
			return nil
		}
	}
	return slices.Repeat([]bool{true}, len(d.runs))
}

// Conclude implements [Monitor]. A run that went to its end is judged as any other.
func (d *decisions) Conclude(agent int, stopped bool) {
	if stopped {
		d.runs[agent].Decided = d.verdicts[agent]
	}
}

// decidedEarly gives a gate the verdict that was reached before the run's end.
func (t *Tally) decidedEarly(g record.Gate) record.Gate {
	r := t.Run
	verdict, decided := r.Decided[g.Rule]
	if r.Decided == nil || g.Value == nil || !decided && !metric.Of(g.Metric).Quality && g.Metric != "baseline_diff" {
		return g
	}
	after := fmt.Sprintf("%s of %s", explain.Count(len(t.cases)), explain.Plural(r.Total, "case"))
	if r.Early == nil {
		after = fmt.Sprintf("%d of up to %d trials", r.Trials, r.MostTrials)
	}
	if g.Verdict = verdict.And(scenario.Pass); !decided {
		after = "still open when another gate failed, after " + after
	} else {
		after = "decided after " + after
	}
	value := explain.Number(g.Metric, *g.Value)
	if g.Interval = nil; g.Metric == "baseline_diff" {
		g.Note = fmt.Sprintf("score about %s against the baseline, want no drop beyond %v: %s", value,
			r.Baseline.Margin, after)
	} else {
		g.Note = fmt.Sprintf("%s about %s, want %s %v: %s", g.Metric, value, g.Op, *g.Want, after)
	}
	return g
}
