// Package rerun works out what labreport run -failed and -regrade are to run, and
// says what came of it.
package rerun

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/gotest"
	"github.com/golabtest/go-labtest/internal/files/disk"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// Failures is the cases that did not pass in the last run, less those that a
// rerun has fixed since.
type Failures struct {
	From string        // the file that they were read from
	Runs []*record.Run // with only those cases
}

// LastFailures reads the newest run in the results folder that called an agent.
func LastFailures(results string, spool *record.Spool) (*Failures, error) {
	folders, err := os.ReadDir(results)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, folder := range slices.Backward(folders) { // their names sort by time
		path := savedIn(filepath.Join(results, folder.Name()))
		if path == "" {
			continue
		}
		report, err := stream.ReadFile(path, spool)
		if err != nil {
			return nil, err
		}
		// A build that failed has no run, and a regrade calls no agent.
		measured := slices.ContainsFunc(report.Runs, func(r *record.Run) bool { return !r.Regraded })
		if !measured && filepath.Base(path) != gotest.FailuresFile {
			continue
		}
		f := &Failures{From: path}
		for _, r := range combine.Join([]*record.Report{report}, combine.Options{}).Runs {
			if !r.Race || r.Agent == r.Reference { // a race is judged by its leader
				f.keep(r, explain.Failing(r))
			}
		}
		return f, nil
	}
	return nil, fmt.Errorf("-failed found no earlier run in %s: make one with labreport run", results)
}

// savedIn returns the file that knows most of a run's failures, or "".
func savedIn(folder string) string {
	for _, name := range []string{gotest.FailuresFile, gotest.ReportFile, gotest.StreamFile} {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.Size() > 0 {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// keep adds some cases of a run.
func (f *Failures) keep(r *record.Run, names map[string]bool) {
	kept := *r
	kept.Cases = slices.DeleteFunc(slices.Clone(r.Cases), func(o record.Outcome) bool { return !names[o.Name] })
	if len(kept.Cases) > 0 {
		kept.Planned, kept.Shard, kept.Subset = len(kept.Cases), nil, record.Failed
		f.Runs = append(f.Runs, &kept)
	}
}

// Save writes the failures as a report, which is what LABTEST_FAILED reads.
func (f *Failures) Save(path string) error {
	report := &record.Report{Runs: f.Runs}
	report.Conclude()
	return disk.Stream(path, func(w io.Writer) error { return stream.WriteReport(w, report) })
}

// Settle takes out the cases that passed in the runs of a rerun, and returns the
// lines that say how each run's cases stand.
func (f *Failures) Settle(rerun []*record.Run, o explain.Options) (lines []string) {
	before := f.Runs
	f.Runs = nil
	all, fixedInAll := 0, 0
	for _, pair := range diff.Pair(before, rerun) {
		old, now := pair[0], pair[1]
		if old == nil {
			continue
		}
		var stillFailing map[string]bool
		if now != nil && now.Unsound == "" {
			stillFailing = explain.Failing(now)
		}
		var fixed, still, unseen []string
		remaining := map[string]bool{}
		for _, o := range old.Cases {
			name := o.Name
			if _, settled := remaining[name]; settled {
				continue // a further trial
			}
			fails, ran := stillFailing[name]
			switch remaining[name] = fails || !ran; {
			case !ran:
				unseen = append(unseen, name)
			case fails:
				still = append(still, name)
			default:
				fixed = append(fixed, name)
			}
		}
		f.keep(old, remaining)
		all, fixedInAll = all+len(remaining), fixedInAll+len(fixed)
		lines = append(lines, o.Lists(old.Identity().String(),
			explain.List{Label: "fixed", Names: fixed},
			explain.List{Label: "still failing", Names: still},
			explain.List{Label: "not rerun", Names: unseen})...)
	}
	next := "rerun the rest with labreport run -failed"
	if len(f.Runs) == 0 {
		next = "only a whole run can pass, so run labreport run without -failed"
	}
	total := "fixed " + explain.Count(fixedInAll) + " of " + explain.Plural(all, "case")
	return append(lines, total+": "+next)
}

// DropIdle takes out of a rerun's report the runs that had no case to rerun. They
// are there because they share a test with one that had.
func DropIdle(report *record.Report) {
	report.Runs = slices.DeleteFunc(report.Runs, func(r *record.Run) bool {
		return r.Subset == record.Failed && r.Excused && len(r.Cases) == 0
	})
}
