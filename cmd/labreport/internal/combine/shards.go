package combine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/scenario"
)

// A call is one call of labtest by a test, which every shard makes. It has a run
// for each agent. Under -count, the nth in each shard belong together.
type call struct {
	record.Identity // with no agent
	nth             int
	alone           *record.Run // a run that is no shard is a call of its own
}

// mergeShards puts the inputs' runs into the report, with each complete set of
// shards as the run that it was split from. Any other set stays as it is, so
// that a saved report can be completed later, and keeps the report from passing.
func mergeShards(report *record.Report, inputs []*record.Report, choice Choice) {
	type slot struct {
		record.Identity
		index int
	}
	var runs []*record.Run
	calls := map[*record.Run]call{}
	for _, in := range inputs {
		seen := map[slot]int{}
		for _, r := range in.Runs {
			c := call{alone: r}
			if r.Shard != nil {
				s := slot{r.Identity(), r.Shard.Index}
				c = call{Identity: s.Identity, nth: seen[s]}
				c.Agent = ""
				seen[s]++
			}
			runs, calls[r] = append(runs, r), c
		}
	}

	var gaps []string                // each set of shards that some run lacks
	lacking := map[string][]string{} // those runs
	// A shard skips a benchmark that another owns, which ends its -count, so its
	// one stand-in serves for each time.
	standIns := map[record.Identity][]*record.Run{}
	for _, parts := range groupBy(runs, func(r *record.Run) call { return calls[r] }) {
		c := calls[parts[0]]
		if c.alone == nil {
			if len(parts) == 1 && !parts[0].Shard.Elsewhere() {
				parts = append(parts, standIns[c.Identity]...)
			}
			slices.SortStableFunc(parts,
				func(a, b *record.Run) int { return cmp.Compare(a.Shard.Index, b.Shard.Index) })
			agents := ByIdentity(parts)
			if why := mismatch(agents); why != "" {
				undecided(report, fmt.Sprintf("cannot merge the shards of %s: %s", c.Identity, why))
			} else if shards := missing(agents); shards == "" {
				standIns[c.Identity] = slices.DeleteFunc(parts,
					func(r *record.Run) bool { return !r.Shard.Elsewhere() })
				parts = merge(agents)
			} else if len(choice.Pick(parts)) > 0 {
				if lacking[shards] = append(lacking[shards], c.String()); len(lacking[shards]) == 1 {
					gaps = append(gaps, shards)
				}
			}
		}
		report.Runs = append(report.Runs, parts...)
	}
	for _, shards := range gaps {
		note := fmt.Sprintf("%s for %s: give labreport the files of all shards together",
			shards, record.List(slices.Compact(lacking[shards])))
		report.Problems = append(report.Problems,
			record.Problem{Verdict: scenario.Inconclusive, Provisional: true, Note: note})
	}
}

// missing names the shards that some agent lacks, or returns "".
func missing(agents [][]*record.Run) string {
	first := agents[0][0]
	have := map[int]int{}
	for _, shards := range agents {
		for _, r := range shards {
			have[r.Shard.Index]++
		}
	}
	var absent []string
	// The count comes from the input, so the search has a bound of its own.
	for i := 0; i < first.Shard.Count && len(absent) < 10_000; i++ {
		if have[i] < max(len(agents), len(first.Agents)) {
			absent = append(absent, strconv.Itoa(i))
		}
	}
	switch len(absent) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("shard %s (of %d) is missing", absent[0], first.Shard.Count)
	}
	return fmt.Sprintf("shards %s (of %d) are missing", record.List(absent), first.Shard.Count)
}

// merge joins the shards of each agent of one call, and judges them afresh.
func merge(agents [][]*record.Run) (runs []*record.Run) {
	if agents[0][0].Shard.Whole {
		for _, shards := range agents {
			owner := *shards[shards[0].Shard.Owner]
			owner.Shard = nil
			runs = append(runs, &owner)
		}
	} else {
		for _, shards := range agents {
			runs = append(runs, joinCases(shards))
		}
		tally.Conclude(runs...)
	}
	// The agents of a comparison are judged by each other's cases.
	unsound := ""
	for _, r := range slices.Concat(agents...) {
		if r.Unsound != "" && unsound == "" {
			unsound = fmt.Sprintf("shard %d: %s", r.Shard.Index, r.Unsound)
		}
	}
	for i, run := range runs {
		if unsound != "" {
			run.Verdict = scenario.Inconclusive
		}
		run.Pending = nil
		for _, r := range agents[i] {
			run.Pending = append(run.Pending, r.Pending...)
			// A shard that failed its test had a reason beyond being partial.
			provisional := slices.ContainsFunc(r.Gates,
				func(g record.Gate) bool { return g.Provisional && g.Verdict == r.Verdict })
			if !r.Excused && !provisional && r.Verdict.And(run.Verdict) != run.Verdict {
				run.Verdict, run.VerdictNote = r.Verdict, fmt.Sprintf("shard %d: %s", r.Shard.Index, r.VerdictNote)
			}
		}
		if unsound != "" {
			run.Distrust(unsound)
		}
	}
	return runs
}

func joinCases(shards []*record.Run) *record.Run {
	first := shards[0]
	run := &record.Run{Plan: first.Plan, Details: first.Details}
	run.Shard, run.Planned, run.Parts = nil, 0, nil
	run.Tags, run.Summary = first.Tags, first.Summary
	total := 0
	for _, r := range shards {
		total += len(r.Cases)
	}
	run.Cases = make([]record.Outcome, 0, total)
	for _, r := range shards {
		// One large copy cannot be interrupted, and the garbage collector would spin until it ends.
		for i := range r.Cases { //nolint:staticcheck // which would make it one copy
			run.Cases = append(run.Cases, r.Cases[i])
		}
		run.Planned += max(r.Planned, len(r.Cases))
		run.Parts = append(run.Parts, r.Parts...) // a shard knows only those of its own cases
		run.Media = append(run.Media, r.Media...)
		run.Stopped = cmp.Or(run.Stopped, r.Stopped)
		run.Seconds = max(run.Seconds, r.Seconds)
		if r.Started.Before(run.Started) {
			run.Started = r.Started
		}
	}
	run.Parts = slices.Compact(slices.Sorted(slices.Values(run.Parts)))
	if run.Subset == "" {
		run.Planned = max(run.Planned, run.Total*max(run.Trials, 1))
	}
	run.Sort()
	renumberClashes(run.Cases)
	return run
}

// renumberClashes gives each case an index of its own. A dataset built from a
// map has another order in every shard, so two cases can claim one index.
func renumberClashes(cases []record.Outcome) {
	clash := false
	for i := 1; i < len(cases); i++ {
		clash = clash || cases[i].Index == cases[i-1].Index && cases[i].Name != cases[i-1].Name
	}
	for i, index := 0, 0; clash && i < len(cases); i++ {
		if i > 0 && cases[i].Name != cases[i-1].Name {
			index++
		}
		cases[i].Index = index
	}
}
