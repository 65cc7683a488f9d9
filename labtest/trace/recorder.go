package trace

import (
	"context"
	"slices"
	"sync"
)

// A Recorder is a context that collects what is reported through it. An eval
// makes one for each call; make your own to test an agent's reporting.
type Recorder struct {
	context.Context
	mu    sync.Mutex
	trace *Trace // nil until something is reported

	unpriced bool
}

type recorderKey struct{}

// Record returns a Recorder derived from ctx. Reports made through it also reach
// any Recorder further up, so an agent that keeps its own hides nothing from an eval.
func Record(ctx context.Context) *Recorder { return &Recorder{Context: ctx} }

// Value implements [context.Context].
func (r *Recorder) Value(key any) any {
	if key == (recorderKey{}) {
		return r
	}
	return r.Context.Value(key)
}

// Trace returns what has been reported so far.
func (r *Recorder) Trace() Trace {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.trace == nil {
		return Trace{}
	}
	t := FromSteps(slices.Clone(r.trace.Steps))
	t.Usage, t.FirstToken, t.Replayed = r.trace.Usage, r.trace.FirstToken, r.trace.Replayed
	t.Usage.Incomplete = t.Usage.Incomplete || r.unpriced && t.Usage.HasCost
	return t
}

func update(ctx context.Context, change func(*Trace)) {
	eachRecorder(ctx, func(r *Recorder) {
		if r.trace == nil {
			r.trace = new(Trace)
		}
		change(r.trace)
	})
}

func eachRecorder(ctx context.Context, change func(*Recorder)) {
	for {
		r, ok := ctx.Value(recorderKey{}).(*Recorder)
		if !ok {
			return
		}
		r.mu.Lock()
		change(r)
		r.mu.Unlock()
		ctx = r.Context
	}
}
