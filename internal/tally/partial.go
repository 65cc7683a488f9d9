package tally

import (
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// findHopeless finds, for runs that leave cases out, the gates that could not
// hold however those cases went. It judges the whole runs, in which an absent
// case is like an errored one.
func findHopeless(tallies []*Tally) {
	var wholes []*Tally
	for _, t := range tallies {
		r := t.Run
		if !r.Partial() || r.Subset.Chosen() || t.calls == 0 || t.rewrote > 0 || r.Regraded || r.Race || t.calls != len(r.Cases) {
			return
		}
		whole := &record.Run{Plan: r.Plan, Cases: r.Cases, Details: r.Details}
		whole.Subset, whole.Shard, whole.Confidence = "", nil, 0
		whole.Planned = r.Total * max(r.Trials, 1)
		wholes = append(wholes, New(whole))
		wholes[len(wholes)-1].Checks = t.Checks
	}
	measure(wholes)
	for i, t := range tallies {
		gates, _ := wholes[i].ownGates()
		t.hopeless = slices.DeleteFunc(gates, func(g record.Gate) bool { return g.Verdict != scenario.Fail })
		for j, g := range t.hopeless {
			t.hopeless[j] = record.Gate{Rule: g.Rule, Verdict: scenario.Fail, Provisional: true, Note: fmt.Sprintf(
				"%s cannot hold, whatever comes of the %s left out",
				g.Rule, explain.Plural(t.Run.Total-len(t.cases), "case"))}
		}
	}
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
