// Package combine makes one report out of several inputs: it merges shards,
// chooses runs, and applies the demands made on labreport's command line.
package combine

import (
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/scenario"
)

// Options are the demands on a report. The zero value makes none.
type Options struct {
	Choice
	Require []string // patterns, as in Choice.Names, of runs that must be there
	Gates   []scenario.Rule
}

// Join returns the report of all inputs together. It takes over their runs.
func Join(inputs []*record.Report, opts Options) *record.Report {
	report := new(record.Report)
	var commits []string
	for _, in := range inputs {
		if !in.Started.IsZero() && (report.Started.IsZero() || in.Started.Before(report.Started)) {
			report.Started = in.Started
		}
		if in.Commit != "" {
			commits = append(commits, in.Commit)
		}
		report.Tests.Passed += in.Tests.Passed
		report.Tests.Failed += in.Tests.Failed
		report.Tests.Skipped += in.Tests.Skipped
		for _, n := range in.Notices {
			if !slices.Contains(report.Notices, n) {
				report.Notices = append(report.Notices, n)
			}
		}
		for _, p := range in.Problems {
			if !p.Provisional {
				report.Problems = append(report.Problems, p)
			}
		}
	}
	if len(slices.Compact(commits)) == 1 {
		report.Commit = commits[0]
	}

	mergeShards(report, inputs, opts.Choice)
	opts.apply(report)
	require(report, opts.Require)
	for _, run := range report.Runs {
		addGates(run, opts.Gates)
		for i := 0; run.Unsound != "" && i < len(run.Gates); i++ {
			run.Gates[i].Verdict = run.Gates[i].Verdict.And(scenario.Inconclusive)
		}
	}
	if len(opts.Gates) > 0 && len(report.Runs) > 0 &&
		!slices.ContainsFunc(report.Runs, func(r *record.Run) bool { return r.Kind != record.Audit }) {
		undecided(report, "-gate has no run to judge: an audit measures no agent")
	}
	report.Repeats = repeats(report.Runs)
	report.Conclude()
	return report
}

// addGates holds a run to further rules. A shard cannot be judged, so it keeps
// them for the merge, even if that is done from its saved report.
func addGates(run *record.Run, rules []scenario.Rule) {
	if run.Kind == record.Audit {
		return // it measures no agent
	}
	for _, rule := range rules {
		run.Pending = append(run.Pending, rule.String())
	}
	if run.Shard != nil {
		return
	}
	pending := run.Pending
	run.Pending = nil
	for i, text := range pending {
		rule, err := scenario.ParseRule(text)
		switch {
		case err != nil:
			run.Distrust(err.Error())
		case slices.Contains(pending[:i], text):
		case run.Unsound == "":
			tally.AddGate(run, rule)
		}
	}
}

func undecided(report *record.Report, note string) {
	p := record.Problem{Verdict: scenario.Inconclusive, Note: note}
	if !slices.Contains(report.Problems, p) {
		report.Problems = append(report.Problems, p)
	}
}
