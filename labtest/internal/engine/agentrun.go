package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/labtest/media"
)

// An agentRun is one agent's part of the run. Its record's cases and its contents
// each have one entry for each slot of the plan.
type agentRun struct {
	record   *record.Run
	contents []*Content       // nil until a result is stored
	leftOut  []record.Outcome // see tally.Tally
	resumed  savedCases       // those that need no call, if they have not changed
	tally    *tally.Tally     // nil until the first pass has ended

	mu    sync.Mutex             // guards files and record.Media
	files map[string]record.File // by hash
}

// newAgentRun describes every call that is planned, as one that was not reached.
func newAgentRun(p *plan, agent string) (*agentRun, error) {
	a := &agentRun{contents: make([]*Content, p.shared.Planned), files: map[string]record.File{}}
	a.record = &record.Run{Plan: p.shared, Cases: p.describe(p.chosen), Details: a}
	a.record.Agent, a.record.Tags = agent, deep.MapStrings(p.Tags, p.mask)
	a.leftOut = p.describe(p.leftOut())
	if err := p.pairWithBaseline(a.record, a.leftOut); err != nil {
		return nil, err
	}
	var err error
	a.resumed, err = p.resumable(a.record)
	return a, err
}

// describe returns the trials of some cases, as ones that were not reached.
func (p *plan) describe(indexes []int) (outcomes []record.Outcome) {
	outcomes = slices.Grow(outcomes, len(indexes)*p.shared.Trials)
	for _, i := range indexes {
		for trial := range p.shared.Trials {
			outcomes = outcomes[:len(outcomes)+1]
			o, id := &outcomes[len(outcomes)-1], &p.ids[i]
			o.Index, o.Trial = i, trial
			o.Name, o.Subtest, o.Fingerprint, o.Tags = id.name, id.subtest, id.fingerprint, id.tags
			if p.shared.Binary != "" { // or no resume will read it
				o.Metadata = p.metadataDigest(i, trial)
			}
		}
	}
	return outcomes
}

// store puts a result into its slot, with its secrets masked and its files kept.
func (a *agentRun) store(p *plan, slot int, r *result) {
	r.Mask(p.masker, p.Cases[r.Index].Metadata)
	r.Media = nil
	for _, v := range [...]any{p.Cases[r.Index].Input, r.Expected, r.Actual} {
		if scalar(v) {
			continue
		}
		for _, file := range media.Find(v) {
			a.keepFile(file)
			if !slices.Contains(r.Media, file.SHA256()) {
				r.Media = append(r.Media, file.SHA256())
			}
		}
	}
	if r.Review = nil; p.labels != nil {
		p.labels.Mark(&r.Case)
	}
	a.record.Cases[slot] = r.Outcome
	a.contents[slot] = &Content{r.Values, r.Detail}
}

func (a *agentRun) keepFile(f media.File) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, kept := a.files[f.SHA256()]; !kept {
		file := record.File{SHA256: f.SHA256(), Type: f.Type(), Data: f.Bytes()}
		a.files[file.SHA256], a.record.Media = file, append(a.record.Media, file)
	}
}

// filesOf returns the files that a case refers to.
func (a *agentRun) filesOf(d *record.Detail) (files []record.File) {
	for _, hash := range d.Media {
		a.mu.Lock()
		files = append(files, a.files[hash])
		a.mu.Unlock()
	}
	return files
}

// keepOnly drops the slots that are not to count.
func (a *agentRun) keepOnly(keep func(slot int) bool) {
	n := 0
	for slot := range a.record.Cases {
		if !keep(slot) {
			continue
		}
		if n < slot {
			a.record.Cases[n], a.contents[n] = a.record.Cases[slot], a.contents[slot]
		}
		n++
	}
	a.record.Cases, a.contents = a.record.Cases[:n], a.contents[:n]
}

// Detail implements [record.Details].
func (a *agentRun) Detail(o *record.Outcome) record.Detail {
	slot, _ := slices.BinarySearchFunc(a.record.Cases, o, func(a record.Outcome, b *record.Outcome) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Trial, b.Trial))
	})
	return a.contents[slot].detail
}
