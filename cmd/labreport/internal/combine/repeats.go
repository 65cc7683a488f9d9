package combine

import (
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// ByIdentity groups the runs that repeat each other, in their order.
func ByIdentity(runs []*record.Run) [][]*record.Run {
	return groupBy(runs, (*record.Run).Identity)
}

func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, ok := places[k]
		if !ok {
			i, places[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// Values returns a metric of those runs that have it.
func Values(runs []*record.Run, metric string) (values []float64) {
	for _, r := range runs {
		if x, ok := r.Number(metric); ok {
			values = append(values, x)
		}
	}
	return values
}

// repeats summarises the runs that were made more than once.
func repeats(runs []*record.Run) (all []record.Repeat) {
	whole := slices.DeleteFunc(slices.Clone(runs),
		func(r *record.Run) bool { return r.Shard != nil || r.Unsound != "" })
	for _, same := range ByIdentity(whole) {
		if len(same) < 2 {
			continue
		}
		repeat := record.Repeat{Identity: same[0].Identity(), Runs: len(same)}
		for _, r := range same {
			if r.Verdict == scenario.Pass {
				repeat.Passed++
			}
		}
		metrics := record.Headlines
		if same[0].Kind == record.Scenario {
			metrics = record.Numbers(same...)
		}
		for _, metric := range metrics {
			if values := Values(same, metric); len(values) > 1 {
				repeat.Spreads = append(repeat.Spreads, record.NewSpread(metric, values))
			}
		}
		all = append(all, repeat)
	}
	return all
}
