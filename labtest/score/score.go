package score

import (
	"context"
	"reflect"
	"strings"

	"github.com/golabtest/go-labtest/internal/call/scope"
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

	// Parts holds named scores from 0 to 1. The mean of each becomes the metric
	// score.<name>. A case that lacks a part counts there as an error does.
	Parts map[string]float64
	// Label is set by a classifier, and gives the metrics accuracy, kappa and f1.
	Label *Classification
	// Turn is the first turn of a conversation that went wrong, and Step the
	// first of Trace.Steps. They count from 1, and are 0 if none is to blame.
	Turn, Step int
	// Readable is set by a scorer that looks for an answer in the output, and
	// says whether it found one. It gives the metric unreadable.
	Readable *bool
	// Expected is what the output was compared with, if that is not the case's
	// own expected output. Reports show it in that one's place.
	Expected any

	// NotApplicable says that the scorer has nothing to grade in this case, so
	// Value means nothing. A case to which nothing applies is an error.
	NotApplicable bool
	// Skipped names the parts that do not apply. The case leaves their means.
	Skipped []string
}

// Classification is the label that a case should have had, and the one it got.
type Classification struct{ Expected, Actual string }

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
	scope.Declare(ctx, func(d *scope.Declared) { d.Open = d.Open || !builtIn(s) })
	if c, ok := s.(Checker); ok {
		return c.Check(ctx, sample)
	}
	return nil
}

// builtIn reports whether a scorer is one of this module's, each of which
// declares the metrics that it gives.
func builtIn(s Scorer) bool {
	t := reflect.TypeOf(s)
	if t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t != nil && strings.HasPrefix(t.PkgPath(), modulePath) && !strings.HasSuffix(t.PkgPath(), "_test")
}

var modulePath = strings.TrimSuffix(reflect.TypeFor[Score]().PkgPath(), "labtest/score")
