package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/media"
)

// This file takes cases from an earlier report: whole for a resume, as outputs for
// a regrade, and as a choice of cases for -failed.

// savedCases holds the cases of one run in an earlier report.
type savedCases map[savedKey]savedCase

type savedKey struct {
	name  string
	trial int
}

type savedCase struct {
	run *record.Run
	at  int
}

// earlierRuns returns the runs in a report that this call of labtest made.
func (p *plan) earlierRuns(report *record.Report) (runs []*record.Run) {
	now := &p.shared
	for _, old := range report.Runs {
		if old.Name == now.Name && old.Ordinal == now.Ordinal && (now.Package == "" || old.Package == now.Package) {
			runs = append(runs, old)
		}
	}
	return runs
}

// add takes the cases of a run that wanted accepts. Of runs repeated by -count the
// worst is kept, so that wrong stays wrong.
func (s savedCases) add(old *record.Run, wanted func(*record.Outcome) bool) {
	for at := range old.Cases {
		o := &old.Cases[at]
		key := savedKey{o.Name, o.Trial}
		if other, ok := s[key]; wanted(o) && (!ok || o.Score < other.run.Cases[other.at].Score) {
			s[key] = savedCase{old, at}
		}
	}
}

// resumable returns the cases of LABTEST_RESUME's file that a run may reuse.
func (p *plan) resumable(now *record.Run) (savedCases, error) {
	report, set := p.around.Resume, p.around.Settings
	if report == nil || set.UpdateGoldens {
		return nil, nil
	}
	for _, old := range report.Runs {
		ours := old.Name != "" && (now.Package == "" || old.Package == now.Package)
		if ours && (old.Binary != now.Binary || now.Binary == "") {
			return nil, fmt.Errorf("LABTEST_RESUME: %s was made by a different test binary, "+
				"and old results cannot vouch for changed code: "+
				"run the same commit with the same build flags, or unset the variable", set.Resume)
		}
	}
	cases := savedCases{}
	for _, old := range p.earlierRuns(report) {
		switch {
		case old.Agent != now.Agent || old.Kind != now.Kind || old.Regraded:
		case !maps.Equal(old.Tags, now.Tags):
			return nil, fmt.Errorf("LABTEST_RESUME: the run in %s has the tags %v and this one has %v: "+
				"use the same settings, or unset the variable", set.Resume, old.Tags, now.Tags)
		default:
			if now.NotResumed = p.around.ChangedInput(old.Inputs, p.datasetFiles()); now.NotResumed != "" {
				return nil, nil
			}
			cases.add(old, func(o *record.Outcome) bool {
				return o.Status.Completed() && !o.Updated && (!o.Replayed || set.Replay != "live")
			})
		}
	}
	return cases, nil
}

// metadataDigest covers what a scorer sees of a trial and its fingerprint does not.
func (p *plan) metadataDigest(i, trial int) (digest record.Digest) {
	if metadata := p.Cases[i].Metadata; len(metadata) > 0 {
		digest = record.Digest(hashText(hashStart, record.Text(metadata)))
	}
	if p.shared.Saved {
		out := p.Agents[0].Saved(i, trial)
		seen := record.Text([]any{out.Actual, out.Err != nil, out.Trace.Steps})
		digest = record.Digest(hashText(uint64(digest), seen))
	}
	return digest
}

