package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// findings is what the stand-ins' runs have shown so far.
type findings struct {
	faults     []record.Gate
	scores     []string // of each stand-in, with its name
	free       []string // the cases that doing nothing passes
	idleScore  *float64 // that of doing nothing, if it meets the gates
	noRight    string   // why the expected answer was not held to the gates
	noBaseline bool

	replayed, live bool // of a judge's model calls
}

func (f *findings) add(s standIn, r *record.Run) {
	f.scores = append(f.scores, s.name+" "+explain.Number("score", r.Metrics.Float("score")))
	f.replayed, f.live = f.replayed || r.Replayed, f.live || r.Live
	f.noBaseline = r.Baseline != nil && r.Baseline.Digest == ""
}

func (f *findings) fault(s standIn, verdict scenario.Verdict, note string) {
	// What keeps one stand-in from being measured usually keeps the others too.
	alike := func(g record.Gate) bool { return g.Verdict == verdict }
	if verdict != scenario.Fail && slices.ContainsFunc(f.faults, alike) {
		return
	}
	who, want := "an agent that "+s.does, " misses the gates"
	if s.name == expected {
		want = " meets the gates"
	}
	f.faults = append(f.faults, record.Gate{Rule: who + want, Verdict: verdict, Note: who + " " + note})
}

func (f *findings) addLazy(s standIn, r *record.Run) {
	f.add(s, r)
	switch score := r.Metrics.Float("score"); {
	case r.Stopped != "" || r.Verdict != scenario.Pass && missedGate(r) == nil:
		f.fault(s, scenario.Inconclusive, notMeasured(r))
	case r.Verdict != scenario.Pass:
	case f.idleScore != nil && score == *f.idleScore: // the same hole, for which its advice would mislead
	default:
		f.fault(s, scenario.Fail, "meets the gates ("+r.VerdictNote+"): "+s.fix)
		if s.name == nothing {
			f.idleScore = &score
		}
	}
	for _, o := range r.Cases {
		if s.name == nothing && o.Status == record.Passed {
			f.free = append(f.free, o.Name)
		}
	}
	f.free = slices.Compact(f.free)
}

func (f *findings) addRight(s standIn, r *record.Run, ownScorer bool) {
	f.add(s, r)
	missed := missedGate(r)
	if missed == nil {
		if r.Verdict != scenario.Pass {
			f.fault(s, scenario.Inconclusive, notMeasured(r))
		}
		return
	}
	fix := "no agent could, so lower the bar or add cases"
	if i := slices.IndexFunc(r.Cases, func(o record.Outcome) bool { return o.Status == record.Wrong }); i >= 0 {
		fix = "mend the scorer or the expected answers, starting with " + r.Cases[i].Name
		if reason := r.Case(i).Reason; reason != "" {
			fix += " (" + firstLine(reason) + ")"
		}
		if ownScorer {
			fix += "; if your scorer needs more than the answer, add the option labtest.LazyOnly()"
		}
	}
	f.fault(s, scenario.Fail, "misses the gates ("+missed.Note+"): "+fix)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return safetext.Clip(line, 120)
}

// missedGate returns a gate that a run missed by its answers, or nil. A run that
// only erred shows nothing: the judge may have been out of reach.
func missedGate(r *record.Run) *record.Gate {
	if slices.ContainsFunc(r.Cases, unrecorded) {
		return nil // which is never a pass, whatever the other cases show
	}
	complete := r.Metrics.Float("errors") == 0
	for i, g := range r.Gates {
		// Without errors, a measured gate is left open only by too few cases.
		tooFew := g.Verdict == scenario.Inconclusive && complete && g.Value != nil
		byErrors := g.Rule == tally.NoPanic || g.Metric == "errors" || g.Rule == "PassIf" && !complete
		if tooFew || g.Verdict == scenario.Fail && !byErrors {
			return &r.Gates[i]
		}
	}
	return nil
}

func unrecorded(o record.Outcome) bool { return o.Unrecorded }

func notMeasured(r *record.Run) string {
	i := slices.IndexFunc(r.Cases, func(o record.Outcome) bool {
		return o.Status == record.Errored || o.Status == record.Panicked
	})
	why := r.VerdictNote
	switch {
	case slices.ContainsFunc(r.Cases, unrecorded): // the note says how to record
	case r.Stopped != "":
		why = r.Stopped
	case i >= 0:
		why = fmt.Sprintf("%s erred, first %s (%s); for an output that is only wrong, a scorer should give 0",
			explain.Plural(int(r.Metrics.Float("errors")), "trial"), r.Cases[i].Name, firstLine(r.Case(i).Error))
	case r.Baseline != nil && r.Baseline.Digest == "":
		why = "there is no baseline " + r.Baseline.File + ", which its eval writes under LABTEST_UPDATE=baseline"
	}
	return "was not measured: " + why
}

// conclude writes the findings into the audit's own run.
func (a *Audit) conclude(run *record.Run, f findings) {
	run.Metrics = scenario.Metrics{"cases": len(a.spec.Cases)}
	run.Replayed, run.Live = f.replayed, f.live
	if a.scorer.accepting.Load() || a.updating && f.noBaseline {
		run.Verdict, run.Excused = scenario.Inconclusive, true
		run.VerdictNote = "updated: nothing is audited while its golden files or its baseline are being written"
		return
	}
	run.Gates, run.FreePasses = f.faults, f.free
	var reasons record.Reasons
	for _, g := range f.faults {
		reasons.Add(g.Verdict, g.Note)
	}
	if run.Verdict, run.VerdictNote = reasons.Worst(); run.Verdict == scenario.Pass {
		const sound = "no lazy agent meets the gates"
		run.VerdictNote = sound
		if f.free != nil {
			run.VerdictNote += ", though doing nothing passes " + explain.Plural(len(f.free), "case")
		}
		run.Gates = []record.Gate{{Rule: sound, Verdict: scenario.Pass, Note: run.VerdictNote}}
	}

	parts := []string{"scores: " + strings.Join(f.scores, ", ")}
	if f.noRight != "" {
		parts = append(parts, "the expected answer was left out, because "+f.noRight)
	}
	if a.leftOut != nil {
		parts = append(parts, "not audited: "+strings.Join(a.leftOut, ", "))
	}
	if f.free != nil {
		const shown = 50 // the JSON report has them all
		names := strings.Join(f.free[:min(shown, len(f.free))], ", ")
		if more := len(f.free) - shown; more > 0 {
			names += " and " + explain.Count(more) + " more"
		}
		parts = append(parts, fmt.Sprintf("doing nothing passes %s of %s, so make these ask for something: %s",
			explain.Count(len(f.free)), explain.Plural(len(a.spec.Cases), "case"), names))
	}
	run.Summary = strings.Join(parts, "\n")
}
