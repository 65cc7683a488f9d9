// Package expect is the logic of labassert and labcmp. Each function returns nil
// if its expectation is met, and otherwise an error that is ready to print.
package expect

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// Result is a [scenario.RunResult] or a *labtest.Report. Each judges its own
// metrics, since only a Report knows what its errored cases might have been.
type Result interface {
	Result() scenario.RunResult
	Gate(rule string) (scenario.Verdict, string)
	PassIf(ok func(scenario.Metrics) bool, onFail string) (scenario.Verdict, string)
}

var errNoResult = errors.New("the result is nil: check the error that came with it")

func isNil(r Result) bool {
	v := reflect.ValueOf(r)
	return r == nil || v.Kind() == reflect.Pointer && v.IsNil()
}

// Verdict expects r to have the verdict want.
func Verdict(r Result, want scenario.Verdict) error {
	if isNil(r) {
		return errNoResult
	}
	if want.And(scenario.Pass) != want {
		return fmt.Errorf("%q is no verdict: use scenario.Pass, scenario.Fail or scenario.Inconclusive", want)
	}
	result := r.Result()
	if got := result.Verdict.And(scenario.Pass); got != want {
		return explained(fmt.Sprintf("the verdict is %s, want %s", got, want), result.VerdictNote)
	}
	return nil
}

// Gate expects the metrics of r to meet a rule.
func Gate(r Result, rule string) error {
	if isNil(r) {
		return errNoResult
	}
	return decided(r.Gate(rule))
}

// PassIf expects ok to hold of the metrics of r.
func PassIf(r Result, ok func(scenario.Metrics) bool) error {
	if isNil(r) {
		return errNoResult
	}
	return decided(r.PassIf(ok, "the function returned false"))
}

func decided(verdict scenario.Verdict, note string) error {
	if verdict == scenario.Pass {
		return nil
	}
	return explained(strings.ToUpper(string(verdict)), note)
}

// Scores expects a scorer to give a sample at least the score atLeast.
func Scores[I, O any](ctx context.Context, s score.Scorer, atLeast float64, typed score.Sample[I, O]) error {
	switch {
	case s == nil:
		return errors.New("the scorer is nil: pass one, such as score.Exact()")
	case !(atLeast > 0 && atLeast <= 1):
		return fmt.Errorf("the least score is %v: give one above 0 and at most 1", atLeast)
	}
	sample := score.Sample[any, any]{
		Input: typed.Input, Expected: typed.Expected, Actual: typed.Actual, NoExpected: typed.NoExpected,
		Name: typed.Name, Tags: typed.Tags, Metadata: typed.Metadata, Trace: typed.Trace,
	}
	for _, accepted := range typed.Accepted {
		sample.Accepted = append(sample.Accepted, accepted)
	}
	unanswered := sample
	unanswered.Actual = *new(O)
	var got score.Score
	err := score.Check(ctx, s, unanswered)
	if err == nil {
		got, err = s.Score(ctx, sample)
	}
	masked := func(text string) string {
		return secret.NewMasker().MaskQuoting(text,
			record.Text(typed.Input), record.Text(typed.Expected),
			record.Text(typed.Actual), record.Text(typed.Metadata), record.Text(typed.Trace))
	}
	show := func(v any) string { return safetext.Line(safetext.Clip(masked(fmt.Sprintf("%+v", v)), 400)) }
	switch outOfRange := record.CheckScore(got.Value); {
	case err != nil:
		return explained("the output could not be scored", masked(err.Error()))
	case got.NotApplicable:
		return explained("the output was not scored, since the scorer does not apply to it", masked(got.Reason))
	case outOfRange != nil:
		return outOfRange
	case got.Value >= atLeast:
		return nil
	}
	detail := masked(got.Reason)
	if !typed.NoExpected {
		detail += "\nexpected: " + show(typed.Expected)
	}
	return explained(fmt.Sprintf("score %v, want at least %v", got.Value, atLeast),
		detail+"\nactual:   "+show(typed.Actual))
}

// explained is where text from an agent is made safe for the test's log.
func explained(what, why string) error {
	if why == "" {
		return errors.New(what)
	}
	return errors.New(what + ": " + safetext.Block(secret.NewMasker().Mask(why)))
}
