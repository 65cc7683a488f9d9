package tally

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/stats"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// race is the Monitor of Race. Its batches are cases, in random order. It treats
// them as drawn from an endless supply, or a lead of one lucky case would make a
// winner. An error counts as 0, so it never helps the agent that made it.
type race struct {
	runs    []*record.Run
	gated   bool            // the leader has gates, and so answers every case
	beats   [][]stats.Above // the evidence that one agent is better than another
	totals  []float64
	cases   int
	dropped []*record.Dropped
}

// NewRace returns the Monitor of Race for planned runs.
func NewRace(runs []*record.Run, hasChecks bool) Monitor {
	r := &race{runs: runs, gated: hasChecks || len(runs[0].Rules) > 0}
	r.totals, r.dropped = make([]float64, len(runs)), make([]*record.Dropped, len(runs))
	for range runs {
		r.beats = append(r.beats, slices.Repeat([]stats.Above{{Bar: 0.5}}, len(runs)))
	}
	return r
}

// rivalRisk is the chance that one of so many agents is wrongly shown to beat the best.
func rivalRisk(agents int) float64 { return (1 - level) / float64(max(agents-1, 2)) }

// Observe implements [Monitor].
func (r *race) Observe(batch [][]record.Outcome) []bool {
	r.cases++
	var running []int
	scores := make([]float64, len(batch))
	for agent, trials := range batch {
		if r.dropped[agent] == nil {
			scores[agent] = sumOf(trials).mean(observed)
			r.totals[agent] += scores[agent]
			running = append(running, agent)
		}
	}
	for _, a := range running {
		for _, b := range running {
			r.beats[a][b].Observe((scores[a] - scores[b] + 1) / 2)
			// Only an agent that is ahead can drop another, so one always stays.
			if r.dropped[b] == nil && r.totals[a] > r.totals[b] && r.beats[a][b].Wealth() >= 1/rivalRisk(len(batch)) {
				r.dropped[b] = &record.Dropped{After: r.cases, By: r.runs[a].Agent}
			}
		}
	}
	running = slices.DeleteFunc(running, func(agent int) bool { return r.dropped[agent] != nil })
	stop := make([]bool, len(batch))
	for agent := range stop {
		stop[agent] = r.dropped[agent] != nil || len(running) == 1 && !r.gated
	}
	return stop
}

// Conclude implements [Monitor].
func (r *race) Conclude(agent int, _ bool) { r.runs[agent].Dropped = r.dropped[agent] }

// findLeader makes the best agent that is still in a race the reference of all.
func findLeader(tallies []*Tally) {
	running := slices.DeleteFunc(slices.Clone(tallies), func(t *Tally) bool { return t.Run.Dropped != nil })
	if len(running) == 0 || !running[0].Run.Race {
		return
	}
	leader := slices.MaxFunc(running, func(a, b *Tally) int { return byScore(a.Run, b.Run) })
	for _, t := range tallies {
		t.Run.Reference = leader.Run.Agent
	}
}

func byScore(a, b *record.Run) int {
	return cmp.Compare(a.Metrics.Float("score"), b.Metrics.Float("score"))
}

// placeInRace says where an agent came. The race's verdict is its leader's, so
// another's counts only if something is wrong with the test itself.
func (t *Tally) placeInRace() {
	r := t.Run
	score := "score " + explain.Number("score", r.Metrics.Float("score"))
	switch {
	case r.Excused:
	case t.isReference() && r.Verdict == scenario.Pass:
		r.VerdictNote = "leads with " + cmp.Or(r.VerdictNote, score)
	case t.isReference() || t.panics+t.unrecorded > 0:
	case r.Dropped != nil:
		r.Verdict, r.Advisory = scenario.Inconclusive, true
		r.VerdictNote = fmt.Sprintf("dropped after %s, as worse than %s", explain.Plural(r.Dropped.After, "case"),
			r.Dropped.By)
		if t.errors() > 0 {
			r.VerdictNote += fmt.Sprintf(", with %s (%s)", explain.Plural(t.errors(), "error"), t.cause())
		}
	default:
		r.Verdict, r.Advisory = scenario.Inconclusive, true
		r.VerdictNote = score + ", not shown to be worse than " + r.Reference
	}
}

// Best returns the agents of a comparison that no other was shown to beat, the
// highest score first.
func Best(runs []*record.Run) (agents []string) {
	tallies := make([]*Tally, len(runs))
	for i, r := range runs {
		tallies[i] = New(r)
		tallies[i].findClusters()
	}
	var best []*record.Run
	for _, t := range tallies {
		beats := func(rival *Tally) bool { return rival.beats(t, 1-2*rivalRisk(len(runs))) }
		if t.Run.Dropped == nil && (t.Run.Race || !slices.ContainsFunc(tallies, beats)) {
			best = append(best, t.Run)
		}
	}
	slices.SortFunc(best, func(a, b *record.Run) int { return cmp.Or(byScore(b, a), cmp.Compare(a.Agent, b.Agent)) })
	for _, r := range best {
		agents = append(agents, r.Agent)
	}
	return agents
}

// beats reports whether the interval of t's lead over another lies above 0.
func (t *Tally) beats(other *Tally, level float64) bool {
	if len(t.cases) != len(other.cases) || len(t.cases) == 0 {
		return false
	}
	values := make([]float64, len(t.cases))
	for i := range values {
		values[i] = (t.cases[i].mean(observed) - other.cases[i].mean(observed) + 1) / 2
	}
	low, _, _ := stats.Bounded(values, t.clusters, level)
	return low > 0.5
}
