package combine

import (
	"fmt"

	"github.com/golabtest/go-labtest/internal/record"
)

// A trait is something on which the shards of a run must agree.
type trait struct {
	what  string
	of    func(*record.Run) any
	fix   string
	whole bool // also known to the shards that leave the work to another
}

var traits = []trait{
	{
		"number of shards",
		func(r *record.Run) any { return r.Shard.Count },
		"use the same n in every LABTEST_SHARD=i/n",
		true,
	},
	{
		"test binary",
		func(r *record.Run) any { return r.Binary },
		"build every shard from the same commit with -trimpath",
		true,
	},
	{
		"way of splitting",
		func(r *record.Run) any { return fmt.Sprintf("whole=%t owner=%d", r.Shard.Whole, r.Shard.Owner) },
		"",
		true,
	},
	{"kind", func(r *record.Run) any { return r.Kind }, "", true},
	{"number of cases", func(r *record.Run) any { return r.Total }, "give every shard the whole dataset", false},
	{"dataset", func(r *record.Run) any { return r.Dataset }, "give every shard the same dataset", false},
	{"number of trials", func(r *record.Run) any { return r.Trials }, "", false},
	{"gates", func(r *record.Run) any { return r.Rules }, "", false},
	{"pass threshold", func(r *record.Run) any { return r.Threshold }, "", false},
	{"confidence", func(r *record.Run) any { return r.Confidence }, "", false},
	{"clusters", func(r *record.Run) any { return r.ClusterBy }, "", false},
	{"agents", func(r *record.Run) any { return r.Agents }, "", false},
	{"reference agent", func(r *record.Run) any { return r.Reference }, "", false},
	{"advisory setting", func(r *record.Run) any { return r.Advisory }, "", false},
	{"choice of cases", func(r *record.Run) any { return r.Subset }, "give every shard the same -run and -skip", false},
	{"tags", func(r *record.Run) any { return r.Tags }, "leave out tags that name the shard or its machine", false},
	{"baseline", func(r *record.Run) any {
		if r.Baseline == nil {
			return "none"
		}
		return fmt.Sprintf("%s margin=%v", r.Baseline.Digest, r.Baseline.Margin)
	}, "give every shard the same baseline file", false},
}

// mismatch says why the shards of a call cannot be parts of the same runs, or
// returns "". Each agent's shards are sorted by index.
func mismatch(agents [][]*record.Run) string {
	first := agents[0][0]
	if len(agents) > max(len(first.Agents), 1) {
		return fmt.Sprintf("they differ in the agent's name (%s and %s): "+
			"in a range over a map, give each agent its own t.Run", first.Agent, agents[len(agents)-1][0].Agent)
	}
	for _, shards := range agents {
		if s := shards[0].Shard; s.Count != first.Shard.Count || s.Whole != first.Shard.Whole {
			return "its agents were split in different ways"
		}
		for i, r := range shards {
			if s := r.Shard; s.Index < 0 || s.Index >= s.Count || s.Owner < 0 || s.Owner >= s.Count {
				return fmt.Sprintf("there is no shard %d of %d", s.Index, s.Count)
			}
			if r.Binary == "" {
				return fmt.Sprintf("shard %d could not identify its test binary", r.Shard.Index)
			}
			if why := differs(shards[0], r); why != "" {
				return why
			}
			if i > 0 && r.Shard.Index == shards[i-1].Shard.Index {
				return fmt.Sprintf("shard %d is there more than once", r.Shard.Index)
			}
		}
		if why := overlap(shards); why != "" {
			return why
		}
	}
	return ""
}

func differs(a, b *record.Run) string {
	for _, t := range traits {
		if a.Shard.Whole && !t.whole {
			continue
		}
		// Quoted, different lists never look alike, and nil is the same as empty.
		x, y := t.of(a), t.of(b)
		if fmt.Sprintf("%q", x) == fmt.Sprintf("%q", y) {
			continue
		}
		why := fmt.Sprintf("shards %d and %d differ in their %s (%v and %v)", a.Shard.Index, b.Shard.Index,
			t.what, x, y)
		if t.fix != "" {
			why += ": " + t.fix
		}
		return why
	}
	return ""
}

func overlap(shards []*record.Run) string {
	homes := map[string]int{}
	for _, r := range shards {
		for i := range r.Cases {
			name := r.Cases[i].Name
			if home, ok := homes[name]; ok && home != r.Shard.Index {
				return fmt.Sprintf("the case %s is in shards %d and %d", name, home, r.Shard.Index)
			}
			homes[name] = r.Shard.Index
		}
	}
	return ""
}
