package score

import (
	"context"
	"errors"
	"reflect"
)

// Field scores, with s, one part of a typed output. It applies get to the output,
// to the expected output and to each accepted one.
func Field[O, F any](get func(O) F, s Scorer) Scorer {
	if get == nil {
		return misused("score.Field: the function is nil: pass one that returns a part of the output")
	}
	// The check does not call get on the output, which is a zero value and may be nil.
	check := func(ctx context.Context, x sample) error {
		part, _, err := narrow(x, get)
		if err != nil {
			return err
		}
		return Check(ctx, s, part)
	}
	score := func(ctx context.Context, x sample) (Score, error) {
		part, output, err := narrow(x, get)
		if err != nil {
			return Score{}, err
		}
		if isNil(x.Actual) {
			return Score{}, errors.New("score.Field: the output is nil, so it has no part to score")
		}
		part.Actual = get(output)
		return valid(s.Score(ctx, part))
	}
	return wrap("Field", scorer{check: check, score: score}, s)
}

// narrow returns the sample with the parts of its right answers, and no output yet.
func narrow[O, F any](s sample, get func(O) F) (part sample, output O, err error) {
	whole, err := convert[any, O]("Field", &s)
	if err != nil {
		return s, output, err
	}
	var zero F
	s.NoExpected = s.NoExpected || isNil(s.Expected)
	s.Expected, s.Accepted, s.Actual = zero, nil, zero
	if !s.NoExpected {
		s.Expected = get(whole.Expected)
	}
	for _, accepted := range whole.Accepted {
		if !isNil(accepted) {
			s.Accepted = append(s.Accepted, get(accepted))
		}
	}
	return s, whole.Actual, nil
}

func isNil(v any) bool {
	r := reflect.ValueOf(v)
	return v == nil || r.Kind() == reflect.Pointer && r.IsNil()
}
