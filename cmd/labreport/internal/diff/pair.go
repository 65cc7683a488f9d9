package diff

import (
	"cmp"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// keys are the ways in which two runs can be the same one, the surest first.
var keys = []func(*record.Run) record.Identity{
	(*record.Run).Identity,
	// A test that ranges over a map makes its runs in another order each time.
	func(r *record.Run) record.Identity {
		return record.Identity{Name: r.Name, Package: r.Package, Agent: r.Agent}
	},
	// Trying another model is a usual reason for a diff.
	func(r *record.Run) record.Identity {
		id := r.Identity()
		if len(r.Agents) == 0 {
			id.Agent = ""
		}
		return id
	},
}

// Pair matches each run with at most one of the other side.
func Pair(before, after []*record.Run) (pairs [][2]*record.Run) {
	partner, taken := map[*record.Run]*record.Run{}, map[*record.Run]bool{}
	for _, key := range keys {
		free := map[record.Identity][]*record.Run{}
		for _, r := range before {
			if !taken[r] {
				free[key(r)] = append(free[key(r)], r)
			}
		}
		for _, r := range after {
			if old := free[key(r)]; len(old) > 0 && partner[r] == nil {
				partner[r], taken[old[0]], free[key(r)] = old[0], true, old[1:]
			}
		}
	}
	for _, r := range after {
		pairs = append(pairs, [2]*record.Run{partner[r], r})
	}
	for _, r := range before {
		if !taken[r] {
			pairs = append(pairs, [2]*record.Run{r, nil})
		}
	}
	return pairs
}

// pooled makes one run out of those that -count repeated: each time is further
// trials of the same cases, and a metric is the mean over the times.
func pooled(runs []*record.Run) (pools []*record.Run) {
	for _, same := range combine.ByIdentity(runs) {
		if len(same) == 1 {
			pools = append(pools, same[0])
			continue
		}
		pool := &record.Run{Plan: same[0].Plan, Details: same[0].Details}
		pool.Planned, pool.Trials, pool.Tags, pool.Metrics = 0, 0, same[0].Tags, scenario.Metrics{}
		var reasons record.Reasons
		indexes := map[string]int{}
		for _, r := range same {
			for _, c := range r.Cases {
				if _, ok := indexes[c.Name]; !ok {
					indexes[c.Name] = len(indexes)
				}
				c.Index, c.Trial = indexes[c.Name], c.Trial+pool.Trials
				pool.Cases = append(pool.Cases, c)
			}
			pool.Planned, pool.Trials = pool.Planned+r.Planned, pool.Trials+max(r.Trials, 1)
			pool.Unsound, pool.Early = cmp.Or(pool.Unsound, incomparable(r)), cmp.Or(pool.Early, r.Early)
			pool.Media = append(pool.Media, r.Media...)
			pool.Regraded, pool.Excused = pool.Regraded || r.Regraded, pool.Excused || r.Excused
			pool.Subset, pool.Shard = cmp.Or(pool.Subset, r.Subset), cmp.Or(pool.Shard, r.Shard)
			reasons.Add(r.Verdict, r.VerdictNote)
		}
		pool.Verdict, pool.VerdictNote = reasons.Worst()
		for _, name := range record.Numbers(same...) {
			pool.Metrics[name] = record.NewSpread(name, combine.Values(same, name)).Mean
		}
		pool.Sort()
		pools = append(pools, pool)
	}
	return pools
}

// An indexed is a run whose cases can be found by name.
type indexed struct {
	*record.Run
	trials map[string][]int // the places of each case's trials in Cases
}

func index(r *record.Run) indexed {
	trials := make(map[string][]int, len(r.Cases)/max(r.Trials, 1))
	for i := range r.Cases {
		trials[r.Cases[i].Name] = append(trials[r.Cases[i].Name], i)
	}
	return indexed{r, trials}
}

// withFingerprints returns the old run, made comparable with the new where a
// report has no fingerprints: the text of a case then tells if it is the same.
func withFingerprints(before *record.Run, after indexed) *record.Run {
	unknown := func(c record.Outcome) bool { return c.Fingerprint == 0 }
	if !slices.ContainsFunc(before.Cases, unknown) && !slices.ContainsFunc(after.Cases, unknown) {
		return before
	}
	old := *before
	old.Cases = slices.Clone(old.Cases)
	for i := range old.Cases {
		if at := after.trials[old.Cases[i].Name]; at != nil {
			a, b := old.Case(i), after.Case(at[0])
			old.Cases[i].Fingerprint = b.Fingerprint
			if a.Input != b.Input || a.Expected != b.Expected {
				old.Cases[i].Fingerprint++
			}
		}
	}
	return &old
}

// moved returns the cases whose score changed, the largest fall first.
func moved(before, after indexed, changes record.Changes) (cases []CaseDiff) {
	olds, news := before.trials, after.trials
	for _, name := range slices.Concat(changes.Broken, changes.Fixed) {
		if olds[name] == nil || news[name] == nil {
			continue
		}
		oldMean, oldLow, oldHigh := scores(before, olds[name])
		newMean, newLow, newHigh := scores(after, news[name])
		c := CaseDiff{Name: name, OldScore: oldMean, NewScore: newMean, Old: oldLow, New: newHigh}
		c.Passes = !slices.ContainsFunc(news[name], func(i int) bool { return after.Cases[i].Status != record.Passed })
		if c.Broken() {
			c.Old, c.New = oldHigh, newLow
		}
		cases = append(cases, c)
	}
	slices.SortStableFunc(cases, func(a, b CaseDiff) int {
		return cmp.Compare(a.NewScore-a.OldScore, b.NewScore-b.OldScore)
	})
	return cases
}

// scores returns the mean of some trials, and the places of the worst and best.
func scores(r indexed, places []int) (mean float64, low, high int) {
	for _, i := range places {
		mean += r.Cases[i].Score
	}
	byScore := func(a, b int) int { return cmp.Compare(r.Cases[a].Score, r.Cases[b].Score) }
	return mean / float64(len(places)), slices.MinFunc(places, byScore), slices.MaxFunc(places, byScore)
}
