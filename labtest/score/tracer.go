package score

import (
	"context"
	"slices"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/internal/traces"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// tracer makes a scorer that sets the trace against a list that a case wants.
// Stands reports whether a score would be the same if there were more tool calls
// than the trace shows.
func tracer[T any](
	name string, want func(metadata map[string]any) ([]T, error),
	grade func([]T, trace.Trace) (Score, error), stands func(Score) bool,
) Scorer {
	check := func(_ context.Context, s sample) error {
		_, err := want(s.Metadata)
		return blame(name, err)
	}
	return &scorer{name: name, check: check, score: func(ctx context.Context, s sample) (Score, error) {
		list, err := want(s.Metadata)
		if err != nil {
			return Score{}, blame(name, err)
		}
		got, err := grade(list, s.Trace)
		if err != nil || got.NotApplicable {
			return got, blame(name, err)
		}
		// One empty trace may be right. Only the whole run can tell it from a lost one.
		scope.From(ctx).ReadTrace(traces.Reported(s.Trace))
		// An error, because Not would turn a 0 into a pass.
		if err := traces.Unreadable(s.Trace); err != nil && !stands(got) {
			return Score{}, blame(name, err)
		}
		return got, nil
	}}
}

// The scores that no further tool call can change, for [tracer].
func aPass(s Score) bool    { return s.Value == 1 }
func aFailure(s Score) bool { return s.Value == 0 }
func anyScore(Score) bool   { return true }
func noScore(Score) bool    { return false }

// withHint explains a score that was earned with none of what the scorer reads.
func withHint(s Score, seen bool, how string) Score {
	if seen {
		return s
	}
	if s.Reason != "" {
		s.Reason += "; "
	}
	s.Reason += "the trace is empty: the agent may have dropped its context, or may not call " + how
	return s
}

// toolsSeen reports whether the trace shows a tool call, or would if there were one.
func toolsSeen(t trace.Trace) bool {
	isModel := func(s trace.Step) bool { return s.Kind == steps.Model }
	return len(t.ToolCalls) > 0 || slices.ContainsFunc(t.Steps, isModel)
}
