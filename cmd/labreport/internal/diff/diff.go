// Package diff compares the runs of two reports by the rule of NoRegression.
package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// A Side is one of the two reports, with its shards merged.
type Side struct {
	File string
	*record.Report
}

func (s Side) origin() Origin {
	return Origin{File: s.File, Started: s.Started, Commit: s.Commit, Verdict: s.Verdict}
}

// holes returns the problems, no worse than worst, that may have kept runs out of
// the report. One that is tied to a test has not.
func (s Side) holes(side string, worst scenario.Verdict) (notes []string) {
	for _, p := range s.Problems {
		if p.Test == "" && !p.Provisional && p.Verdict.And(worst) == worst {
			notes = append(notes, "in the "+side+" report, "+p.Note)
		}
	}
	return notes
}

// Reports compares the chosen runs. A score may fall by margin.
func Reports(before, after Side, choice combine.Choice, margin float64) *Diff {
	d := &Diff{Schema: Schema, Margin: margin, Old: before.origin(), New: after.origin()}
	for _, p := range Pair(pooled(choice.Pick(before.Runs)), pooled(choice.Pick(after.Runs))) {
		d.Runs = append(d.Runs, compare(p[0], p[1], margin))
	}
	order := []scenario.Verdict{scenario.Fail, scenario.Inconclusive, scenario.Pass, ""}
	slices.SortStableFunc(d.Runs, func(a, b *RunDiff) int {
		return cmp.Or(slices.Index(order, a.Verdict)-slices.Index(order, b.Verdict),
			len(b.Changes.Broken)-len(a.Changes.Broken))
	})

	var reasons record.Reasons
	var missing []string
	judged := false
	for _, r := range d.Runs {
		if missesItsGate(r.New) && r.New.Counts() {
			missing = append(missing, r.String())
		}
		switch {
		case r.Verdict == "":
		case r.New != nil && !r.New.Counts():
			r.VerdictNote += " (advisory: not counted)"
		default:
			judged = true
			reasons.Add(r.Verdict, r.String()+": "+r.VerdictNote)
		}
	}
	notes := choice.Misses(slices.Concat(before.Runs, after.Runs))
	if !judged && len(notes) == 0 {
		notes = []string{"the two reports share no run that can be judged"}
	}
	notes = slices.Concat(notes, after.holes("new", scenario.Fail), before.holes("old", scenario.Inconclusive))
	for _, note := range notes {
		d.Problems = append(d.Problems, record.Problem{Verdict: scenario.Inconclusive, Note: note})
		reasons.Add(scenario.Inconclusive, note)
	}
	if d.Verdict, d.VerdictNote = reasons.Worst(); d.Verdict == scenario.Pass && len(missing) > 0 {
		d.VerdictNote = fmt.Sprintf("no regression beyond %v, but not passing their own gates: %s",
			margin, record.List(missing))
	}
	return d
}

func compare(before, after *record.Run, margin float64) *RunDiff {
	d := &RunDiff{Identity: cmp.Or(after, before).Identity(), Old: before, New: after}
	d.setMetrics(before, after)
	if missesItsGate(after) && (before == nil || after.Kind.Scored()) {
		d.Remarks = append(d.Remarks,
			fmt.Sprintf("the new run's own verdict is %s: %s", after.Verdict, after.VerdictNote))
	}
	switch {
	case before == nil:
		d.VerdictNote = "a new run, with nothing to compare"
		return d
	case after == nil:
		d.Verdict, d.VerdictNote = scenario.Inconclusive, "the run has disappeared"
		return d
	case before.Shard != nil || after.Shard != nil:
		d.Verdict, d.VerdictNote = scenario.Inconclusive, "its shards are not merged"
		return d
	case before.Kind.Scored() && after.Kind.Scored():
		now := index(after)
		d.compareCases(index(withFingerprints(before, now)), now, margin)
	case before.Kind.Scored():
		d.Verdict, d.VerdictNote = scenario.Inconclusive, "the run no longer scores its cases"
	case after.Verdict == scenario.Pass:
		d.Verdict, d.VerdictNote = scenario.Pass, "no scores to compare; its own verdict is pass"
	default:
		d.Verdict = after.Verdict
		d.VerdictNote = fmt.Sprintf("no scores to compare; its own verdict is %s: %s", after.Verdict, after.VerdictNote)
	}
	if doubt := cmp.Or(doubt("new", after), doubt("old", before)); doubt != "" {
		d.Verdict, d.VerdictNote = d.Verdict.And(scenario.Inconclusive), doubt+"; "+d.VerdictNote
		if d.Gate != nil {
			d.Gate.Verdict = d.Verdict
		}
	}
	panicked := func(c record.Outcome) bool { return c.Status == record.Panicked }
	if d.Gate != nil && slices.ContainsFunc(after.Cases, panicked) {
		d.Verdict, d.VerdictNote = scenario.Fail, "a trial panicked in the new run; "+d.VerdictNote
	}
	if before.Agent != after.Agent {
		d.VerdictNote += " (the agent was " + before.Agent + ")"
	}
	return d
}

