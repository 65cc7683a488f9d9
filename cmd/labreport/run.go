package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/gotest"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/rerun"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/update"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// A runner is a command that runs go test.
type runner struct {
	args  gotest.Args
	opts  *combine.Options
	out   *outputs[record.Report]
	spool *record.Spool
}

// newRunner adds the flags that such commands share to f, and parses args.
func newRunner(f flags, args []string, spool *record.Spool) (*runner, error) {
	r := &runner{opts: f.options(), out: newOutputs(f, render.Reports), spool: spool}
	args, err := f.parse(args)
	r.args = gotest.ParseArgs(args)
	return r, err
}

func (r *runner) goTest(args gotest.Args, env ...string) (*gotest.Result, error) {
	live := isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb" && os.Getenv("CI") == ""
	return gotest.Run(args, env, r.spool, gotest.NewScreen(os.Stderr, live))
}

func (r *runner) judge(result *gotest.Result) *record.Report {
	return combine.Join([]*record.Report{result.Report}, *r.opts)
}

func (r *runner) wording() explain.Options { return explain.Options{All: r.out.all} }

// finish saves a report and shows it, and then some closing lines.
func (r *runner) finish(result *gotest.Result, report *record.Report, closing ...string) error {
	saved := filepath.Join(result.Folder, gotest.ReportFile)
	err := errors.Join(result.Unsaved, r.out.add(saved), r.out.write(report, r.spool))
	r.out.say(closing...)
	if _, missing := os.Stat(saved); missing == nil {
		fmt.Fprintln(os.Stderr, "saved", explain.ShortPath(".", saved))
	}
	return err
}

func runCommand(args []string, spool *record.Spool) (scenario.Verdict, error) {
	f := newFlags("labreport run")
	failed := f.Bool("failed", false, "run only the cases that were wrong or erred in the last run")
	var regrade string
	f.Func("regrade", "grade the outputs saved in this `file`, and call no agent", func(path string) (err error) {
		if path == "" { // an unset shell variable must not start a paid run
			return errors.New("name a saved report or stream")
		}
		regrade, err = filepath.Abs(path)
		return err
	})
	r, err := newRunner(f, args, spool)
	switch {
	case err != nil:
		return "", err
	case *failed && regrade != "":
		return "", errors.New("-failed calls the agent and -regrade does not: choose one")
	case *failed:
		return r.failed()
	case regrade != "":
		return r.regrade(regrade)
	}
	result, err := r.goTest(r.args)
	if err != nil {
		return "", err
	}
	report := r.judge(result)
	err = r.finish(result, report)
	if slices.ContainsFunc(report.Runs, needsUpdate) {
		fmt.Fprintln(os.Stderr, "next: labreport update, on the same packages, writes missing recordings and baselines")
	} else if slices.ContainsFunc(report.Runs, failsOnCases) {
		fmt.Fprintln(os.Stderr, "next: labreport view shows every case; labreport run -failed reruns those that failed")
	}
	return report.Verdict, err
}

// needsUpdate reports whether a run is undecided and lacks a recording or its
// baseline, which no rerun would mend.
func needsUpdate(r *record.Run) bool {
	_, unrecorded := r.Number("unrecorded")
	noBaseline := r.Baseline != nil && r.Baseline.Digest == ""
	return (unrecorded || noBaseline) && r.Verdict == scenario.Inconclusive && r.Counts() && !r.Excused
}

// failsOnCases reports whether a run is red and has cases that did not pass.
func failsOnCases(r *record.Run) bool {
	_, failing := explain.Worst(r, 0)
	return failing > 0 && r.Counts() && !explain.Quiet(r)
}

func (r *runner) failed() (scenario.Verdict, error) {
	failures, err := rerun.LastFailures(gotest.ResultsFolder(), r.spool)
	if err != nil {
		return "", err
	}
	chosen := &rerun.Failures{Runs: r.opts.Pick(failures.Runs)}
	if len(chosen.Runs) == 0 {
		r.out.say("nothing to rerun: no case is wrong or erred in " + explain.ShortPath(".", failures.From))
		return scenario.Inconclusive, nil // nothing was measured
	}
	dir, err := os.MkdirTemp("", "labreport")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	list := filepath.Join(dir, gotest.FailuresFile)
	if err := chosen.Save(list); err != nil {
		return "", err
	}
	result, err := r.goTest(r.args.For(chosen.Runs), "LABTEST_FAILED="+list)
	if err != nil {
		return "", err
	}
	rerun.DropIdle(result.Report)
	report := r.judge(result)
	lines := failures.Settle(report.Runs, r.wording())
	err = failures.Save(filepath.Join(result.Folder, gotest.FailuresFile))
	return report.Verdict.And(scenario.Inconclusive), errors.Join(err, r.finish(result, report, lines...))
}

func (r *runner) regrade(path string) (scenario.Verdict, error) {
	if err := r.out.spare([]string{path}); err != nil {
		return "", err
	}
	saved, err := stream.ReadFile(path, r.spool)
	if err != nil {
		return "", err
	}
	runs := rerun.Regradable(combine.Join([]*record.Report{saved}, combine.Options{Choice: r.opts.Choice}))
	if len(runs) == 0 {
		return "", fmt.Errorf("%s has no scored run to regrade: name the report of an eval",
			explain.ShortPath(".", path))
	}
	result, err := r.goTest(r.args.For(runs), "LABTEST_REGRADE="+path)
	if err != nil {
		return "", err
	}
	report := r.judge(result)
	lines := rerun.Regrades(runs, report.Runs, r.wording())
	return report.Verdict.And(scenario.Inconclusive), r.finish(result, report, lines...)
}

func updateCommand(args []string, spool *record.Spool) (scenario.Verdict, error) {
	r, err := newRunner(newFlags("labreport update"), args, spool)
	if err != nil {
		return "", err
	}
	u, err := update.Run(r.args, *r.opts, r.goTest)
	if err != nil {
		return "", err
	}
	r.out.hush = u.Verdict == scenario.Pass // each run would only say that it was updated
	return u.Verdict, r.finish(u.Result, u.Report, u.Lines(r.wording())...)
}
