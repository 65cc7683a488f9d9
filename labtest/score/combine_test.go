package score_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/score"
)

// outside is a scorer from another package, which nothing has vetted.
type outside struct {
	value float64
	err   error
}

func (o outside) Score(context.Context, sample) (score.Score, error) {
	return score.Score{Value: o.value}, o.err
}

func constant(value float64) score.Scorer { return outside{value: value} }

func TestCombinators(t *testing.T) {
	x := pair("Paris", "It is Paris")
	for name, c := range map[string]struct {
		scorer score.Scorer
		want   float64
		reason string
	}{
		"All fails": {
			score.All(score.Contains(), score.Exact(), constant(0.5)), 0,
			`expected "Paris", got "It is Paris"; the scorer scored 0.5`,
		},
		"Any fails": {
			score.Any(constant(0.25), constant(0.5)), 0.5,
			"no alternative passed: the scorer scored 0.25; the scorer scored 0.5",
		},
		"Any passes":        {score.Any(score.Exact(), score.Not(score.Exact())), 1, ""},
		"Not of a pass":     {score.Not(score.Regexp("Paris")), 0, "Regexp(`Paris`) passed, and must not"},
		"Not of a fraction": {score.Not(constant(0.25)), 0.75, "the scorer scored 0.25, and must score 0"},
		"Mean with weights": {
			score.Mean(score.Weight(3, score.Contains()), score.Weight(1, score.Named("tone", constant(0)))), 0.75,
			"tone scored 0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := grade(t, c.scorer, x)
			assert.Equal(t, c.want, got.Value)
			assert.Equal(t, c.reason, got.Reason)
		})
	}
	thirds := score.Mean(score.Weight(0.1, constant(1)), score.Weight(0.2, constant(1)), score.Weight(0.3, constant(1)))
	assert.Equal(t, score.Score{Value: 1}, grade(t, thirds, x), "rounding must not fail a perfect output")
}

func TestAcceptedAnswersComeBeforeCombinators(t *testing.T) {
	x := sample{Expected: "damn", Accepted: []any{"heck"}, Actual: "oh heck"}
	assert.Zero(t, grade(t, score.Not(score.Contains()), x).Value)
}

var combinators = map[string]func(score.Scorer) score.Scorer{
	"Not":        score.Not,
	"IgnoreCase": score.IgnoreCase,
	"All":        func(s score.Scorer) score.Scorer { return score.All(constant(0), s) },
	"Any":        func(s score.Scorer) score.Scorer { return score.Any(constant(1), s) },
	"Mean": func(s score.Scorer) score.Scorer {
		return score.Mean(score.Weight(99, constant(0)), score.Weight(1, s))
	},
	"Named": func(s score.Scorer) score.Scorer { return score.Named("outer", s) },
	"After": func(s score.Scorer) score.Scorer { return score.After(":", s) },
}

func TestNoCombinatorTurnsAnErrorIntoAScore(t *testing.T) {
	down := errors.New("the judge is down")
	for name, wrap := range combinators {
		t.Run(name, func(t *testing.T) {
			_, err := wrap(outside{1, down}).Score(t.Context(), pair("", ""))
			assert.ErrorIs(t, err, down)
			for _, bad := range []float64{math.NaN(), math.Inf(1), 7, -0.1} {
				_, err := wrap(constant(bad)).Score(t.Context(), pair("", ""))
				assert.ErrorContains(t, err, "must be from 0 to 1")
			}
			refused(t, wrap(nil), pair("", ""), "nil scorer")
			refused(t, wrap(score.Contains()), pair("", ""), "the expected text is empty")
		})
	}
}

func TestNamedPartsAreAlwaysPresentAndDistinct(t *testing.T) {
	for name, wrap := range combinators {
		t.Run(name, func(t *testing.T) {
			s := wrap(score.Named("recall@5", constant(0.5)))
			checking, declared := scope.WithDeclared(t.Context())
			require.NoError(t, score.Check(checking, s, pair("", "")))
			assert.Contains(t, declared.Parts, "recall@5")
			got, err := s.Score(t.Context(), pair("", ""))
			require.NoError(t, err)
			assert.Equal(t, 0.5, got.Parts["recall@5"])

			refused(t, score.All(s, score.Named("recall@5", constant(1))), pair("", ""),
				"two scorers give the metric score.recall@5")
			refused(t, score.Named("recall@5", s), pair("", ""), "two scorers give")
		})
	}
}

func TestMisuseOfCombinators(t *testing.T) {
	x := pair("", "")
	refused(t, score.All(), x, "has no scorers")
	refused(t, score.Any(), x, "has no scorers")
	refused(t, score.Mean(), x, "has no scorers")
	for _, weight := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		refused(t, score.Mean(score.Weight(weight, constant(1))), x, "finite weight above 0")
	}
	for _, name := range []string{"", "two words", "a>b", "a[b]"} {
		refused(t, score.Named(name, constant(1)), x, "a gate could not read the name")
	}
}
