package score

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// All gives the lowest of the scores, so it passes only if every scorer does.
//
// In this and every other combination, a scorer that does not apply to a case
// (see [When]) is left out. If none applies, neither does the combination.
func All(s ...Scorer) Scorer {
	return combine("All", s, func(graded []opinion) Score {
		return Score{Value: slices.MinFunc(graded, byValue).Value, Reason: shortfalls(graded...)}
	})
}

// Any gives the highest of the scores. Every scorer runs, and an error in one
// is an error even if another passes.
func Any(s ...Scorer) Scorer {
	return combine("Any", s, func(graded []opinion) Score {
		if top := slices.MaxFunc(graded, byValue).Value; top < 1 {
			return Score{Value: top, Reason: "no alternative passed: " + shortfalls(graded...)}
		}
		return hit
	})
}

// Not gives 1 minus the score. An error stays an error.
func Not(s Scorer) Scorer {
	return combine("Not", []Scorer{s}, func(graded []opinion) Score {
		got := graded[0]
		if got.Value == 0 {
			return hit
		}
		reason := nameOf(s) + " passed, and must not"
		if got.Value < 1 {
			reason = fmt.Sprintf("%s scored %.3g, and must score 0", nameOf(s), got.Value)
		}
		if got.Reason != "" {
			reason += ": " + got.Reason
		}
		return Score{Value: 1 - got.Value, Reason: reason}
	})
}

// negatedKey marks the context of the scorers within an odd number of [Not]s.
type negatedKey struct{}

func isNegated(ctx context.Context) bool { return ctx.Value(negatedKey{}) == true }

// Weighted is a scorer and its share of a [Mean]. Make one with [Weight].
type Weighted struct {
	weight float64
	scorer Scorer
}

// Weight gives a scorer a weight above 0, for [Mean].
func Weight(weight float64, s Scorer) Weighted { return Weighted{weight, s} }

// Mean gives the weighted mean of the scores. The weights need not add up to 1.
func Mean(parts ...Weighted) Scorer {
	parts = slices.Clone(parts)
	inner, total := make([]Scorer, len(parts)), 0.0
	for i, p := range parts {
		inner[i] = p.scorer
		if total += p.weight; !(p.weight > 0) || math.IsInf(total, 0) {
			return misused("score.Mean: weight %d is %v: give a finite weight above 0", i+1, p.weight)
		}
	}
	return combine("Mean", inner, func(graded []opinion) Score {
		var sum, weights float64
		for _, got := range graded {
			sum += parts[got.index].weight * got.Value
			weights += parts[got.index].weight
		}
		return Score{Value: min(sum/weights, 1), Reason: shortfalls(graded...)}
	})
}

var partName = pattern.Lazy(`^[\pL\pM\pN_.@/:+-]+$`)

// Named scores as s does, and adds its mean to the run as the metric
// score.<name>, which gates can read. A name is made of letters, digits and
// _ . @ / : + -, and may be used once in a scorer.
func Named(name string, s Scorer) Scorer {
	if !partName().MatchString(name) {
		return misused(`score.Named: a gate could not read the name %q: use letters, digits and _ . @ / : `+
			`+ -, as in "tool_use"`, name)
	}
	check := func(ctx context.Context, x sample) error {
		scope.Declare(ctx, func(d *scope.Declared) { d.Parts[name] = true })
		return Check(ctx, s, x)
	}
	score := func(ctx context.Context, x sample) (Score, error) {
		got, err := valid(s.Score(ctx, x))
		switch {
		case err != nil:
			return Score{}, fmt.Errorf("%s: %w", name, err)
		case got.NotApplicable:
			return got.With(Score{Skipped: []string{name}}), nil
		case got.Reason != "":
			got.Reason = name + ": " + got.Reason
		}
		return got.With(Score{Parts: map[string]float64{name: got.Value}}), nil
	}
	return wrap("Named", scorer{name: name, metrics: []string{"score." + name}, check: check, score: score}, s)
}

// An opinion is the score of one scorer in a combination.
type opinion struct {
	Score
	scorer Scorer
	index  int
}

func combine(name string, inner []Scorer, merge func([]opinion) Score) Scorer {
	inner = slices.Clone(inner)
	check := func(ctx context.Context, x sample) error {
		for _, s := range inner {
			if err := Check(ctx, s, x); err != nil {
				return err
			}
		}
		return nil
	}
	// It never stops early, so that every named part is there for every case.
	score := func(ctx context.Context, x sample) (Score, error) {
		if name == "Not" {
			ctx = context.WithValue(ctx, negatedKey{}, !isNegated(ctx))
		}
		scores, graded := make([]Score, len(inner)), make([]opinion, 0, len(inner))
		var failed error
		for i, s := range inner {
			var err error
			if scores[i], err = valid(s.Score(ctx, x)); err != nil {
				failed = errors.Join(failed, err)
			} else if !scores[i].NotApplicable {
				graded = append(graded, opinion{scores[i], s, i})
			}
		}
		if failed != nil {
			return Score{}, failed
		}
		if len(graded) == 0 {
			return Score{NotApplicable: true, Reason: scores[0].Reason}.With(scores...), nil
		}
		got := merge(graded).With(scores...)
		if got.Value == 1 {
			got.Turn, got.Step = 0, 0 // a failed alternative is not to blame for a pass
		}
		return got, nil
	}
	var names []string
	for _, s := range inner {
		names = append(names, nameOf(s))
	}
	return wrap(name, scorer{name: name + "(" + strings.Join(names, ", ") + ")", check: check, score: score}, inner...)
}

func byValue(a, b opinion) int { return cmp.Compare(a.Value, b.Value) }

func shortfalls(graded ...opinion) string {
	var reasons []string
	for _, got := range graded {
		if got.Value < 1 {
			reasons = append(reasons, cmp.Or(got.Reason, fmt.Sprintf("%s scored %.3g", nameOf(got.scorer), got.Value)))
		}
	}
	return strings.Join(reasons, "; ")
}
