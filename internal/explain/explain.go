// Package explain puts a run into words: the verdict and its reason first, a
// few cases that explain it, and the next command to type. go test and
// labreport show the same account. All text that it returns is safe to print.
package explain

import (
	"fmt"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// Aside starts a line that labtest logs only for information, so that labreport
// does not take it for the reason of a failure.
const Aside = "labtest notes: "

// Options shapes an account.
type Options struct {
	// Cases is how many of the worst cases to show.
	Cases int
	// Paint colours a word by the verdict that it stands for. It may be nil.
	Paint func(v scenario.Verdict, text string) string
}

func (o Options) label(v scenario.Verdict) string {
	v = v.And(scenario.Pass)
	text := strings.ToUpper(string(v))
	if o.Paint != nil {
		return o.Paint(v, text)
	}
	return text
}

// Headline returns a run's verdict and its reason, on one line.
func Headline(r *record.Run, o Options) string {
	text := o.label(r.Verdict)
	if r.Advisory {
		text += " (advisory)"
	}
	if len(r.Agents) > 1 {
		text += " " + safetext.Line(r.Agent) + ":"
	}
	return strings.TrimSpace(text + " " + safetext.Line(r.VerdictNote))
}

// Run returns the account of a run, in lines with no final newline. The first
// is the [Headline], and the others are not indented.
func Run(r *record.Run, o Options) string {
	lines := []string{Headline(r, o)}
	if r.Summary != "" {
		lines = append(lines, safetext.Block(r.Summary))
	}
	if r.Subset == "" && (r.Shard == nil || !r.Excused) {
		for _, g := range r.Gates {
			if !strings.Contains(r.VerdictNote, g.Note) {
				lines = append(lines, "also "+o.label(g.Verdict)+" "+safetext.Line(g.Note))
			}
		}
	}
	lines = append(lines, Remarks(r)...)

	worst, all := Worst(r, o.Cases)
	for _, i := range worst {
		lines = append(lines, "", Case(r, i))
	}
	if len(worst) > 0 {
		if all > len(worst) {
			lines = append(lines, "... and "+Count(all-len(worst))+" more")
		}
		if r.Name != "" {
			lines = append(lines, "", "rerun one: "+Rerun(&r.Plan, &r.Cases[worst[0]]))
		}
	}
	return strings.Join(lines, "\n")
}

// Remarks returns what a reader should know of a run beside its verdict and
// summary, one line each.
func Remarks(r *record.Run) []string {
	var lines []string
	say := func(format string, args ...any) { lines = append(lines, safetext.Line(fmt.Sprintf(format, args...))) }
	list := func(what string, names []string) {
		const most = 5
		if len(names) > most {
			say("%s (%s): %s, ...", what, Count(len(names)), strings.Join(names[:most], ", "))
		} else if len(names) > 0 {
			say("%s (%s): %s", what, Count(len(names)), strings.Join(names, ", "))
		}
	}
	number := func(metric string) string { return Number(metric, r.Metrics.Float(metric)) }

	if _, paired := r.Metrics["diff"]; paired && r.Reference != "" {
		say("against %s: %s [%s, %s], %s and %s lost, p = %s", r.Reference, number("diff"), number("diff_low"), number("diff_high"),
			Plural(int(r.Metrics.Float("wins")), "case")+" won", number("losses"), number("p"))
	}
	if r.Stopped != "" && !strings.Contains(r.VerdictNote, r.Stopped) {
		say("stopped: %s", r.Stopped)
	}
	if r.Early != nil {
		say("stopped early, saving %s of %s (seed %d): the figures are estimates", Count(r.Early.Saved), Plural(r.Early.Calls+r.Early.Saved, "call"), r.Early.Seed)
	}
	if r.Replayed {
		say("replayed: recordings stood in for live calls, at their recorded latency")
	}
	if r.Reused > 0 {
		say("resumed: %s reused from an earlier run", Plural(r.Reused, "call"))
	}
	if r.NotResumed != "" {
		say("not resumed: %s has changed, so every case ran again", r.NotResumed)
	}
	if r.NotEarly != "" {
		say("ran to its end: only the whole run can decide %s", r.NotEarly)
	}
	list("flaky", r.Flaky)
	if c := r.Changes; c != nil {
		list("broken", c.Broken)
		list("fixed", c.Fixed)
		list("added", c.Added)
		list("removed", c.Removed)
		list("changed, so not paired", c.Changed)
	}
	if r.Folder != "" {
		say("results in %s", r.Folder)
	}
	list("files", r.Files)
	return lines
}
