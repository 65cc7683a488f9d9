package combine

import (
	"fmt"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
)

// A trait is something on which the shards of a run must agree.
type trait struct {
	what  string
	value any
	fix   string
}

func traits(r *record.Run) []trait {
	list := []trait{
		{"number of shards", r.Shard.Count, "use the same n in every LABTEST_SHARD=i/n"},
		{"test binary", r.Binary, "build every shard from the same commit with -trimpath"},
		{"way of splitting", fmt.Sprintf("whole=%t owner=%d", r.Shard.Whole, r.Shard.Owner), ""},
		{"kind", r.Kind, ""},
	}
	if r.Shard.Whole {
		return list // a shard that leaves the work to another knows no more
	}
	baseline := "none"
	if r.Baseline != nil {
		baseline = fmt.Sprintf("%s margin=%v", r.Baseline.Digest, r.Baseline.Margin)
	}
	return append(list, []trait{
		{"number of cases", r.Total, "give every shard the whole dataset"},
		{"dataset", r.Dataset, "give every shard the same dataset"},
		{"number of trials", r.Trials, ""},
		{"gates", r.Rules, ""},
		{"pass threshold", r.Threshold, ""},
		{"confidence", r.Confidence, ""},
		{"clusters", r.ClusterBy, ""},
		{"agents", r.Agents, ""},
		{"reference agent", r.Reference, ""},
		{"advisory setting", r.Advisory, ""},
		{"choice of cases", r.Subset, "give every shard the same -run and -skip"},
		{"tags", r.Tags, "leave out tags that name the shard or its machine"},
		{"baseline", baseline, "give every shard the same baseline file"},
	}...)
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
	others := traits(b)
	for i, t := range traits(a) {
		// Quoted, different lists never look alike, and nil is the same as empty.
		if x, y := t.value, others[i].value; fmt.Sprintf("%q", x) != fmt.Sprintf("%q", y) {
			return strings.TrimSuffix(fmt.Sprintf("shards %d and %d differ in their %s (%v and %v): %s",
				a.Shard.Index, b.Shard.Index, t.what, x, y, t.fix), ": ")
		}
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
