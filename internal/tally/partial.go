package tally

import (
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// findHopeless finds, for runs that leave cases out, the gates that the whole runs
// could not pass however those cases went.
func findHopeless(tallies []*Tally) {
	if len(tallies) == 0 || tallies[0].LeftOut == nil || tallies[0].rewrote > 0 {
		return
	}
	failing, undecidable := failedByWhole(tallies, false), failedByWhole(tallies, true)
	for i, t := range tallies {
		leftOut := explain.Plural(t.Run.Total-len(t.cases), "case")
		add := func(rules []string, v scenario.Verdict, why string) {
			for _, rule := range rules {
				note := fmt.Sprintf("%s %s, whatever comes of the %s left out", rule, why, leftOut)
				t.hopeless = append(t.hopeless, record.Gate{Rule: rule, Verdict: v, Note: note, Provisional: true})
			}
		}
		// Any agent of a race could be its leader.
		if t.Run.Race && slices.ContainsFunc(undecidable, func(rules []string) bool { return rules == nil }) {
			continue
		}
		if add(failing[i], scenario.Fail, "cannot hold"); failing[i] == nil && t.errors() < t.calls {
			add(undecidable[i], scenario.Inconclusive, "cannot pass with these errors")
		}
	}
}

// failedByWhole returns the rules that each run would fail with all its cases. One
// that was left out is like an errored one, which could have any score.
func failedByWhole(tallies []*Tally, errorsAreWrong bool) (rules [][]string) {
	var wholes []*Tally
	for _, t := range tallies {
		whole := &record.Run{Plan: t.Run.Plan, Cases: slices.Concat(t.Run.Cases, t.LeftOut)}
		whole.Subset, whole.Shard, whole.Confidence, whole.Race = "", nil, 0, false
		for i := range t.Run.Cases {
			if o := &whole.Cases[i]; errorsAreWrong && !o.Status.Completed() {
				o.Status = record.Wrong
			}
		}
		whole.Sort()
		w := New(whole)
		// What rules out any gate is judged in the partial run itself.
		w.Checks, w.absent, w.panics, w.unrecorded = t.Checks, len(t.LeftOut), 0, 0
		wholes = append(wholes, w)
	}
	measure(wholes)
	rules = make([][]string, len(wholes))
	for i, w := range wholes {
		gates, _ := w.ownGates()
		for _, g := range gates {
			if g.Verdict == scenario.Fail && (!errorsAreWrong || g.Metric != "errors") {
				rules[i] = append(rules[i], g.Rule)
			}
		}
	}
	return rules
}

// part says which cases a partial run has.
func (t *Tally) part() string {
	r := t.Run
	if r.Shard.Elsewhere() {
		return fmt.Sprintf("it cannot be split, and shard %d/%d runs it", r.Shard.Owner, r.Shard.Count)
	}
	cases := explain.Count(len(t.cases)) + " of " + explain.Plural(r.Total, "case")
	if r.Subset != "" {
		return fmt.Sprintf("%s leaves %s", r.Subset, cases)
	}
	return fmt.Sprintf("shard %d/%d has %s; labreport judges the shards together", r.Shard.Index, r.Shard.Count, cases)
}
