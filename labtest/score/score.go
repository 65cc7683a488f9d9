package score

import (
	"context"

	"github.com/golabtest/go-labtest/labtest/trace"
)

// Sample is one output of an agent, with the case that it answers.
type Sample[I, O any] struct {
	Input            I
	Expected, Actual O
	Accepted         []O  // further right answers
	NoExpected       bool // the case gives no answer, so Expected is only a zero value
	Name             string
	Tags             map[string]string
	Metadata         map[string]any
	Trace            trace.Trace
}

// Score is a scorer's opinion of one output.
type Score struct {
	Value  float64 // from 0, wrong, to 1, right
	Reason string  // explains a miss
}

// A Scorer grades outputs. It is called from many goroutines. An error means
// that the output could not be graded, which is never the same as a 0.
type Scorer interface {
	Score(context.Context, Sample[any, any]) (Score, error)
}

// A Checker is a [Scorer] that can tell in advance that it cannot grade a case.
// An eval calls Check for each case before the first agent call, with Actual
// set to the zero value of the output type, and stops at an error. A scorer
// that wraps others passes the call on with [Check].
type Checker interface {
	Check(context.Context, Sample[any, any]) error
}

// Check calls the Check method of s, if it has one.
func Check(ctx context.Context, s Scorer, sample Sample[any, any]) error {
	if c, ok := s.(Checker); ok {
		return c.Check(ctx, sample)
	}
	return nil
}
