// Package outline arranges a report for a reader: which runs belong together,
// what comes first, what to know before trusting a run, and how its cases
// stand. The formats share it, so that they tell one story.
package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// A Section is one run, or all runs of one comparison with the reference first.
type Section struct {
	Runs   []*record.Run
	Repeat int // how many earlier sections -count made of the same call
}

// Sections groups the runs of a report. Those that most need a look come first.
func Sections(r *record.Report) []*Section {
	var sections []*Section
	seen := map[record.Identity]int{}
	for _, runs := range record.Calls(r.Runs) {
		id := runs[0].Identity()
		if i := slices.IndexFunc(runs, func(r *record.Run) bool { return r.Agent == r.Reference }); i > 0 {
			runs = slices.Concat(runs[i:i+1], runs[:i], runs[i+1:])
		}
		sections = append(sections, &Section{Runs: runs, Repeat: seen[id]})
		seen[id]++
	}
	slices.SortStableFunc(sections, func(a, b *Section) int { return cmp.Compare(a.urgency(), b.urgency()) })
	return sections
}

func (s *Section) urgency() int {
	switch v := s.Verdict(); {
	case v == scenario.Pass:
		return 3
	case !slices.ContainsFunc(s.Runs, (*record.Run).Counts):
		return 2
	case v == scenario.Inconclusive:
		return 1
	}
	return 0
}

// Verdict returns the worst verdict of the runs. In a race, the leader's is all that counts.
func (s *Section) Verdict() scenario.Verdict {
	v := scenario.Pass
	for _, run := range s.Runs {
		if !Trails(run) {
			v = v.And(run.Verdict)
		}
	}
	return v
}

// Trails reports whether a run was in a race that another agent leads. It then has
// a place, and no verdict of its own to show.
func Trails(r *record.Run) bool { return r.Race && r.Agent != r.Reference && !r.Counts() }

// Title names the section by its test.
func (s *Section) Title() string {
	title := Title(s.Runs[0].Name, s.Runs[0].Ordinal)
	if s.Repeat > 0 {
		return fmt.Sprintf("%s, run %d", title, s.Repeat+1)
	}
	return title
}

// Title names one call to labtest by its test.
func Title(name string, ordinal int) string {
	return record.Identity{Name: name, Ordinal: ordinal}.String()
}

// HasReference reports whether the other runs are measured against the first.
func (s *Section) HasReference() bool {
	first := s.Runs[0]
	return len(s.Runs) > 1 && first.Kind.Scored() && first.Agent == first.Reference
}

// Word returns a verdict as a heading shows it.
func Word(v scenario.Verdict) string { return strings.ToUpper(string(v.And(scenario.Pass))) }

// Agent returns the name of a run's agent, or "" if it has none worth showing.
func Agent(name string) string {
	if name == "unknown" {
		return ""
	}
	return name
}

// Where names the test or package of a problem, if it has one.
func Where(p record.Problem) string { return strings.TrimSpace(p.Package + " " + p.Test) }

// Provenance lists what is known of how a report came about.
func Provenance(r *record.Report) []string {
	var facts []string
	if t := r.Tests; t != (record.Tests{}) {
		facts = append(facts, fmt.Sprintf("Go tests: %d passed, %d failed, %d skipped", t.Passed, t.Failed, t.Skipped))
	}
	return append(facts, Stamp(r.Started, r.Commit)...)
}