// datasetFiles returns the files that the cases came from. A change in those shows
// case by case, and so spoils no other result.
func (p *plan) datasetFiles() (files []string) {
	for i := range p.Cases {
		if file := p.Cases[i].File; file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// resume returns the earlier result for a slot, or nil if there is none or if its
// case or a model has changed since.
func (a *agentRun) resume(p *plan, slot int) *result {
	if len(a.resumed) == 0 {
		return nil
	}
	var now result
	now.begin(p, &a.record.Cases[slot])
	saved, ok := a.resumed[savedKey{now.Name, now.Trial}]
	if !ok {
		return nil
	}
	r := &result{Case: saved.run.Case(saved.at), Values: now.Values}
	otherModel := slices.ContainsFunc(r.Models, func(id string) bool { return !scope.HasModel(id) })
	otherCase := r.Fingerprint != now.Fingerprint || r.Metadata != now.Metadata || !maps.Equal(r.Tags, now.Tags)
	if otherCase || otherModel || saved.run.Unreadable() {
		return nil
	}
	r.Index, r.Subtest, r.Tags, r.Source, r.Reused = now.Index, now.Subtest, now.Tags, now.Source, true
	r.Baseline, r.BaselineNoise, r.Changed = now.Baseline, now.BaselineNoise, now.Changed
	r.Actual, _ = p.Decode(r.Detail.Actual, WithMedia(saved.run)) // the score stands, whatever JSON lost
	r.Reason, r.Trace = r.Detail.Reason, new(TraceOf(&r.Case))
	r.grade(p.shared.Threshold)
	return r
}

// WithMedia returns the option that turns the references in a run's texts back
// into its files.
func WithMedia(run *record.Run) json.Options {
	if len(run.Media) == 0 {
		return nil
	}
	return json.WithUnmarshalers(json.UnmarshalFunc(func(reference []byte, into *media.File) (err error) {
		for _, file := range run.Media {
			if bytes.Contains(reference, []byte(file.SHA256)) {
				*into, err = media.New(file.Data)
			}
		}
		return err
	}))
}

// savedSubset returns the names of the only cases to run, if an earlier report
// limits them, and the word for that choice.
func (p *plan) savedSubset() (subset record.Subset, names map[string]bool) {
	names = map[string]bool{}
	switch {
	case p.around.Failed != nil:
		subset = record.Failed
		for _, old := range p.earlierRuns(p.around.Failed) {
			for i := range old.Cases {
				o := &old.Cases[i]
				names[o.Name] = names[o.Name] || o.Status != record.Passed && (!old.Race || old.Counts())
			}
		}
	case p.shared.Regraded:
		for _, old := range p.earlierRuns(p.around.Regrade) {
			if old.Dropped == nil && (old.Early != nil || old.Partial()) {
				subset = record.Regraded
			}
			for i := range old.Cases {
				names[old.Cases[i].Name] = true
			}
		}
	}
	return subset, names
}

// adoptRegrade plans as many trials as were saved, if this is a regrade. Outputs
// that were saved to begin with are simply graded.
func (p *plan) adoptRegrade() {
	s := &p.shared
	if s.Regraded = p.around.Regrade != nil && !s.Saved; s.Regraded && p.UpTo {
		for _, old := range p.earlierRuns(p.around.Regrade) {
			s.Trials = min(s.Trials, max(old.Trials, 1))
		}
	}
}

// findSavedOutputs has each agent of a regrade give its saved outputs.
func (p *plan) findSavedOutputs(runs []*record.Run) {
	if !p.shared.Regraded {
		return
	}
	p.Agents = slices.Clone(p.Agents)
	for n, now := range runs {
		cases := savedCases{}
		for _, old := range p.earlierRuns(p.around.Regrade) {
			if old.Agent == now.Agent || len(runs) == 1 && len(old.Agents) == 0 {
				cases.add(old, func(*record.Outcome) bool { return true })
			}
		}
		p.Agents[n].Saved = func(i, trial int) Output { return p.savedOutput(cases, i, trial) }
	}
}

func (p *plan) savedOutput(cases savedCases, i, trial int) Output {
	saved, ok := cases[savedKey{p.ids[i].name, trial}]
	if !ok {
		return Output{Err: errors.New("no output was saved: the case is new, its input has changed, " +
			"or the saved run stopped first")}
	}
	old := saved.run.Case(saved.at)
	out := Output{Trace: TraceOf(&old), Latency: Duration(old.LatencyMS)}
	if old.FirstTokenMS != nil {
		out.FirstToken = Duration(*old.FirstTokenMS)
	}
	switch {
	case old.Fingerprint != p.ids[i].fingerprint && old.Input != p.mask(p.ids[i].input):
		return Output{Err: errors.New("the input has changed since the output was saved: run the agent on it again")}
	case saved.run.Unreadable():
		out.Err = errors.New("the saved output cannot be read")
	case old.Masked:
		out.Err = errors.New("the output was saved with a secret masked, so it cannot be graded again: " +
			"run the agent on it")
	case old.Answered && old.Actual == p.ids[i].expected:
		out.Actual = p.Cases[i].Expected // which keeps what JSON would lose, such as an int in an any
	case !old.Answered && !old.Status.Completed():
		out.Err = fmt.Errorf("the agent gave no output in the saved run: %s", cmp.Or(old.Error, old.Status.String()))
	default:
		if out.Actual, out.Err = p.Decode(old.Actual, WithMedia(saved.run)); out.Err != nil {
			out.Err = fmt.Errorf("the saved output does not fit the agent's type: %w", out.Err)
		}
	}
	return out
}
