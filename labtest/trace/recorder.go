package trace

import (
	"context"

	"github.com/golabtest/go-labtest/internal/call/journal"
)

// A Recorder is a context that collects what is reported through it. An eval
// makes one for each call; make your own to test an agent's reporting.
type Recorder struct {
	context.Context
	journal journal.Journal
}

// Record returns a Recorder derived from ctx. Reports made through it also reach
// any Recorder further up, so an agent that keeps its own hides nothing from an eval.
func Record(ctx context.Context) *Recorder {
	r := &Recorder{Context: ctx}
	r.journal.Open(ctx)
	return r
}

// Value implements [context.Context].
func (r *Recorder) Value(key any) any { return r.journal.Value(key) }

// Trace returns what has been reported so far. Captured model traffic is read
// here, and not while the agent waits.
func (r *Recorder) Trace() Trace {
	s := r.journal.Summary()
	t := FromSteps(s.Steps)
	t.Usage, t.FirstToken, t.Replayed = Usage(s.Usage), s.FirstToken, s.Replayed
	return t
}
