package score

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/golabtest/go-labtest/internal/call/scope"
)

// When scores as s does in the cases for which applies is true. To the others it
// does not apply: they leave any combination that it is in, and the mean of any
// [Named] part round it or within it. They get no free pass, since a case to
// which no scorer applies is an error.
//
// The function is also called before the run, with no output and no trace, so
// that s is checked only against its own cases.
func When(applies func(Sample[any, any]) bool, s Scorer) Scorer {
	if applies == nil {
		return misused("score.When: the function is nil: pass one that says which cases the scorer is for")
	}
	w := &conditional{wrapper: wrap("When", s), applies: applies, parts: map[string]bool{}}
	if bad, ok := w.inner.(misuse); ok {
		return bad // even if it applies to no case
	}
	for _, metric := range w.adds {
		if name, ok := strings.CutPrefix(metric, "score."); ok {
			w.parts[name] = true
		}
	}
	return w
}

type conditional struct {
	wrapper
	applies func(Sample[any, any]) bool

	mu    sync.Mutex
	parts map[string]bool // the named parts within
	learn sync.Once
}

func (w *conditional) Check(ctx context.Context, s Sample[any, any]) error {
	if !w.applies(s) {
		// It may yet apply, once there is an output.
		scope.Declare(ctx, func(d *scope.Declared) {
			for _, name := range w.partNames() {
				d.Parts[name] = true
			}
			d.Open = d.Open || !builtIn(w.inner)
		})
		return nil
	}
	// A user's wrapper does not list the parts within it, but they answer a check.
	w.learn.Do(func() {
		ctx, declared := scope.WithDeclared(ctx)
		_ = Check(ctx, w.inner, s) // any error is returned below
		w.mu.Lock()
		defer w.mu.Unlock()
		maps.Copy(w.parts, declared.Parts)
	})
	return Check(ctx, w.inner, s)
}

func (w *conditional) Score(ctx context.Context, s Sample[any, any]) (Score, error) {
	if !w.applies(s) {
		reason := w.label() + " does not apply to the case"
		return Score{NotApplicable: true, Reason: reason, Skipped: w.partNames()}, nil
	}
	return valid(w.inner.Score(ctx, s))
}

func (w *conditional) partNames() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.parts))
}
