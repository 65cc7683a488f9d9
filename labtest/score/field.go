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
	return &field[O, F]{wrap("Field", s), get}
}

type field[O, F any] struct {
	wrapper
	get func(O) F
}

// Check does not call get on the output, which is a zero value and may be nil.
func (f *field[O, F]) Check(ctx context.Context, s Sample[any, any]) error {
	part, _, err := f.narrow(s)
	if err != nil {
		return err
	}
	return Check(ctx, f.inner, part)
}

func (f *field[O, F]) Score(ctx context.Context, s Sample[any, any]) (Score, error) {
	part, output, err := f.narrow(s)
	if err != nil {
		return Score{}, err
	}
	if isNil(s.Actual) {
		return Score{}, errors.New("score.Field: the output is nil, so it has no part to score")
	}
	part.Actual = f.get(output)
	return valid(f.inner.Score(ctx, part))
}

// narrow returns the sample with the parts of its right answers, and no output yet.
func (f *field[O, F]) narrow(s Sample[any, any]) (part Sample[any, any], output O, err error) {
	whole, err := (&typed[any, O]{name: "Field"}).convert(&s)
	if err != nil {
		return s, output, err
	}
	var zero F
	s.NoExpected = s.NoExpected || isNil(s.Expected)
	s.Expected, s.Accepted, s.Actual = zero, nil, zero
	if !s.NoExpected {
		s.Expected = f.get(whole.Expected)
	}
	for _, accepted := range whole.Accepted {
		if !isNil(accepted) {
			s.Accepted = append(s.Accepted, f.get(accepted))
		}
	}
	return s, whole.Actual, nil
}

func isNil(v any) bool {
	r := reflect.ValueOf(v)
	return v == nil || r.Kind() == reflect.Pointer && r.IsNil()
}
