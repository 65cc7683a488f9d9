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
		reason := labelOf(s) + " passed, and must not"
		if got.Value < 1 {
			reason = fmt.Sprintf("%s scored %.3g, and must score 0", labelOf(s), got.Value)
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
	return &named{wrap("Named", s, "score."+name), name}
}

type named struct {
	wrapper
	name string
}

func (n *named) label() string { return n.name }

func (n *named) Check(ctx context.Context, s Sample[any, any]) error {
	scope.Declare(ctx, func(d *scope.Declared) { d.Parts[n.name] = true })
	return Check(ctx, n.inner, s)
}

func (n *named) Score(ctx context.Context, s Sample[any, any]) (Score, error) {
	got, err := valid(n.inner.Score(ctx, s))
	if err != nil {
		return Score{}, fmt.Errorf("%s: %w", n.name, err)
	}
	if got.NotApplicable {
		return got.With(Score{Skipped: []string{n.name}}), nil
	}
	got = got.With(Score{Parts: map[string]float64{n.name: got.Value}})
	if got.Reason != "" {
		got.Reason = n.name + ": " + got.Reason
	}
	return got, nil
}

// A producer is a scorer that adds metrics to the run. The method is exported so
// that judge.Majority can have it.
type producer interface{ Metrics() []string }

// metricsOf vets the scorers that a combinator was given, and lists the metrics
// that they add.
func metricsOf(combinator string, inner []Scorer, own ...string) ([]string, error) {
	if len(inner) == 0 {
		return nil, fmt.Errorf("score.%s has no scorers: give it at least one", combinator)
	}
	for _, s := range inner {
		if s == nil {
			return nil, fmt.Errorf("score.%s was given a nil scorer: pass one, such as score.Exact()", combinator)
		}
		if p, ok := s.(producer); ok {
			for _, metric := range p.Metrics() {
				if slices.Contains(own, metric) {
					return nil, fmt.Errorf("score.%s: two scorers give the metric %s: rename or remove one",
						combinator, metric)
				}
				own = append(own, metric)
			}
		}
	}
	return own, nil
}

// wrapper is the common part of the scorers that hold one other.
type wrapper struct {
	inner Scorer
	adds  []string
}

func wrap(combinator string, inner Scorer, own ...string) wrapper {
	adds, err := metricsOf(combinator, []Scorer{inner}, own...)
	if err != nil {
		inner = misuse{err}
	}
	return wrapper{inner, adds}
}

func (w wrapper) label() string { return labelOf(w.inner) }

func (w wrapper) Metrics() []string { return w.adds }

// An opinion is the score of one scorer in a combination.
type opinion struct {
	Score
	scorer Scorer
	index  int
}

type combination struct {
	name  string
	inner []Scorer
	adds  []string
	merge func([]opinion) Score
}

func combine(name string, inner []Scorer, merge func([]opinion) Score) Scorer {
	adds, err := metricsOf(name, inner)
	if err != nil {
		return misuse{err}
	}
	return &combination{name, slices.Clone(inner), adds, merge}
}

func (c *combination) label() string {
	labels := make([]string, len(c.inner))
	for i, s := range c.inner {
		labels[i] = labelOf(s)
	}
	return c.name + "(" + strings.Join(labels, ", ") + ")"
}

func (c *combination) Metrics() []string { return c.adds }

func (c *combination) Check(ctx context.Context, s Sample[any, any]) error {
	for _, inner := range c.inner {
		if err := Check(ctx, inner, s); err != nil {
			return err
		}
	}
	return nil
}

// Score never stops early, so that every named part is there for every case.
func (c *combination) Score(ctx context.Context, s Sample[any, any]) (Score, error) {
	if c.name == "Not" {
		ctx = context.WithValue(ctx, negatedKey{}, !isNegated(ctx))
	}
	scores := make([]Score, len(c.inner))
	var graded []opinion
	var failed error
	for i, inner := range c.inner {
		var err error
		if scores[i], err = valid(inner.Score(ctx, s)); err != nil {
			failed = errors.Join(failed, err)
		} else if !scores[i].NotApplicable {
			graded = append(graded, opinion{scores[i], inner, i})
		}
	}
	if failed != nil {
		return Score{}, failed
	}
	if len(graded) == 0 {
		return Score{NotApplicable: true, Reason: scores[0].Reason}.With(scores...), nil
	}
	got := c.merge(graded).With(scores...)
	if got.Value == 1 {
		got.Turn, got.Step = 0, 0 // a failed alternative is not to blame for a pass
	}
	return got, nil
}

func byValue(a, b opinion) int { return cmp.Compare(a.Value, b.Value) }

func labelOf(s Scorer) string {
	if l, ok := s.(interface{ label() string }); ok {
		return l.label()
	}
	return "the scorer"
}

func shortfalls(graded ...opinion) string {
	var reasons []string
	for _, got := range graded {
		if got.Value < 1 {
			reasons = append(reasons, cmp.Or(got.Reason, fmt.Sprintf("%s scored %.3g", labelOf(got.scorer), got.Value)))
		}
	}
	return strings.Join(reasons, "; ")
}
