package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// noVerdict is the note that tells a result that was never judged from one that
// was judged inconclusive.
const noVerdict = "the scenario set no verdict"

// A Builder puts a [RunResult] together during a run. Its methods chain, and are
// safe for concurrent use.
//
// The verdict starts inconclusive. A Mark method sets it outright. The first Gate
// or PassIf sets it too, if nothing has; after that they can only make it worse,
// and the reason of each one that does not hold is kept.
type Builder struct {
	mu     sync.Mutex
	result RunResult // its Verdict is empty until something sets it
	notes  []string
}

// NewBuilder returns an empty Builder.
func NewBuilder() *Builder { return new(Builder) }

// Set records a metric: a number, a boolean or a string.
func (b *Builder) Set(key string, value any) *Builder {
	return b.change(func() {
		if b.result.Metrics == nil {
			b.result.Metrics = Metrics{}
		}
		b.result.Metrics[key] = value
	})
}

// Tag attaches a label for comparing runs.
func (b *Builder) Tag(key, value string) *Builder {
	return b.change(func() {
		if b.result.Tags == nil {
			b.result.Tags = map[string]string{}
		}
		b.result.Tags[key] = value
	})
}

// Summarize sets the free-text summary.
func (b *Builder) Summarize(text string) *Builder {
	return b.change(func() { b.result.Summary = text })
}

// MarkPass sets the verdict to pass, whatever it was. The note may be empty.
func (b *Builder) MarkPass(note string) *Builder { return b.mark(Pass, note) }

// MarkFail sets the verdict to fail. The reasons of an earlier failure are kept.
func (b *Builder) MarkFail(reason string) *Builder { return b.mark(Fail, reason) }

// MarkInconclusive sets the verdict to inconclusive, whatever it was.
func (b *Builder) MarkInconclusive(note string) *Builder { return b.mark(Inconclusive, note) }

// Gate judges the metrics set so far, as [RunResult.Gate] does.
func (b *Builder) Gate(rule string) *Builder { return b.add(b.Finalize().Gate(rule)) }

// PassIf judges the metrics set so far, as [RunResult.PassIf] does.
func (b *Builder) PassIf(ok func(Metrics) bool, onFail string) *Builder {
	return b.add(b.Finalize().PassIf(ok, onFail))
}

// Finalize returns the result so far. Later calls on b do not change it.
func (b *Builder) Finalize() RunResult {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.result
	r.Metrics, r.Tags = clone(r.Metrics), clone(r.Tags)
	r.VerdictNote = strings.Join(slices.Compact(slices.DeleteFunc(slices.Clone(b.notes),
		func(s string) bool { return s == "" })), "; ")
	if r.Verdict == "" {
		r.Verdict, r.VerdictNote = Inconclusive, strings.TrimSuffix(noVerdict+": "+r.VerdictNote, ": ")
	}
	return r
}

func (b *Builder) mark(v Verdict, note string) *Builder {
	return b.change(func() {
		if v != Fail || b.result.Verdict != Fail {
			b.notes = nil
		}
		b.result.Verdict, b.notes = v, append(b.notes, note)
	})
}

// add takes in one more thing that has to pass. The notes explain the verdict, so
// those of what held are dropped once something has not.
func (b *Builder) add(v Verdict, note string) *Builder {
	return b.change(func() {
		if b.result.Verdict == "" || b.result.Verdict == Pass && v != Pass {
			b.result.Verdict, b.notes = v, nil
		}
		if v != Pass || b.result.Verdict == Pass {
			b.result.Verdict, b.notes = b.result.Verdict.And(v), append(b.notes, note)
		}
	})
}

func (b *Builder) change(f func()) *Builder {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
	return b
}

// resume returns a Builder that carries on from a scenario's result.
func resume(r RunResult) *Builder {
	b := &Builder{result: r, notes: []string{r.VerdictNote}}
	b.result.Metrics, b.result.Tags = clone(r.Metrics), clone(r.Tags)
	switch r.Verdict {
	case "", Pass, Fail:
	case Inconclusive:
		if r.VerdictNote == noVerdict {
			b.result.Verdict, b.notes = "", nil
		}
	default:
		b.MarkInconclusive(fmt.Sprintf("the verdict %q is none of pass, fail and inconclusive", r.Verdict))
	}
	return b
}

// clone copies a map, and never returns nil.
func clone[M ~map[string]V, V any](m M) M {
	c := make(M, len(m))
	maps.Copy(c, m)
	return c
}