func (d *RunDiff) setMetrics(before, after *record.Run) {
	d.Metrics = nil
	for _, name := range record.Numbers(cmp.Or(after, before), cmp.Or(before, after)) {
		d.Metrics = append(d.Metrics, MetricDiff{Name: name, Old: number(before, name), New: number(after, name)})
	}
}

func (d *RunDiff) compareCases(before, after indexed, margin float64) {
	gate, changes := tally.Against(before.Run, after.Run, margin)
	d.Gate, d.Verdict, d.VerdictNote = &gate, gate.Verdict.And(scenario.Pass), gate.Note
	d.Cases, d.Changes = moved(before, after, changes), changes
	d.Changes.Fixed = nil
	_, rose := d.Split()
	for _, c := range rose {
		if c.Passes {
			d.Changes.Fixed = append(d.Changes.Fixed, c.Name)
		} else {
			d.Improved = append(d.Improved, c.Name)
		}
	}
	notRun := func(side string, r indexed, names *[]string) {
		leavesOut := r.Partial() || r.Early != nil || r.Unsound != ""
		if leavesOut && len(*names) > 0 {
			d.Remarks = append(d.Remarks, "the "+side+" run left out "+explain.Plural(len(*names), "case"))
			d.NotRun, *names = append(d.NotRun, *names...), nil
		}
	}
	notRun("new", after, &d.Changes.Removed)
	notRun("old", before, &d.Changes.Added)

	old, now, remarks := likeWithLike(before, after)
	d.setMetrics(old, now)
	d.Remarks = append(d.Remarks, remarks...)
}

// missesItsGate reports whether a run fails its own test, whatever it did before.
func missesItsGate(r *record.Run) bool {
	return r != nil && r.Verdict != scenario.Pass && !r.Excused && r.Unsound == ""
}

// doubt says why a run cannot vouch for its whole dataset, or returns "".
func doubt(side string, r *record.Run) string {
	switch why := incomparable(r); {
	case why != "":
		return "in the " + side + " report, " + why
	case r.Subset != "":
		return fmt.Sprintf("the %s run is partial (%s)", side, r.Subset)
	case side == "new" && r.Regraded:
		return "the new run is a regrade, which called no agent"
	case r.Early != nil:
		return "the " + side + " run stopped early, so it has only a sample of the cases"
	case side == "new" && slices.ContainsFunc(r.Cases, func(c record.Outcome) bool { return c.Updated }):
		return "the new run rewrote its own expected outputs"
	}
	return ""
}

// incomparable says why the cases of a run are not all that it measured, or
// returns "". Of a benchmark's passes only the worst result of each case is kept.
func incomparable(r *record.Run) string {
	if r.Unsound == "" && r.Kind.Scored() && r.Metrics.Float("calls") > float64(max(len(r.Cases), r.Planned)) {
		return "the benchmark kept one result of many for each case: use -benchtime=1x, and -count for more"
	}
	return r.Unsound
}

func number(r *record.Run, metric string) *float64 {
	if r != nil {
		if x, ok := r.Number(metric); ok {
			return &x
		}
	}
	return nil
}
