package diff

import (
	"maps"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// likeWithLike returns two scored runs with metrics that can be set side by side,
// and says how they were narrowed. A run that has half the cases, or half the
// trials, would otherwise seem to cost half as much.
func likeWithLike(before, after *record.Run) (old, now *record.Run, remarks []string) {
	olds, news := reached(before), reached(after)
	common := map[string]int{} // for each paired case, the trials that both runs have
	sameTrials := true
	for name, places := range news {
		if at := olds[name]; at != nil && before.Cases[at[0]].Fingerprint == after.Cases[places[0]].Fingerprint {
			common[name] = min(len(at), len(places))
			sameTrials = sameTrials && len(at) == len(places)
		}
	}
	sameCases := len(common) == len(trials(before)) && len(common) == len(trials(after))
	switch {
	case sameCases && sameTrials:
		return before, after, nil
	case len(common) == 0:
		return new(record.Run), new(record.Run), []string{"the runs share no case, so no figure is compared"}
	case !sameCases:
		remarks = append(remarks, "the figures are over the "+explain.Plural(len(common), "paired case"))
	}
	if !sameTrials {
		remarks = append(remarks, "the totals are over the trials that both runs made")
	}

	bothTrials := max(1, min(before.Trials, after.Trials))
	narrow := func(r *record.Run, places map[string][]int) *record.Run {
		var all, shared []int
		for name, n := range common {
			all, shared = append(all, places[name]...), append(shared, places[name][:n]...)
		}
		means := measure(r, all)
		for name, total := range measure(r, shared).Metrics {
			switch metric.Of(name).Unit {
			case metric.Count, metric.Tokens, metric.Dollars:
				means.Metrics[name] = total
			}
		}
		maps.DeleteFunc(means.Metrics, func(name string, _ any) bool { return metric.Of(name).K > bothTrials })
		return means
	}
	return narrow(before, olds), narrow(after, news), remarks
}

// reached is [trials], less those that a run which was cut short never began.
func reached(r *record.Run) map[string][]int {
	places := trials(r)
	for name, at := range places {
		at = slices.DeleteFunc(at, func(i int) bool { return r.Cases[i].Status == record.Unreached })
		if places[name] = at; len(at) == 0 {
			delete(places, name)
		}
	}
	return places
}

// measure tallies some of a run's trials as a run of their own.
func measure(r *record.Run, places []int) *record.Run {
	part := &record.Run{Plan: record.Plan{Kind: record.Eval, Trials: r.Trials, Parts: r.Parts}}
	for _, i := range slices.Sorted(slices.Values(places)) {
		part.Cases = append(part.Cases, r.Cases[i])
	}
	tally.Conclude(part)
	return part
}

// leavesOut reports whether a run lacks cases that its dataset has.
func leavesOut(r *record.Run) bool { return r.Partial() || r.Early != nil || r.Unsound != "" }
