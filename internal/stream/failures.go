package stream

import (
	"cmp"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// failedTests adds a problem for each failed test that no run accounts for, and
// reports whether any of them is a failure.
func (f *follower) failedTests(p *pkg) (shown bool) {
	cases := map[*test]map[string]bool{}
	// A test that a subtest failed is as bad as the worst of those subtests.
	inherited := map[*test]scenario.Verdict{}
	for _, t := range p.failed {
		if t.parent != nil && t.parent.has(scenario.Fail) {
			if cases[t.parent] == nil {
				cases[t.parent] = t.parent.failingCases()
			}
			if len(t.runs) == 0 && cases[t.parent][t.name()] {
				continue
			}
		}
		verdict, printed := scenario.Fail, t.output.String()
		note := t.name() + " failed" + p.shuffle
		switch {
		case t.undecided && t.has(scenario.Inconclusive):
			verdict, note = scenario.Inconclusive, ""
		case t.undecided:
			verdict, note = scenario.Inconclusive, t.name()+" is inconclusive, and its run is not in the stream"
		case t.has(scenario.Fail):
			note = ""
		case t.blamed && len(t.runs) == 0:
			verdict, note = cmp.Or(inherited[t], scenario.Fail), t.name()+" has subtests that did not pass"
			if printed == "" {
				note = ""
			}
		}
		if note != "" {
			f.problem(record.Problem{Verdict: verdict, Note: note, Package: p.name, Test: t.name(), Output: printed})
			shown = shown || verdict == scenario.Fail
		}
		inherited[t.parent] = verdict.And(inherited[t.parent])
	}
	return shown
}

// has reports whether a run of the test came to a verdict that fails a test.
func (t *test) has(v scenario.Verdict) bool {
	return slices.ContainsFunc(t.runs, func(a *record.Arrival) bool {
		return a.Ended && !a.Run.Advisory && a.Run.Verdict.And(scenario.Pass) == v
	})
}

// failingCases returns the names of the subtests that stand for the cases which
// made the test's runs fail.
func (t *test) failingCases() map[string]bool {
	names := map[string]bool{}
	for _, a := range t.runs {
		for i := range a.Run.Cases {
			if c := &a.Run.Cases[i]; c.Status != record.Passed {
				names[t.name()+"/"+cmp.Or(c.Subtest, c.Name)] = true
			}
		}
	}
	return names
}
