package markdown

import (
	"io"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// Limits on the tables of one run.
const (
	maxMoved   = 10
	maxMetrics = 30
	maxOutput  = 100 // bytes
)

// Diff writes a diff: its verdict, a table of its runs, and then each run's
// regressions and other changes, as far as they fit.
func Diff(w io.Writer, all *diff.Diff) error {
	var d document
	d.say("## "+badge(all.Verdict)+" · labtest diff", code(all.VerdictNote),
		"- Old: "+code(outline.Origin(all.Old))+"\n- New: "+code(outline.Origin(all.New)))
	d.problems(all.Problems)
	runs := all.Runs
	d.table([]string{"Verdict", "Run", "Agent", "Old score", "New score", "Change", "Regressed", "Improved"},
		len(runs), "more run", func(i int) []string { return diffOverview(runs[i]) })
	d.fill(maxBytes, len(runs), "more detailed account", func(i int) string { return diffAccount(runs[i]) })
	return d.writeTo(w)
}

func diffBadge(r *diff.RunDiff) string {
	if r.Verdict == "" {
		return "➖ NOT JUDGED"
	}
	return badge(r.Verdict)
}

func diffOverview(r *diff.RunDiff) []string {
	var before, after, change, broken, fixed string
	if i := slices.IndexFunc(r.Metrics, func(m diff.MetricDiff) bool { return m.Name == "score" }); i >= 0 {
		before, after, change = outline.Change(r.Metrics[i])
	}
	if g := r.Gate; g != nil {
		// What is judged is the change over the paired cases alone.
		change, broken = "", explain.Count(len(r.Changes.Broken))
		fixed = explain.Count(len(r.Changes.Fixed) + len(r.Improved))
		if g.Value != nil {
			change = explain.Estimate("diff", *g.Value, g.Interval)
		}
	}
	title, agent := code(outline.Title(r.Name, r.Ordinal)), code(outline.Agent(r.Agent))
	return []string{diffBadge(r), title, agent, before, after, change, broken, fixed}
}

func diffAccount(r *diff.RunDiff) string {
	var d document
	title, agent := code(outline.Title(r.Name, r.Ordinal)), code(outline.Agent(r.Agent))
	d.say(strings.TrimSpace("### "+diffBadge(r)+" "+title+" "+agent), code(r.VerdictNote))
	d.caveats(outline.DiffCaveats(r))
	for _, remark := range r.Remarks {
		d.say("> " + code(remark))
	}

	broken, fixed := r.Split()
	fixed = slices.Clone(fixed)
	slices.Reverse(fixed)
	if len(broken) > 0 {
		rerun := explain.Rerun(&r.New.Plan, &r.New.Cases[broken[0].New])
		summary := explain.Plural(len(broken), "case") + " regressed"
		d.say(fold(summary, r.Verdict != scenario.Pass, moved(r, broken), fence("sh", rerun)))
	}
	if len(fixed) > 0 {
		d.say(fold(explain.Plural(len(fixed), "case")+" improved", false, moved(r, fixed)))
	}
	for _, list := range outline.Unpaired(&r.Changes) {
		summary := explain.Plural(len(list.Names), "case") + " " + strings.ToLower(list.Label) + ", and so not compared"
		d.say(fold(summary, false, fence("text", safetext.Clip(strings.Join(list.Names, "\n"), 2*maxSpan))))
	}
	if r.Old != nil && r.New != nil && len(r.Metrics) > 0 {
		table := head("Metric", "Old", "New", "Change")
		for _, m := range r.Metrics[:min(len(r.Metrics), maxMetrics)] {
			before, after, change := outline.Change(m)
			table += row(code(m.Name), before, after, change)
		}
		d.say(fold("Metrics", false, table+more(len(r.Metrics)-maxMetrics)))
	}
	return d.String()
}

func moved(r *diff.RunDiff, cases []diff.CaseDiff) string {
	brief := func(text string) string {
		return code(safetext.Clip(strings.Join(strings.Fields(text), " "), maxOutput))
	}
	output := func(c record.Case) string {
		if !c.Status.Completed() {
			return c.Status.String() + " " + brief(c.Error)
		}
		return brief(c.Actual)
	}
	table := head("Case", "Score", "Expected", "Old output", "New output")
	for _, c := range cases[:min(len(cases), maxMoved)] {
		now := r.New.Case(c.New)
		table += row(code(c.Name), explain.Number("", c.OldScore)+" → "+explain.Number("", c.NewScore),
			brief(now.Expected), output(r.Old.Case(c.Old)), output(now))
	}
	return table + more(len(cases)-maxMoved)
}

func more(n int) string {
	if n <= 0 {
		return ""
	}
	return "\n… and " + explain.Count(n) + " more."
}
