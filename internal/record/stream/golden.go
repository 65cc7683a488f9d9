package stream

import (
	"maps"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// noteGolden notes a golden file that a test rewrote. With no test, the file was
// stale and has been removed.
func (p *pkg) noteGolden(test, file string) {
	top, _, _ := strings.Cut(test, "/")
	p.goldens[top] = append(p.goldens[top], file)
}

// changedGoldens adds a problem for each test that rewrote golden files, since it
// passed without comparing them.
func (f *follower) changedGoldens(p *pkg) {
	for _, test := range slices.Sorted(maps.Keys(p.goldens)) {
		files := slices.Compact(slices.Sorted(slices.Values(p.goldens[test])))
		note := test + " rewrote " + explain.Plural(len(files), "golden file")
		if test == "" {
			note = "removed " + explain.Plural(len(files), "stale golden file")
		}
		f.problem(record.Problem{
			Verdict: scenario.Inconclusive, Kind: record.GoldenChanged,
			Note: note + ": " + record.List(files), Package: p.name, Test: test,
		})
	}
}
