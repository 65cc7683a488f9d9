package score

import (
	"context"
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
	var parts sync.Map // the names of those within s
	var learn sync.Once
	partNames := func() (names []string) {
		for name := range parts.Range {
			names = append(names, name.(string))
		}
		slices.Sort(names)
		return names
	}
	for _, metric := range metricsOf(s) {
		if name, ok := strings.CutPrefix(metric, "score."); ok {
			parts.Store(name, true)
		}
	}
	check := func(ctx context.Context, x sample) error {
		if !applies(x) {
			// It may yet apply, once there is an output.
			scope.Declare(ctx, func(d *scope.Declared) {
				for _, name := range partNames() {
					d.Parts[name] = true
				}
				d.Open = d.Open || !builtIn(s)
			})
			return nil
		}
		// A user's wrapper does not list the parts within it, but they answer a check.
		learn.Do(func() {
			ctx, declared := scope.WithDeclared(ctx)
			_ = Check(ctx, s, x) // any error is returned below
			for name := range declared.Parts {
				parts.Store(name, true)
			}
		})
		return Check(ctx, s, x)
	}
	score := func(ctx context.Context, x sample) (Score, error) {
		if !applies(x) {
			reason := nameOf(s) + " does not apply to the case"
			return Score{NotApplicable: true, Reason: reason, Skipped: partNames()}, nil
		}
		return valid(s.Score(ctx, x))
	}
	return wrap("When", scorer{check: check, score: score}, s)
}
