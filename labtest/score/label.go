package score

import (
	"context"

	"github.com/golabtest/go-labtest/internal/call/scope"
)

// Label scores a classification as [Exact] does, and adds to the run the metrics
// precision[label], recall[label], f1[label], macro_f1, accuracy and kappa.
// Labels are text, booleans or numbers; a number with a String method goes by
// that name. An output that is no known label becomes a label of its own.
func Label() Scorer {
	c := compareText("Label", exact)
	c.read, c.parse = asScalar, notBlank("score.Label: the expected label is empty: "+
		"set Expected, or name its column with labtest.Fields")
	check := func(ctx context.Context, s sample) error {
		if err := c.check(ctx, s); err != nil {
			return err
		}
		scope.Declare(ctx, func(d *scope.Declared) { d.Labels[labelText(rightAnswers(&s)[0])] = true })
		return nil
	}
	score := func(ctx context.Context, s sample) (Score, error) {
		got, err := c.score(ctx, s)
		if err != nil {
			return Score{}, err
		}
		got.Label = &Classification{Expected: labelText(rightAnswers(&s)[0]), Actual: labelText(s.Actual)}
		if got.Value == 1 {
			got.Label.Expected = got.Label.Actual // which may be one of Accepted
		}
		return got, nil
	}
	return &scorer{name: "Label", metrics: []string{"macro_f1"}, check: check, score: score}
}

// labelText keeps a rambling output from becoming a huge metric name.
func labelText(v any) string {
	text, _ := asScalar(v)
	if text = tidy(withoutReasoning(text)); text == "" {
		return "(empty)"
	}
	return clip(text)
}
