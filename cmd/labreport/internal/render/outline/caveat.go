package outline

import (
	"fmt"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// A Caveat is something to know before trusting a run's figures.
type Caveat struct {
	Label string // a fixed word or two
	Note  string // a sentence, which may hold a user's text
}

// Caveats lists the ways in which a run is not a plain, whole, live measurement.
func Caveats(r *record.Run) []Caveat {
	var list []Caveat
	add := func(when bool, label, note string) {
		if when {
			list = append(list, Caveat{label, note})
		}
	}
	add(r.Unsound != "", "unsound", r.Unsound)
	add(!r.Counts() && !Trails(r), "advisory", "Its verdict is shown, but does not count towards the report's.")
	add(r.Subset != "", "partial", fmt.Sprintf("The flag %s left some cases out.", r.Subset))
	if s := r.Shard; s != nil && s.Count > 1 && (!s.Whole || s.Elsewhere()) {
		add(true, "partial", fmt.Sprintf("This is shard %d/%d, without the others.", s.Index, s.Count))
	}
	if e := r.Early; e != nil && e.Saved > 0 {
		spare := explain.Plural(e.Saved, "trial")
		add(true, "stopped early", "Its gates were decided with "+spare+" to spare, so its figures are estimates.")
	}
	add(r.Stopped != "", "cut short", r.Stopped)
	if d := r.Dropped; d != nil {
		add(true, "dropped", "It left the race after "+explain.Plural(d.After, "case")+", beaten by "+d.By+".")
	}
	add(r.Regraded, "regraded", "The outputs are those of an earlier run. The agent was not called.")
	add(r.Saved && !r.Regraded, "saved outputs", "The outputs were made elsewhere. No agent was called.")
	add(r.Replayed && !r.Live, "replayed", "Replies came from recordings, with the latency that they first had.")
	add(r.Replayed && r.Live, "partly replayed", "Some replies came from recordings, and others from a model.")
	add(r.Reused > 0, "reused", explain.Plural(r.Reused, "trial")+" came from an earlier run, through LABTEST_RESUME.")
	return list
}

// Remarks lists what else explains a run's figures, and takes nothing from them.
func Remarks(r *record.Run) []string {
	list := explain.Phrases(explain.Limits(r))
	list.Add(r.MostTrials > 0, fmt.Sprintf("each case had %d of at most %s",
		r.Trials, explain.Plural(r.MostTrials, "trial")))
	list.Add(r.NotEarly != "", "it ran to its end: only the whole run can decide "+r.NotEarly)
	list.Add(r.NotResumed != "", "it was not resumed: "+r.NotResumed+" has changed, so every case ran again")
	return list
}

// Labels returns the labels of a run's caveats.
func Labels(r *record.Run) []string {
	var labels []string
	for _, c := range Caveats(r) {
		labels = append(labels, c.Label)
	}
	return labels
}

// DiffCaveats lists the caveats of both sides of a diff.
func DiffCaveats(d *diff.RunDiff) []Caveat {
	var list []Caveat
	add := func(side string, run *record.Run) {
		if run != nil {
			for _, c := range Caveats(run) {
				list = append(list, Caveat{c.Label, side + " run: " + c.Note})
			}
		}
	}
	add("Old", d.Old)
	add("New", d.New)
	return list
}
