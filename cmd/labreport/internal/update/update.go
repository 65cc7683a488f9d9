// Package update is labreport update: it records what is missing, prunes what is
// stale, and rewrites golden files and baselines.
//
// Recordings and golden files are written as the tests go, so no paid reply is
// lost. Baselines wait in package staging until every run has gone well.
package update

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/gotest"
	"github.com/golabtest/go-labtest/internal/files/staging"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// An Update is what came of one.
type Update struct {
	*gotest.Result
	// Verdict is a pass if all went well. The report's is then still inconclusive
	// as a rule, since a run that rewrites its expectations is no measurement.
	Verdict   scenario.Verdict
	obstacle  string
	baselines []string // the files that changed
}

// A GoTest runs go test with further variables.
type GoTest func(args gotest.Args, env ...string) (*gotest.Result, error)

// Run updates the tests that args chooses.
func Run(args gotest.Args, opts combine.Options, goTest GoTest) (*Update, error) {
	dir, err := os.MkdirTemp("", "labreport")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	pass := func(args gotest.Args, what string) (*gotest.Result, error) {
		return goTest(args, "LABTEST_REPLAY=prune", "LABTEST_UPDATE="+what, staging.Variable+"="+dir)
	}
	first, err := pass(args, "all")
	if err != nil {
		return nil, err
	}
	u := &Update{Result: first}
	u.judge()
	if again := unfinished(u.Report); u.Verdict == scenario.Pass && len(again) > 0 {
		second, err := pass(args.Only(again), "baseline")
		if err != nil {
			return nil, err
		}
		u.adopt(second)
	}
	u.Report = combine.Join([]*record.Report{u.Report}, opts)
	if u.judge(); u.Verdict == scenario.Pass {
		if u.baselines, err = staging.Commit(dir); err != nil {
			return nil, fmt.Errorf("no baseline was changed: %w", err)
		}
		return u, nil
	}
	for _, r := range u.Report.Runs {
		if r.Excused && r.Baseline != nil && !r.Partial() && !acceptedGoldens(r) {
			r.VerdictNote = r.Baseline.File + " was not updated, because something else did not pass"
		}
	}
	u.Report.Conclude()
	return u, nil
}

// A test is a top-level test, which is the least that a second pass can run and
// still prune.
type test struct{ pkg, name string }

func testOf(pkg, name string) test {
	top, _, _ := strings.Cut(name, "/")
	return test{pkg, top}
}

func acceptedGoldens(r *record.Run) bool {
	return slices.ContainsFunc(r.Cases, func(o record.Outcome) bool { return o.Updated })
}

// unfinished returns the runs that need a second pass. A run that accepts golden
// files compares nothing: it has no scores for a baseline, and a judge that would
// compare has made no request to record. Meanwhile its package prunes nothing.
func unfinished(report *record.Report) (runs []*record.Run) {
	accepting, unpruned := map[string]bool{}, map[test]bool{}
	for _, r := range report.Runs {
		accepting[r.Package] = accepting[r.Package] || acceptedGoldens(r)
	}
	for _, n := range report.Notices {
		if n.Unpruned && accepting[n.Package] {
			unpruned[testOf(n.Package, n.Test)] = true
		}
	}
	for _, r := range report.Runs {
		if !r.Partial() && (acceptedGoldens(r) && r.Baseline != nil || unpruned[testOf(r.Package, r.Name)]) {
			runs = append(runs, r)
		}
	}
	return runs
}

