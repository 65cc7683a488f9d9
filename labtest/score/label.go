package score

import (
	"context"
	"errors"

	"github.com/golabtest/go-labtest/internal/call/scope"
)

// Label scores a classification as [Exact] does, and adds to the run the metrics
// precision[label], recall[label], f1[label], macro_f1, accuracy and kappa.
// Labels are text, booleans or numbers; a number with a String method goes by
// that name. An output that is no known label becomes a label of its own.
func Label() Scorer {
	return &classifier{comparer{name: "Label", read: asScalar, grade: exact, vet: func(expected string) error {
		if blank(expected) {
			return errors.New("score.Label: the expected label is empty: " +
				"set Expected, or name its column with labtest.Fields")
		}
		return nil
	}}}
}

type classifier struct{ comparer }

func (*classifier) Metrics() []string { return []string{"macro_f1"} }

func (c *classifier) Check(ctx context.Context, s Sample[any, any]) error {
	if err := c.comparer.Check(ctx, s); err != nil {
		return err
	}
	expected := labelText(answersOf(&s).at(0))
	scope.Declare(ctx, func(d *scope.Declared) { d.Labels[expected] = true })
	return nil
}

func (c *classifier) Score(ctx context.Context, s Sample[any, any]) (Score, error) {
	got, err := c.comparer.Score(ctx, s)
	if err != nil {
		return Score{}, err
	}
	expected, actual := labelText(answersOf(&s).at(0)), labelText(s.Actual)
	if got.Value == 1 {
		expected = actual // which may be one of Accepted
	}
	got.Label = &Classification{Expected: expected, Actual: actual}
	return got, nil
}

// labelText keeps a rambling output from becoming a huge metric name.
func labelText(v any) string {
	text, _ := asScalar(v)
	if text = tidy(withoutReasoning(text)); text == "" {
		return "(empty)"
	}
	return clip(text)
}
