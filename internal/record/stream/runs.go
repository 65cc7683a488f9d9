package stream

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/scenario"
)

func (f *follower) attr(p *pkg, e *event) error {
	if !e.Key.hasPrefix(record.KeyPrefix) {
		return nil
	}
	t := f.testOf(p, e.Test)
	p.echo = nil
	switch key := string(e.Key); key {
	case record.FrameKey, record.FrameKey1:
		f.frame(p, t, e.Value.bytes())
	case record.GoldenKey:
		p.noteGolden(t.name(), e.Value.String())
	case record.UndecidedKey:
		t.undecided = true
	default:
		version, _, _ := strings.Cut(key[len(record.KeyPrefix):], ".")
		if _, err := strconv.Atoi(version); err == nil &&
			!slices.Contains([]string{record.FrameKey, record.FrameKey1}, record.KeyPrefix+version) {
			return fmt.Errorf("the records are in the format %s%s, and this labreport reads %s: "+
				"install the labreport of the labtest version that the tests use",
				record.KeyPrefix, version, record.FrameKey)
		}
	}
	return nil
}

func (f *follower) frame(p *pkg, t *test, value []byte) {
	a, err := f.frames.Frame(value)
	if err != nil {
		f.damaged = append(f.damaged, f.line)
		return
	}
	if f.homes[a] == nil {
		f.homes[a], t.runs = p, append(t.runs, a)
	}
	if checkPlan(&a.Run.Plan) != nil {
		a.Run.Plan, a.Lost = record.Plan{}, true
	}
	a.Run.Package = cmp.Or(p.name, a.Run.Package)
	if a.Run.Name == "" {
		a.Run.Name = t.name()
	}
	if f.watcher.Run != nil {
		f.watcher.Run(a)
	}
}

// checkPlan refuses what labtest never plans, and a tally could not work with.
func checkPlan(p *record.Plan) error {
	switch {
	case p.Confidence < 0 || p.Confidence >= 1:
		return fmt.Errorf("the confidence %v is outside [0, 1)", p.Confidence)
	case min(p.Total, p.Planned, p.Trials) < 0 || max(p.Planned, p.Trials) > tally.MaxCalls ||
		p.Total > tally.MaxCalls/max(p.Trials, 1):
		return fmt.Errorf("a run has from 0 to %d trials", tally.MaxCalls)
	}
	return nil
}

// collectRuns puts the runs into the report, and withdraws the pass of any that
// did not arrive whole and fresh.
func (f *follower) collectRuns() {
	for _, a := range f.frames.Arrivals {
		a.Run.Sort()
		f.report.Runs = append(f.report.Runs, a.Run)
	}
	record.ShareMedia(f.report.Runs)
	f.measureUnfinished()
	for _, a := range f.frames.Arrivals {
		run := a.Run
		if run.Verdict = run.Verdict.And(scenario.Pass); !a.Ended {
			run.Verdict = scenario.Inconclusive
		}
		switch {
		case a.Lost:
			run.Distrust("a record was lost or repeated in the stream")
		case !a.Ended:
			run.Distrust(
				fmt.Sprintf("the run never finished: %d of %d trials are in the stream", len(run.Cases), run.Planned))
		case f.homes[a].cached:
			run.Distrust("replayed from Go's test cache, so nothing was measured: add -count=1")
		}
	}
	// Packages end in any order, and a report should not depend on it.
	slices.SortStableFunc(f.report.Runs, func(a, b *record.Run) int { return cmp.Compare(a.Package, b.Package) })
}

// measureUnfinished gives metrics to the runs that lack their closing record.
func (f *follower) measureUnfinished() {
	unfinished := map[*record.Run]bool{}
	for _, a := range f.frames.Arrivals {
		unfinished[a.Run] = !a.Ended && len(a.Run.Cases) > 0
	}
	for _, runs := range record.Calls(f.report.Runs) {
		if !slices.ContainsFunc(runs, func(r *record.Run) bool { return unfinished[r] }) {
			continue
		}
		for i, r := range runs {
			if r.Kind = cmp.Or(r.Kind, record.Eval); !unfinished[r] {
				runs[i] = &record.Run{Plan: r.Plan, Cases: r.Cases} // its own verdict stands
			}
		}
		tally.Conclude(runs...)
	}
}
