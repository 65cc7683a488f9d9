package labtest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Graded is an output for a scorer to grade, with all that the scorer may see.
type Graded[I, O any] struct {
	Input     I        `json:"input"`
	Output    O        `json:"output"`
	Reference O        `json:"reference,omitzero"`  // the expected output, if there is one
	Documents []string `json:"documents,omitempty"` // the text of what the agent retrieved
}

// Labelled is a dataset for [Calibrate]. Each case's Expected is the verdict
// that its output deserves: "pass" or "fail", or else true, yes or 1 and their
// opposites.
type Labelled[I, O any] = Dataset[Graded[I, O], string]

// Calibrate measures a scorer, usually a judge, against outputs whose right
// verdict is known. It is an [Eval] in which the scorer is the agent: it passes
// an output by giving it a score of 1, or of the [PassThreshold].
//
// Gates can read accuracy, kappa (Cohen's), and precision, recall and f1 of
// [pass] and [fail]. With no gate, the scorer must agree with every label. The
// cases that did not pass and have no Err are the disagreements.
func Calibrate[I, O any](tb testing.TB, scorer score.Scorer, dataset Labelled[I, O], opts ...Option) *Report {
	tb.Helper()
	cfg, _ := newConfig(record.Eval, opts) // Eval reports any fault
	c := &calibration[I, O]{scorer: scorer, dataset: dataset, threshold: cfg.Threshold}
	hasOutput := func(c Case[Graded[I, O], string]) bool { return !absent(c.Input.Output) }
	if scorer == nil {
		c.misuse = errors.New("the scorer to calibrate is nil")
	} else if !slices.ContainsFunc(dataset, hasOutput) {
		c.misuse = errors.New(`no case has an output to grade: set Output, or call its column "output"`)
	}
	cases := make(Dataset[numbered[I, O], string], len(dataset))
	for i, from := range dataset {
		cases[i] = withInput(from, numbered[I, O]{from.Input, i})
		if label, ok := labelSpellings[strings.ToLower(strings.TrimSpace(from.Expected))]; ok {
			cases[i].Expected = label
		}
	}
	report := Eval(tb, c.judge, cases, c, append([]Option{Name("judge")}, opts...)...)
	for i, result := range report.Cases {
		if input, ok := result.Input.(numbered[I, O]); ok {
			report.Cases[i].Input = input.Graded
		}
	}
	return report
}

func withInput[A, B any](c Case[A, string], input B) Case[B, string] {
	return Case[B, string]{Name: c.Name, Input: input, Expected: c.Expected, Tags: c.Tags, Metadata: c.Metadata,
		origin: c.origin}
}

const passLabel, failLabel = "pass", "fail"

var labelSpellings = map[string]string{
	"pass": passLabel, "true": passLabel, "yes": passLabel, "1": passLabel, "1.0": passLabel,
	"fail": failLabel, "false": failLabel, "no": failLabel, "0": failLabel, "0.0": failLabel,
}

// numbered lets the agent of a calibration find the rest of its case.
type numbered[I, O any] struct {
	Graded[I, O]
	index int
}

// calibration is both halves of the eval: judge is its agent, and Score holds
// the verdict against the label.
type calibration[I, O any] struct {
	scorer    score.Scorer
	dataset   Labelled[I, O]
	threshold float64
	misuse    error
}

// sample is what the scorer would see in an eval. It does not hold the label.
func (c *calibration[I, O]) sample(in numbered[I, O]) score.Sample[any, any] {
	from := &c.dataset[in.index]
	s := score.Sample[any, any]{
		Input: in.Input, Actual: in.Output, Expected: in.Reference, NoExpected: absent(in.Reference),
		Name: from.Name, Tags: from.Tags, Metadata: from.Metadata,
	}
	s.Trace.Documents = convert(in.Documents, func(text string) trace.Document { return trace.Document{Text: text} })
	return s
}

// absent reports whether v was left out. A 0 or a false may well be meant.
func absent[T any](v T) bool {
	r := reflect.ValueOf(&v).Elem()
	return r.IsZero() && !r.CanInt() && !r.CanUint() && !r.CanFloat() && r.Kind() != reflect.Bool
}

// judge answers with the verdict, followed by the score and the reason.
func (c *calibration[I, O]) judge(ctx context.Context, in numbered[I, O]) (string, error) {
	got, err := c.scorer.Score(ctx, c.sample(in))
	if err == nil {
		err = record.CheckScore(got.Value)
	}
	if err != nil {
		return "", err
	}
	verdict := failLabel
	if engine.Reaches(got.Value, c.threshold) {
		verdict = passLabel
	}
	return strings.TrimSuffix(fmt.Sprintf("%s (score %.3g): %s", verdict, got.Value, got.Reason), ": "), nil
}

// Check implements [score.Checker].
func (c *calibration[I, O]) Check(ctx context.Context, s score.Sample[any, any]) error {
	label := s.Expected.(string)
	switch {
	case c.misuse != nil:
		return c.misuse
	case label != passLabel && label != failLabel:
		return fmt.Errorf("the label is %q: write pass or fail", label)
	}
	scope.Declare(ctx, func(d *scope.Declared) { d.Labels[label] = true })
	ctx, _ = scope.WithDeclared(ctx) // the scorer's own metrics are not this run's
	return score.Check(ctx, c.scorer, c.sample(s.Input.(numbered[I, O])))
}

// Score implements [score.Scorer].
func (c *calibration[I, O]) Score(_ context.Context, s score.Sample[any, any]) (score.Score, error) {
	label := s.Expected.(string)
	verdict, _, _ := strings.Cut(s.Actual.(string), " ")
	got := score.Score{Value: 1, Label: &score.Classification{Expected: label, Actual: verdict}}
	if verdict != label {
		got.Value, got.Reason = 0, fmt.Sprintf("the judge says %s, and the label %s", verdict, label)
	}
	return got, nil
}