// adopt puts what a second pass found in the place of the first's, for the tests
// that it ran.
func (u *Update) adopt(second *gotest.Result) {
	rerun := map[test]bool{}
	for _, r := range second.Report.Runs {
		rerun[testOf(r.Package, r.Name)] = true
	}
	report := u.Report
	report.Runs = slices.DeleteFunc(report.Runs, func(r *record.Run) bool { return rerun[testOf(r.Package, r.Name)] })
	report.Notices = slices.DeleteFunc(report.Notices, func(n record.Notice) bool {
		return n.Unpruned && rerun[testOf(n.Package, n.Test)]
	})
	report.Runs = append(report.Runs, second.Report.Runs...)
	report.Notices = append(report.Notices, second.Report.Notices...)
	report.Problems = append(report.Problems, second.Report.Problems...)
	report.Tests.Failed += second.Report.Tests.Failed
	u.Unsaved = errors.Join(u.Unsaved, os.RemoveAll(second.Folder)) // one command leaves one folder
}

// judge sets the verdict from all that is wrong, other than that files were rewritten.
func (u *Update) judge() {
	var reasons record.Reasons
	for _, r := range u.Report.Runs {
		name := r.Identity().String()
		failed := slices.IndexFunc(r.Gates, func(g record.Gate) bool { return g.Verdict == scenario.Fail })
		switch {
		case !r.Counts():
		case r.Verdict != scenario.Pass && !r.Excused:
			reasons.Add(r.Verdict, name+" did not pass")
		case failed >= 0 && !r.Partial(): // even with its golden files accepted
			reasons.Add(scenario.Fail, name+" misses a gate: "+r.Gates[failed].Note)
		case slices.ContainsFunc(r.Cases, func(o record.Outcome) bool { return !o.Status.Completed() }):
			reasons.Add(scenario.Inconclusive, name+" had errors")
		case r.Partial() && r.Baseline != nil:
			reasons.Add(scenario.Inconclusive, name+" ran only some of its cases")
		}
	}
	for _, p := range u.Report.Problems {
		// Tests that only have golden files make no run, which is no fault here.
		noRun := p.Provisional && u.Report.Tests.Passed > 0
		if p.Kind != record.GoldenChanged && !noRun {
			reasons.Add(p.Verdict.And(scenario.Inconclusive), cmp.Or(p.Test, p.Package, "go test")+" did not pass")
		}
	}
	u.Verdict, u.obstacle = reasons.Worst()
}

// Lines says what moved or, if the update did not go well, what stood in its way.
func (u *Update) Lines(o explain.Options) (lines []string) {
	if u.Verdict != scenario.Pass {
		return []string{"no baseline was changed, because " + safetext.Line(u.obstacle) +
			"; recordings and golden files are kept: mend that, and run labreport update again"}
	}
	for _, n := range u.Report.Notices {
		lines = append(lines, safetext.Line(n.String()))
	}
	for _, p := range u.Report.Problems {
		if p.Kind == record.GoldenChanged {
			lines = append(lines, safetext.Line(p.Note))
		}
	}
	for _, r := range u.Report.Runs {
		lines = append(lines, moved(r, o)...)
	}
	for _, path := range slices.Sorted(slices.Values(u.baselines)) {
		lines = append(lines, "wrote "+explain.ShortPath(".", path))
	}
	live := slices.ContainsFunc(u.Report.Runs, func(r *record.Run) bool { return r.Live })
	if live {
		lines = append(lines, "recorded the model calls that were missing")
	}
	if len(lines) == 0 {
		return []string{"up to date: nothing changed"}
	}
	return append(lines, "updated: review the changes, and commit them")
}

// moved says how a run differs from its old baseline.
func moved(r *record.Run, o explain.Options) []string {
	c := r.Changes
	if c == nil {
		return nil
	}
	title := r.Identity().String() + ": score " + explain.Number("score", r.Metrics.Float("score"))
	if change, ok := r.Number("baseline_diff"); ok {
		title += ", " + explain.Number("baseline_diff", change) + " against the old baseline"
	}
	return o.Lists(title,
		explain.List{Label: "lower", Names: c.Broken}, explain.List{Label: "higher", Names: c.Fixed},
		explain.List{Label: "added", Names: c.Added}, explain.List{Label: "removed", Names: c.Removed},
		explain.List{Label: "changed", Names: c.Changed})
}
