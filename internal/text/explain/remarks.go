package explain

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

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
	switch score := figure(r, "score_corrected"); {
	case r.Labels == "" || r.Partial() || gated:
		return nil
	case score == "":
		return []string{"no corrected score yet: add labels in labreport view"}
	default:
		return []string{fmt.Sprintf("corrected score %s [%s, %s]",
			score, figure(r, "score_corrected_low"), figure(r, "score_corrected_high"))}
	}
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
func Circumstances(r *record.Run) (phrases []string) {
	say := func(when bool, format string, args ...any) {
		if when {
			phrases = append(phrases, safetext.Line(fmt.Sprintf(format, args...)))
		}
	}
	say(r.Stopped != "" && !strings.Contains(r.VerdictNote, r.Stopped), "stopped: %s", r.Stopped)
	if e := r.Early; e != nil {
		say(!r.Race && e.Saved > 0, "stopped early, saving %s of %s (seed %d), so the figures are estimates",
			Count(e.Saved), Plural(e.Calls+e.Saved, "trial"), e.Seed)
	}
	say(r.NotEarly != "", "ran to its end: only the whole run can decide %s", r.NotEarly)
	say(r.Replayed && !r.Live, "replayed")
	say(r.Replayed && r.Live, "partly replayed")
	say(r.Reused > 0, "resumed: %s reused", Plural(r.Reused, "trial"))
	say(r.NotResumed != "", "not resumed: %s has changed, so every case ran again", r.NotResumed)
	return phrases
}

// Remarks returns what a reader should know of a run beside its verdict and
// summary, one line each.
func Remarks(r *record.Run) (lines []string) {
	if _, paired := r.Number("diff"); paired && r.Reference != "" {
		number := func(metric string) string { return Number(metric, r.Metrics.Float(metric)) }
		line := fmt.Sprintf("against %s: %s, %s won and %s lost", safetext.Line(r.Reference), difference(r),
			Plural(int(r.Metrics.Float("wins")), "case"), number("losses"))
		if _, ok := r.Number("p"); ok {
			line += ", " + pLabel(r) + " = " + number("p")
		}
		lines = append(lines, line)
	}
	if line := joinPhrases(append(Limits(r), Circumstances(r)...)); line != "" {
		lines = append(lines, line)
	}
	lists := []List{{"flaky", r.Flaky}}
	if c := r.Changes; c != nil {
		fixed, higher := splitRisen(r)
		lists = append(lists, List{"broken", c.Broken}, List{"fixed", fixed},
			List{"improved, but still failing", higher}, List{"added", c.Added},
			List{"removed", c.Removed}, List{"changed, so not paired", c.Changed})
	}
	for _, list := range lists {
		if len(list.Names) > 0 {
			lines = append(lines, list.Line(few))
		}
	}
	return lines
}

// splitRisen divides the cases that beat their baseline into those that now pass
// every trial, and the rest.
func splitRisen(r *record.Run) (fixed, higher []string) {
	failing := map[string]bool{}
	for i := range r.Cases {
		if o := &r.Cases[i]; o.Status != record.Passed {
			failing[o.Name] = true
		}
	}
	for _, name := range r.Changes.Fixed {
		if failing[name] {
			higher = append(higher, name)
		} else {
			fixed = append(fixed, name)
		}
	}
	return fixed, higher
}

func fileRemarks(r *record.Run) (lines []string) {
	if r.Folder != "" {
		lines = append(lines, "results in "+safetext.Line(r.Folder))
	}
	if len(r.Files) > 0 {
		lines = append(lines, List{"files", r.Files}.Line(few))
	}
	return lines
}

// few is how many names a list shows where it is not the main news.
const few = 5

// A List is some names under a label.
type List struct {
	Label string
	Names []string
}

// Line returns the list with its length, and at most so many names.
func (l List) Line(most int) string {
	names := l.Names
	if len(names) > most {
		names = append(names[:most:most], "...")
	}
	return safetext.Line(l.Label + " (" + Count(len(l.Names)) + "): " + strings.Join(names, ", "))
}

// Lists returns a title and, under it, the lists that are not empty. It returns
// nothing if all are.
func (o Options) Lists(title string, lists ...List) (lines []string) {
	for _, list := range lists {
		most := 2 * few
		if o.All {
			most = len(list.Names)
		}
		if len(list.Names) > 0 {
			lines = append(lines, indent+list.Line(most))
		}
	}
	if lines == nil {
		return nil
	}
	return slices.Insert(lines, 0, safetext.Line(title))
}
