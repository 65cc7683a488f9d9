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
func likeWithLike(before, after indexed) (old, now *record.Run, remarks []string) {
	type pair [2][]int // the trials of one case in the old run and the new
	paired, sameTrials := make([]pair, 0, len(after.trials)), true
	for name, places := range after.trials {
		olds, news := before.reached(before.trials[name]), after.reached(places)
		if len(olds) > 0 && len(news) > 0 && before.Cases[olds[0]].Fingerprint == after.Cases[news[0]].Fingerprint {
			paired, sameTrials = append(paired, pair{olds, news}), sameTrials && len(olds) == len(news)
		}
	}
	sameCases := len(paired) == len(before.trials) && len(paired) == len(after.trials)
	switch {
	case sameCases && sameTrials:
		return before.Run, after.Run, nil
	case len(paired) == 0:
		return new(record.Run), new(record.Run), []string{"the runs share no case, so no figure is compared"}
	case !sameCases:
		remarks = append(remarks, "the figures are over the "+explain.Plural(len(paired), "paired case"))
	}
	if !sameTrials {
		remarks = append(remarks, "the totals are over the trials that both runs made")
	}

	bothTrials := max(1, min(before.Trials, after.Trials))
	narrow := func(r *record.Run, side int) *record.Run {
		var all, shared []int
		for _, p := range paired {
			all, shared = append(all, p[side]...), append(shared, p[side][:min(len(p[0]), len(p[1]))]...)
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
	return narrow(before.Run, 0), narrow(after.Run, 1), remarks
}

// reached returns some trials, less those that a run which was cut short never began.
func (r indexed) reached(places []int) []int {
	return slices.DeleteFunc(slices.Clone(places), func(i int) bool { return r.Cases[i].Status == record.Unreached })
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
