package score

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
)

// rightAnswers lists the expected output, if there is one, and the accepted ones.
func rightAnswers(s *sample) []any {
	if lacksExpected(s) {
		return s.Accepted
	}
	return append([]any{s.Expected}, s.Accepted...)
}

func lacksExpected(s *sample) bool {
	// A case that fills only Accepted must not make the empty output right.
	text, isText := asText(s.Expected)
	return s.NoExpected || len(s.Accepted) > 0 && (s.Expected == nil || isText && blank(text))
}

// best returns the highest grade that any of the right answers earns.
func best(scorer string, right []any, grade func(expected any) (Score, error)) (top Score, err error) {
	if len(right) == 0 {
		return Score{}, errNoExpected(scorer)
	}
	for i, expected := range right {
		got, err := grade(expected)
		if err != nil {
			return Score{}, err
		}
		if i == 0 || got.Value > top.Value {
			top = got
		}
	}
	if top.Value < 1 && len(right) > 1 {
		top.Reason = fmt.Sprintf("best of %d accepted answers: %s", len(right), top.Reason)
	}
	return top, nil
}

func errNoExpected(scorer string) error {
	return fmt.Errorf("score.%s needs an expected output and the case has none: "+
		"set Expected, name its column with labtest.Fields, or use a scorer that needs none, "+
		"such as score.Regexp", scorer)
}

func errNotText(scorer, what string, v any) error {
	return fmt.Errorf("score.%s reads text, but the %s is %s: "+
		"use score.Equal, score.JSONEqual or score.Func for other types", scorer, what, typeOf(v))
}

func typeOf(v any) string {
	if v == nil {
		return "nil"
	}
	return fmt.Sprintf("of type %T", v)
}

// asText reads strings and byte slices, under any type name.
func asText(v any) (string, bool) {
	if s, ok := v.(string); ok {
		return s, true
	}
	switch r := reflect.ValueOf(v); {
	case r.Kind() == reflect.String:
		return r.String(), true
	case r.Kind() == reflect.Slice && r.Type().Elem().Kind() == reflect.Uint8:
		return string(r.Bytes()), true
	}
	return "", false
}

// asScalar is asText that also spells out numbers and booleans.
func asScalar(v any) (string, bool) {
	if r := reflect.ValueOf(v); r.CanInt() || r.CanUint() || r.CanFloat() || r.Kind() == reflect.Bool {
		return fmt.Sprint(v), true
	}
	return asText(v)
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// checkOutput refuses an output type that read cannot handle. A nil interface
// is let through, since its type is known only once the agent has answered.
func checkOutput(scorer string, actual any, read func(any) (string, bool)) error {
	if _, ok := read(actual); !ok && actual != nil {
		return errNotText(scorer, "output", actual)
	}
	return nil
}

// withoutReasoning returns the answer in a text.
func withoutReasoning(text string) string {
	answer, _ := reasoning.Strip(text)
	return answer
}
