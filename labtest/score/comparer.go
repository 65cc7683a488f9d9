package score

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
)

// A comparer sets the output's text against each right answer, read as an E.
type comparer[E any] struct {
	name  string
	read  func(any) (string, bool)
	parse func(expected string) (E, error)
	grade func(expected E, actual string) Score
	sees  view
	// quadratic is set if the time grows with the product of the two lengths.
	quadratic bool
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

// compareText returns a comparer that takes any text as a right answer.
func compareText(name string, grade func(expected, actual string) Score) *comparer[string] {
	verbatim := func(text string) (string, error) { return text, nil }
	return &comparer[string]{name: name, read: asText, parse: verbatim, grade: grade}
}

// notBlank is a parser for a comparer that has no use for an empty answer.
func notBlank(refusal string) func(string) (string, error) {
	return func(text string) (string, error) {
		if blank(text) {
			return "", errors.New(refusal)
		}
		return text, nil
	}
}

func (c *comparer[E]) scorer() *scorer { return &scorer{name: c.name, check: c.check, score: c.score} }

func (c *comparer[E]) best(s *sample, grade func(text string, expected E) (Score, error)) (Score, error) {
	return best(c.name, rightAnswers(s), func(v any) (Score, error) {
		text, ok := c.read(v)
		if v == nil {
			return Score{}, errNoExpected(c.name)
		} else if !ok {
			return Score{}, errNotText(c.name, "expected output", v)
		}
		expected, err := c.parse(text)
		if err != nil {
			return Score{}, err
		}
		return grade(text, expected)
	})
}

func (c *comparer[E]) check(_ context.Context, s sample) error {
	_, err := c.best(&s, func(string, E) (Score, error) { return hit, nil })
	return cmp.Or(err, checkOutput(c.name, s.Actual, c.read))
}

func (c *comparer[E]) score(ctx context.Context, s sample) (Score, error) {
	output, ok := c.read(s.Actual)
	if !ok {
		return Score{}, errNotText(c.name, "output", s.Actual)
	}
	answer, reasoned := output, false
	if c.sees == answerOnly || c.sees == reasoningIfNegated && !isNegated(ctx) {
		answer, reasoned = reasoning.Strip(output)
	}
	return c.best(&s, func(text string, expected E) (Score, error) {
		actual := answer
		if reasoned && reasoning.HasTag(text) { // the case is about the reasoning
			actual = output
		} else if reasoned && answer == "" {
			return miss("the output holds reasoning but no answer"), nil
		}
		if c.quadratic && float64(len(text))*float64(len(actual)) > longestQuadratic*longestQuadratic {
			return Score{}, fmt.Errorf("score.%s: texts of %d and %d bytes are past the limit of 512 KiB by "+
				"512 KiB: use score.ChrF or score.ROUGE", c.name, len(text), len(actual))
		}
		return c.grade(expected, actual), nil
	})
}

// reader makes a scorer of a comparer that first has to find an answer in the
// output. Its grades give the metric unreadable.
func reader[E any](c comparer[E]) Scorer {
	c.sees = wholeOutput // an output with nothing but reasoning is unreadable too
	check := func(ctx context.Context, s sample) error {
		scope.Declare(ctx, func(d *scope.Declared) { d.Readable = true })
		return c.check(ctx, s)
	}
	return &scorer{name: c.name, check: check, score: func(ctx context.Context, s sample) (Score, error) {
		got, err := c.score(ctx, s)
		got.Readable = cmp.Or(got.Readable, new(true))
		return got, err
	}}
}

func unreadable(what string) Score {
	return Score{Reason: "no " + what + " could be read from the output", Readable: new(false)}
}
