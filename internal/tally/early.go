package tally

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/stats"
	"github.com/golabtest/go-labtest/scenario"
)

// A Watch follows the cases of a run in random order, and tells when every rule
// is decided.
type Watch struct {
	rules []watched
	alpha float64
	// Decided holds the verdicts so far, for [Tally.Decided].
	Decided map[string]scenario.Verdict
}

// watched is a rule with the evidence that its mean is above the bar, errors
// counting as 0, and that it is below, errors counting as 1.
type watched struct {
	scenario.Rule
	above, below stats.Above
}

// NewWatch returns a Watch over a plan's rules, or nil unless they alone judge
// the run and all can be decided early.
func NewWatch(p *record.Plan) *Watch {
	if len(p.Rules) == 0 || p.Baseline != nil || p.Subset != "" || p.Confidence > 0 && p.ClusterBy != "" {
		return nil
	}
	population := p.Total
	if p.Confidence > 0 {
		population = 0 // the gate is about cases like these, not only these
	}
	// The risk is shared between the rules and the two sides of each.
	w := &Watch{alpha: (1 - cmp.Or(p.Confidence, level)) / float64(2*len(p.Rules)), Decided: map[string]scenario.Verdict{}}
	for _, text := range p.Rules {
		rule, _ := scenario.ParseRule(text)
		mean := rule.Metric == "score" || rule.Metric == "pass_rate" || strings.HasPrefix(rule.Metric, "score.")
		if !mean || rule.Op == "==" || rule.Op == "!=" {
			return nil
		}
		w.rules = append(w.rules, watched{rule,
			stats.Above{Bar: rule.Value, Population: population},
			stats.Above{Bar: 1 - rule.Value, Population: population}})
	}
	return w
}

// Observe takes the trials of the next case, and reports whether every rule is
// now decided.
func (w *Watch) Observe(trials []record.Outcome) bool {
	all := true
	for i := range w.rules {
		rule := &w.rules[i]
		var known, unknown float64
		for _, o := range trials {
			x, ok := o.Score, o.Status.Completed()
			if part, named := strings.CutPrefix(rule.Metric, "score."); ok && named {
				x, ok = o.Parts[part]
			} else if rule.Metric == "pass_rate" {
				x = 0
				if o.Status == record.Passed {
					x = 1
				}
			}
			if ok {
				known += x
			} else {
				unknown++
			}
		}
		n := float64(len(trials))
		rule.above.Observe(known / n)
		rule.below.Observe(1 - (known+unknown)/n)

		above, below := rule.above.Proved(w.alpha), rule.below.Proved(w.alpha)
		switch above {
		case below:
			all = false
		case rule.Op[0] == '>':
			w.Decided[rule.String()] = scenario.Pass
		default:
			w.Decided[rule.String()] = scenario.Fail
		}
	}
	return all
}

func (t *Tally) earlyGate(rule scenario.Rule, verdict scenario.Verdict) record.Gate {
	g := ruleGate(t.Run, rule)
	g.Verdict, g.Interval = verdict, nil
	g.Note = fmt.Sprintf("%s about %s, want %s %v: decided after %s of %s", rule.Metric, explain.Number(rule.Metric, t.Run.Metrics.Float(rule.Metric)),
		rule.Op, rule.Value, explain.Count(len(t.cases)), explain.Plural(t.Run.Total, "case"))
	return g
}
