package score

import (
	"context"
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/internal/traces"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// tracer is a scorer that sets the trace against a list of T.
type tracer[T any] struct {
	name  string
	want  func(metadata map[string]any) ([]T, error)
	grade func(want []T, t trace.Trace) (Score, error)
	// stands reports whether a score would be the same if there were more tool
	// calls than the trace shows. If it is nil, none would.
	stands func(Score) bool
}

// The scores that no further tool call can change, for [tracer].
func aPass(s Score) bool    { return s.Value == 1 }
func aFailure(s Score) bool { return s.Value == 0 }
func anyScore(Score) bool   { return true }

func (t *tracer[T]) label() string { return t.name }

func (t *tracer[T]) Check(_ context.Context, s Sample[any, any]) error {
	_, err := t.want(s.Metadata)
	return t.blame(err)
}

func (t *tracer[T]) Score(ctx context.Context, s Sample[any, any]) (Score, error) {
	want, err := t.want(s.Metadata)
	if err != nil {
		return Score{}, t.blame(err)
	}
	got, err := t.grade(want, s.Trace)
	if err != nil || got.NotApplicable {
		return got, t.blame(err)
	}
	// One empty trace may be right. Only the whole run can tell it from a lost one.
	scope.From(ctx).ReadTrace(traces.Reported(s.Trace))
	// An error, because Not would turn a 0 into a pass.
	if err := traces.Unreadable(s.Trace); err != nil && (t.stands == nil || !t.stands(got)) {
		return Score{}, t.blame(err)
	}
	return got, nil
}

func (t *tracer[T]) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("score.%s: %w", t.name, err)
}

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
