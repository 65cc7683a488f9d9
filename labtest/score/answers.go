package score

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
)

// answers lists the right answers of a case without allocating.
type answers struct {
	first    any
	hasFirst bool
	rest     []any
}

func answersOf(s *Sample[any, any]) answers {
	a := answers{first: s.Expected, hasFirst: !s.NoExpected, rest: s.Accepted}
	// A case that fills only Accepted must not make the empty output right.
	if len(a.rest) > 0 {
		if text, ok := asText(a.first); a.first == nil || ok && blank(text) {
			a.hasFirst = false
		}
	}
	return a
}

func (a answers) len() int {
	if a.hasFirst {
		return len(a.rest) + 1
	}
	return len(a.rest)
}

func (a answers) at(i int) any {
	switch {
	case !a.hasFirst:
		return a.rest[i]
	case i == 0:
		return a.first
	}
	return a.rest[i-1]
}

// best returns the highest grade that any of the answers earns.
func (a answers) best(grade func(expected any) (Score, error)) (top Score, err error) {
	for i := range a.len() {
		got, err := grade(a.at(i))
		if err != nil {
			return Score{}, err
		}
		if i == 0 || got.Value > top.Value {
			top = got
		}
	}
	if top.Value < 1 && a.len() > 1 {
		top.Reason = fmt.Sprintf("best of %d accepted answers: %s", a.len(), top.Reason)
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

// comparer is a scorer that sets the output's text against each answer's.
type comparer struct {
	name  string
	read  func(any) (string, bool)
	vet   func(expected string) error // may be nil
	grade func(expected, actual string) Score
	// quadratic is set if the time grows with the product of the two lengths.
	quadratic bool
	sees      view
}

// A view is the part of an output that a [comparer] grades.
type view int

const (
	answerOnly view = iota
	wholeOutput
	// reasoningIfNegated is for a search: what is only in the reasoning is no
	// answer, but under [Not] it has still been said.
	reasoningIfNegated
)

// longestQuadratic is the length of two texts that take some seconds to align.
const longestQuadratic = 512 << 10

func compareText(name string, grade func(expected, actual string) Score) *comparer {
	return &comparer{name: name, read: asText, grade: grade}
}

func (c *comparer) label() string { return c.name }

func (c *comparer) expected(v any) (string, error) {
	text, ok := c.read(v)
	switch {
	case v == nil:
		return "", errNoExpected(c.name)
	case !ok:
		return "", errNotText(c.name, "expected output", v)
	case c.vet != nil:
		return text, c.vet(text)
	}
	return text, nil
}

func (c *comparer) Check(_ context.Context, s Sample[any, any]) error {
	right := answersOf(&s)
	if right.len() == 0 {
		return errNoExpected(c.name)
	}
	for i := range right.len() {
		if _, err := c.expected(right.at(i)); err != nil {
			return err
		}
	}
	return checkOutput(c.name, s.Actual, c.read)
}

func (c *comparer) Score(ctx context.Context, s Sample[any, any]) (Score, error) {
	right := answersOf(&s)
	if right.len() == 0 {
		return Score{}, errNoExpected(c.name)
	}
	output, ok := c.read(s.Actual)
	if !ok {
		return Score{}, errNotText(c.name, "output", s.Actual)
	}
	answer, reasoned := output, false
	if c.sees == answerOnly || c.sees == reasoningIfNegated && !isNegated(ctx) {
		answer, reasoned = reasoning.Strip(output)
	}
	return right.best(func(v any) (Score, error) {
		expected, err := c.expected(v)
		if err != nil {
			return Score{}, err
		}
		actual := answer
		if reasoned && reasoning.HasTag(expected) { // the case is about the reasoning
			actual = output
		} else if reasoned && answer == "" {
			return miss("the output holds reasoning but no answer"), nil
		}
		if c.quadratic && float64(len(expected))*float64(len(actual)) > longestQuadratic*longestQuadratic {
			return Score{}, fmt.Errorf("score.%s: texts of %d and %d bytes are past the limit of 512 KiB by "+
				"512 KiB: use score.ChrF or score.ROUGE", c.name, len(expected), len(actual))
		}
		return c.grade(expected, actual), nil
	})
}

// misuse stands in for a scorer whose arguments were wrong, so that
// constructors need no error result and an eval still stops before it starts.
type misuse struct{ err error }

func misused(format string, args ...any) Scorer { return misuse{fmt.Errorf(format, args...)} }

func (m misuse) Check(context.Context, Sample[any, any]) error { return m.err }

func (m misuse) Score(context.Context, Sample[any, any]) (Score, error) { return Score{}, m.err }

// withoutReasoning returns the answer in a text.
func withoutReasoning(text string) string {
	answer, _ := reasoning.Strip(text)
	return answer
}
