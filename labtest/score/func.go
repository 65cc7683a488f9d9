package score

import (
	"context"
	"fmt"
	"reflect"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
)

// Func makes a scorer of a function that returns a score from 0 to 1. It is
// called for the expected output and each accepted one, and the best counts.
//
// Text with no expected output can be scored by a function that ignores it. The
// function is given "", and a score above 0 is an error if it changes when the
// function is asked again with other text. For other types use [SampleFunc].
func Func[O any](f func(expected, actual O) float64) Scorer {
	if f == nil {
		return misused("score.Func: the function is nil: pass one that returns a score from 0 to 1")
	}
	return pairFunc("Func", func(_ context.Context, _ string, expected, actual O) (Score, error) {
		got := Score{Value: f(expected, actual)}
		if got.Value < 1 {
			got.Reason = fmt.Sprintf("the scoring function gave %.3g", got.Value)
		}
		return got, nil
	})
}

func pairFunc[O any](
	name string, f func(ctx context.Context, caseName string, expected, actual O) (Score, error),
) Scorer {
	return typed(name, func(ctx context.Context, s Sample[any, O], right []any) (Score, error) {
		if len(right) == 0 {
			// Every output contains "", so a column that was not recognised would pass them all.
			got, err := f(ctx, s.Name, s.Expected, s.Actual)
			if err != nil || !s.NoExpected || !(got.Value > 0) {
				return got, err
			}
			if other, text := as[O]("(no expected output)"); text {
				if again, err := f(ctx, s.Name, other, s.Actual); err == nil && again.Value == got.Value {
					return got, nil
				}
			}
			return Score{}, fmt.Errorf("score.%s: the case has no expected output for the function to compare "+
				"with: give it one, name its column with labtest.Fields, or use score.Sample%[1]s", name)
		}
		return best(name, right, func(v any) (Score, error) {
			expected, _ := as[O](v)
			return valid(f(ctx, s.Name, expected, s.Actual))
		})
	})
}

// SampleFunc makes a scorer of a function that sees the whole sample, and can
// give a reason or an error. It is called once for each output, so it is up to
// the function to honour Accepted and NoExpected.
func SampleFunc[I, O any](f func(context.Context, Sample[I, O]) (Score, error)) Scorer {
	if f == nil {
		return misused("score.SampleFunc: the function is nil: pass one that returns a Score")
	}
	s := typed("SampleFunc", func(ctx context.Context, s Sample[I, O], _ []any) (Score, error) { return f(ctx, s) })
	return &scorer{name: s.name, score: s.score, check: func(ctx context.Context, x sample) error {
		scope.Declare(ctx, func(d *scope.Declared) { d.Open = true }) // f may give any metric
		return s.check(ctx, x)
	}}
}

// typed makes a scorer of a function that is written for one input type and one output type.
func typed[I, O any](name string, f func(ctx context.Context, s Sample[I, O], right []any) (Score, error)) *scorer {
	check := func(_ context.Context, s sample) error {
		_, err := convert[I, O](name, &s)
		return err
	}
	return &scorer{name: name, check: check, score: func(ctx context.Context, s sample) (Score, error) {
		converted, err := convert[I, O](name, &s)
		if err != nil {
			return Score{}, err
		}
		if s.Actual == nil && reflect.TypeFor[O]().Kind() != reflect.Interface {
			return Score{}, errType[O](name, "output", nil)
		}
		return valid(f(ctx, converted, rightAnswers(&s)))
	}}
}

func convert[I, O any](scorer string, s *sample) (Sample[I, O], error) {
	to := Sample[I, O]{NoExpected: s.NoExpected, Name: s.Name, Tags: s.Tags, Metadata: s.Metadata, Trace: s.Trace}
	var ok bool
	if to.Input, ok = as[I](s.Input); !ok {
		return to, errType[I](scorer, "input", s.Input)
	}
	if to.Actual, ok = as[O](s.Actual); !ok {
		return to, errType[O](scorer, "output", s.Actual)
	}
	if to.Expected, ok = as[O](s.Expected); !ok {
		return to, errType[O](scorer, "expected output", s.Expected)
	}
	for _, v := range s.Accepted {
		accepted, ok := as[O](v)
		if !ok {
			return to, errType[O](scorer, "accepted output", v)
		}
		to.Accepted = append(to.Accepted, accepted)
	}
	return to, nil
}

func errType[T any](scorer, what string, v any) error {
	return fmt.Errorf("score.%s: the function takes the %s as %v, but it is %s: "+
		"give the function the types of the agent and its dataset", scorer, what, reflect.TypeFor[T](), typeOf(v))
}

// as asserts that v is a T. It takes nil as the zero value, and one string type
// as another.
func as[T any](v any) (T, bool) {
	if t, ok := v.(T); ok || v == nil {
		return t, true
	}
	var t T
	from, to := reflect.ValueOf(v), reflect.ValueOf(&t).Elem()
	if from.Kind() != reflect.String || to.Kind() != reflect.String {
		return t, false
	}
	to.SetString(from.String())
	return t, true
}

// valid turns a value that is no score into an error, before arithmetic or a
// comparison can hide it.
func valid(s Score, err error) (Score, error) {
	if s.NotApplicable {
		s.Value = 0
	}
	if err == nil {
		err = record.CheckScore(s.Value)
	}
	if err != nil {
		return Score{}, err
	}
	return s, nil
}
