package outline

import (
	"cmp"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
)

// Flags says how one agent did on one case. The HTML page reads these bits.
type Flags uint8

// What can be true of a case.
const (
	Wrong   Flags = 1 << iota // in some trial
	Errored                   // in some trial
	Flaky
	Broken // against the baseline
	Fixed
	Lost // against the reference agent
	Won
	Differs // the agents' outputs do; Rows, which reads no text, leaves this unset
)

// A Row is one case, with a side for each run of its section.
type Row struct {
	Name  string
	Sides []Side
	index int
}

// A Side is what one run made of a case.
type Side struct {
	Calls []int   // arguments for [record.Run.Case], one for each trial
	Score float64 // the mean of the calls
	Flags Flags
}

// Rows joins the cases of the section's runs by name, in the dataset's order.
func (s *Section) Rows() []Row {
	var rows []Row
	byName := make(map[string]int, len(s.Runs[0].Cases))
	for r, run := range s.Runs {
		for i := range run.Cases {
			o := &run.Cases[i]
			at, ok := byName[o.Name]
			if !ok {
				at, byName[o.Name] = len(rows), len(rows)
				rows = append(rows, Row{o.Name, make([]Side, len(s.Runs)), o.Index})
			}
			rows[at].Sides[r].add(i, o)
		}
		mark := func(flag Flags, names []string) {
			for _, name := range names {
				if at, ok := byName[name]; ok {
					rows[at].Sides[r].Flags |= flag
				}
			}
		}
		mark(Flaky, run.Flaky)
		if run.Changes != nil {
			mark(Broken, run.Changes.Broken)
			mark(Fixed, run.Changes.Fixed)
		}
	}
	for _, row := range rows {
		for r := range row.Sides {
			side := &row.Sides[r]
			side.Score /= float64(max(1, len(side.Calls)))
			if r > 0 && s.HasReference() {
				side.measure(&row.Sides[0])
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(a.index, b.index) })
	return rows
}

func (s *Side) add(i int, o *record.Outcome) {
	s.Calls = append(s.Calls, i)
	s.Score += o.Score
	s.Flags |= FlagsOf(o.Status)
}

func (s *Side) measure(reference *Side) {
	const rounding = 1e-12 // as for the wins and losses that package tally counts
	switch {
	case len(s.Calls) == 0 || len(reference.Calls) == 0:
	case s.Score < reference.Score-rounding:
		s.Flags |= Lost
	case s.Score > reference.Score+rounding:
		s.Flags |= Won
	}
}

// FlagsOf returns the flags that one call earns.
func FlagsOf(s record.Status) Flags {
	switch s {
	case record.Passed:
		return 0
	case record.Wrong:
		return Wrong
	}
	return Errored
}
