package explain

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// Phrases is a list of the things that are worth saying.
type Phrases []string

// Add appends a phrase, if it applies.
func (p *Phrases) Add(applies bool, phrase string) {
	if applies {
		*p = append(*p, phrase)
	}
}

// Limits returns phrases on what a scored run could not have noticed.
func Limits(r *record.Run) (phrases []string) {
	if r.Resolution > 0 && !r.Partial() && !r.Excused {
		these := "these " + Plural(cases(r), "case")
		if cases(r) == 1 {
			these = "this case"
		}
		phrases = append(phrases, "on "+these+", "+unseenDrop(r.Resolution))
	}
	return append(phrases, notApplicable(r)...)
}

// Corrected returns a phrase on the score as people's labels correct it, for a run
// that has labels and whose headline does not give that score.
func Corrected(r *record.Run) []string {
	gated := slices.ContainsFunc(r.Gates, func(g record.Gate) bool { return g.Metric == "score_corrected" })
	if r.Labels == "" || r.Partial() || gated {
		return nil
	}
	if score := bounded(r, "score_corrected"); score != "" {
		return []string{"corrected score " + score}
	}
	return []string{"no corrected score yet: add labels in labreport view"}
}

func unseenDrop(size float64) string {
	return "a drop under " + strconv.FormatFloat(size, 'g', 2, 64) + " would not show"
}

func notApplicable(r *record.Run) (phrases []string) {
	for _, part := range slices.Sorted(maps.Keys(r.NotApplicable)) {
		phrases = append(phrases, safetext.Line(part)+" did not apply to "+Plural(r.NotApplicable[part], "case"))
	}
	return phrases
}

// Circumstances returns a phrase for each way in which a run is not a plain, live
// pass over its cases.
func Circumstances(r *record.Run) (say Phrases) {
	say.Add(r.Stopped != "" && !strings.Contains(r.VerdictNote, r.Stopped), safetext.Line("stopped: "+r.Stopped))
	if e := r.Early; e != nil {
		say.Add(!r.Race && e.Saved > 0, fmt.Sprintf(
			"stopped early, saving %s of %s (seed %d), so the figures are estimates",
			Count(e.Saved), Plural(e.Calls+e.Saved, "trial"), e.Seed))
	}
	say.Add(r.NotEarly != "", safetext.Line("ran to its end: only the whole run can decide "+r.NotEarly))
	say.Add(r.Replayed && !r.Live, "replayed")
	say.Add(r.Replayed && r.Live, "partly replayed")
	say.Add(r.Reused > 0, "resumed: "+Plural(r.Reused, "trial")+" reused")
	say.Add(r.NotResumed != "", safetext.Line("not resumed: "+r.NotResumed+" has changed, so every case ran again"))
	return say
}

// Remarks returns what a reader should know of a run beside its verdict and
// summary, one line each.
func Remarks(r *record.Run) (lines []string) {
	if _, paired := r.Number("diff"); paired && r.Reference != "" {
		number := func(metric string) string { return Number(metric, r.Metrics.Float(metric)) }
		line := fmt.Sprintf("against %s: %s, %s won and %s lost", safetext.Line(r.Reference), bounded(r, "diff"),
			Plural(int(r.Metrics.Float("wins")), "case"), number("losses"))
		if _, ok := r.Number("p"); ok {
			line += ", " + pLabel(r) + " = " + number("p")
		}
		lines = append(lines, line)
	}
	if line := joinPhrases(append(Limits(r), Circumstances(r)...)); line != "" {
		lines = append(lines, line)
	}
	lines = append(lines, listLines(few, List{"flaky", r.Flaky})...)
	if r.Changes == nil {
		return lines
	}
	changes, failing := *r.Changes, Failing(r)
	var higher []string
	changes.Fixed = nil
	for _, name := range r.Changes.Fixed {
		if failing[name] {
			higher = append(higher, name)
		} else {
			changes.Fixed = append(changes.Fixed, name)
		}
	}
	return append(lines, listLines(few, Moved(changes, higher)...)...)
}

// Failing returns, for the name of each case, whether some trial did not pass.
func Failing(r *record.Run) map[string]bool {
	cases := map[string]bool{}
	for i := range r.Cases {
		o := &r.Cases[i]
		cases[o.Name] = cases[o.Name] || o.Status != record.Passed
	}
	return cases
}

// Moved lists how cases differ from an older run. Those that rose and still fail a
// trial are higher, and not among c.Fixed.
func Moved(c record.Changes, higher []string) []List {
	return []List{
		{"broken", c.Broken}, {"fixed", c.Fixed}, {"improved, but still failing", higher},
		{"added", c.Added}, {"removed", c.Removed}, {"changed, so not paired", c.Changed},
	}
}

// few is how many names a list shows where it is not the main news.
const few = 5

// A List is some names under a label.
type List struct {
	Label string
	Names []string
}

// listLines returns a line for each list that is not empty, with its length and at
// most so many names.
func listLines(most int, lists ...List) (lines Phrases) {
	for _, l := range lists {
		names := l.Names
		if len(names) > most {
			names = append(names[:most:most], "...")
		}
		lines.Add(len(names) > 0, safetext.Line(l.Label+" ("+Count(len(l.Names))+"): "+strings.Join(names, ", ")))
	}
	return lines
}

// Lines returns a line for each list that is not empty, where they are the main news.
func (o Options) Lines(lists ...List) []string {
	if o.All {
		return listLines(math.MaxInt, lists...)
	}
	return listLines(2*few, lists...)
}

// Lists returns a title and, under it, the lists that are not empty. It returns
// nothing if all are.
func (o Options) Lists(title string, lists ...List) (lines []string) {
	for i, line := range o.Lines(lists...) {
		if i == 0 {
			lines = []string{safetext.Line(title)}
		}
		lines = append(lines, indent+line)
	}
	return lines
}
