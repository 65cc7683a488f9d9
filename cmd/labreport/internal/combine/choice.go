package combine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
)

// A Choice picks runs. The zero Choice picks all.
type Choice struct {
	// Names holds patterns, of which a run must match one. A pattern is
	// [package.]Test[@agent], where a test stands for its subtests too and a
	// package may be the last elements of its path. Commas separate patterns.
	Names []string
	// Tags holds, for each key, the values of which a run must have one.
	Tags map[string][]string
}

// Pick returns the chosen runs.
func (c Choice) Pick(runs []*record.Run) []*record.Run {
	names := patterns(c.Names, runs)
	return slices.DeleteFunc(slices.Clone(runs), func(r *record.Run) bool {
		for key, values := range c.Tags {
			if value, ok := r.Tags[key]; !ok || !slices.Contains(values, value) {
				return true
			}
		}
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return matches(name, r) })
	})
}

// Misses returns a note for each part of the choice that picks nothing, since a
// slip in typing would otherwise leave a run unjudged.
func (c Choice) Misses(runs []*record.Run) (notes []string) {
	picked := c.Pick(runs)
	for _, name := range patterns(c.Names, runs) {
		if len(matching(name, picked)) == 0 {
			notes = append(notes, fmt.Sprintf("-name %s chooses no run%s", name, known(runs)))
		}
	}
	for key, values := range c.Tags {
		for _, value := range values {
			if len(Choice{Tags: map[string][]string{key: {value}}}.Pick(picked)) == 0 {
				notes = append(notes, fmt.Sprintf("-tag %s=%s chooses no run", key, value))
			}
		}
	}
	slices.Sort(notes)
	return notes
}

// apply drops the runs that were not chosen. Problems all stay.
func (c Choice) apply(report *record.Report) {
	for _, note := range c.Misses(report.Runs) {
		undecided(report, note)
	}
	picked := c.Pick(report.Runs)
	for _, r := range report.Runs {
		if r.Unsound != "" && !slices.Contains(picked, r) {
			// What would have chosen it may be among what was lost.
			undecided(report, r.Identity().String()+": "+r.Unsound)
		}
	}
	report.Runs = picked
}

func require(report *record.Report, names []string) {
	for _, name := range patterns(names, report.Runs) {
		found := matching(name, report.Runs)
		if len(found) == 0 {
			undecided(report, fmt.Sprintf("the required run %s is missing%s", name, known(report.Runs)))
		} else if !slices.ContainsFunc(found, (*record.Run).Counts) {
			undecided(report, fmt.Sprintf("the required run %s is advisory, so it was held to no bar", name))
		}
	}
}

// patterns splits lists at their commas, except where a run has them in its name.
func patterns(lists []string, runs []*record.Run) (names []string) {
	for _, list := range lists {
		if len(matching(list, runs)) > 0 {
			names = append(names, list)
			continue
		}
		for name := range strings.FieldsFuncSeq(list, IsSeparator) {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

// IsSeparator reports whether r stands between the patterns of a list.
func IsSeparator(r rune) bool { return r == ',' || r == '\n' }

func matching(pattern string, runs []*record.Run) []*record.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *record.Run) bool { return !matches(pattern, r) })
}

func matches(pattern string, r *record.Run) bool {
	pattern = strings.ReplaceAll(strings.TrimSuffix(pattern, "@"+r.Agent), " ", "_") // as go test spells it
	within := func(name string) bool { return name == pattern || strings.HasPrefix(name, pattern+"/") }
	for path, more := r.Package, true; more; _, path, more = strings.Cut(path, "/") {
		if len(pattern) > len(path) && within(path+"."+r.Name) {
			return true
		}
	}
	return within(r.Name)
}

// known names a few of the runs that are there, to show a slip in typing.
func known(runs []*record.Run) string {
	var names []string
	for _, same := range groupBy(runs, func(r *record.Run) string { return r.Name }) {
		names = append(names, same[0].Name)
	}
	if len(names) == 0 {
		return ""
	}
	return " (found: " + record.List(names) + ")"
}
