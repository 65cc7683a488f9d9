package score

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

type sample = Sample[any, any]

// scorer is what the constructors of this package return.
type scorer struct {
	name    string   // for the reasons of the scorers round it
	metrics []string // that it adds to the run
	check   func(context.Context, sample) error
	score   func(context.Context, sample) (Score, error)
}

func (s *scorer) Check(ctx context.Context, x sample) error { return s.check(ctx, x) }

func (s *scorer) Score(ctx context.Context, x sample) (Score, error) { return s.score(ctx, x) }

// Metrics is exported so that judge.Majority can call it, and have it too.
func (s *scorer) Metrics() []string { return s.metrics }

func metricsOf(s Scorer) []string {
	if s, ok := s.(interface{ Metrics() []string }); ok {
		return s.Metrics()
	}
	return nil
}

func nameOf(s Scorer) string {
	if s, ok := s.(*scorer); ok {
		return s.name
	}
	return "the scorer"
}

// wrap vets the scorers that s holds, and gives s their metrics. If it has no
// name, it goes by that of the first.
func wrap(combinator string, s scorer, inner ...Scorer) Scorer {
	if len(inner) == 0 {
		return misused("score.%s has no scorers: give it at least one", combinator)
	}
	for _, held := range inner {
		if held == nil {
			return misused("score.%s was given a nil scorer: pass one, such as score.Exact()", combinator)
		}
		if bad, ok := held.(misuse); ok {
			return bad // even if it would apply to no case
		}
		for _, metric := range metricsOf(held) {
			if slices.Contains(s.metrics, metric) {
				return misused("score.%s: two scorers give the metric %s: rename or remove one", combinator, metric)
			}
			s.metrics = append(s.metrics, metric)
		}
	}
	s.name = cmp.Or(s.name, nameOf(inner[0]))
	return &s
}

// misuse stands in for a scorer whose arguments were wrong, so that
// constructors need no error result and an eval still stops before it starts.
type misuse struct{ err error }

func misused(format string, args ...any) Scorer { return misuse{fmt.Errorf(format, args...)} }

func (m misuse) Check(context.Context, sample) error { return m.err }

func (m misuse) Score(context.Context, sample) (Score, error) { return Score{}, m.err }

// blame puts the name of a scorer before an error, if there is one.
func blame(scorer string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("score.%s: %w", scorer, err)
}
