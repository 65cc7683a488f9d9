package markdown

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// maxGates is how many of a run's gates are listed, the worst first.
const maxGates = 12

// Report writes a report: its verdict, its problems, a table of its runs, and
// then each run's gates and worst cases, as far as they fit.
func Report(w io.Writer, r *record.Report) error {
	var d document
	note := code(r.VerdictNote)
	if r.Verdict == scenario.Pass {
		note = outline.Passed(r) + "."
	}
	d.say("## "+badge(r.Verdict)+" · labtest", note, code(strings.Join(outline.Provenance(r), " · ")))
	d.problems(r.Problems)

	sections := outline.Sections(r)
	type member struct {
		*outline.Section
		run *record.Run
	}
	var members []member
	for _, s := range sections {
		for _, run := range s.Runs {
			members = append(members, member{s, run})
		}
	}
	if len(members) > 0 {
		d.WriteString(head("Verdict", "Run", "Agent", "Score", "Cases", "Errors", "Latency p95"))
		d.fill(tableEnd, len(members), "more run", func(i int) string {
			return overview(members[i].Title(), members[i].run)
		})
		d.WriteString("\n")
	}
	if rows := outline.Repeats(r); len(rows) > 0 {
		d.WriteString(head("Repeated run", "Passed", "Metric", "Mean", "Std dev", "Range"))
		d.fill(tableEnd, len(rows), "more row", func(i int) string {
			cells := rows[i]
			cells[0], cells[2] = code(cells[0]), code(cells[2])
			return row(cells...)
		})
		d.WriteString("\n")
	}
	d.fill(maxBytes, len(members), "more detailed account", func(i int) string {
		return account(members[i].Section, members[i].run)
	})
	return d.writeTo(w)
}

func overview(title string, r *record.Run) string {
	verdict := badge(r.Verdict)
	if labels := outline.Labels(r); labels != nil {
		verdict += " _(" + strings.Join(labels, ", ") + ")_"
	}
	cells := []string{verdict, code(title), code(outline.Agent(r.Agent))}
	for _, metric := range []string{"score", "cases", "errors", "latency_p95_ms"} {
		text := ""
		if x := r.Metrics.Float(metric); !math.IsNaN(x) {
			text = outline.Estimate(metric, x, outline.Interval(r, metric))
		}
		cells = append(cells, text)
	}
	return row(cells...)
}

func account(s *outline.Section, r *record.Run) string {
	var d document
	d.say(strings.TrimSpace("### " + badge(r.Verdict) + " " + code(s.Title()) + " " + code(outline.Agent(r.Agent))))
	if !outline.GatesExplain(r) {
		d.say(code(r.VerdictNote))
	}
	d.gates(outline.Gates(r))
	d.caveats(outline.Caveats(r))

	lines := explain.Remarks(r)
	if r.Summary != "" {
		lines = slices.Insert(lines, 0, r.Summary)
	}
	if r.Kind == record.Scenario {
		lines = append(lines, outline.Listing(r.Metrics)...)
	}
	if len(lines) > 0 {
		d.say(fence("text", strings.Join(lines, "\n")))
	}

	if worst, all := explain.Worst(r, listed); len(worst) > 0 {
		var cases []string
		for _, i := range worst {
			cases = append(cases, explain.Case(r, i))
		}
		summary := explain.Plural(all, "case") + " did not pass"
		if all > len(worst) {
			summary += "; the worst " + explain.Count(len(worst))
		}
		d.say(fold(summary, r.Verdict != scenario.Pass && len(s.Runs) == 1,
			fence("text", strings.Join(cases, "\n\n")), fence("sh", explain.Rerun(&r.Plan, &r.Cases[worst[0]]))))
	}
	if last := len(s.Runs) - 1; last > 0 && r == s.Runs[last] {
		if text := explain.SideBySide(s.Runs, listed); text != "" {
			d.say(fold("Side by side", false, fence("text", text)))
		}
	}
	return d.String()
}

func (d *document) gates(gates []record.Gate) {
	var lines []string
	for _, g := range gates[:min(len(gates), maxGates)] {
		line := "- " + sign(g.Verdict) + " " + code(g.Note)
		if gap := outline.Gap(g); gap != "" {
			line += " **" + gap + "**"
		}
		lines = append(lines, line)
	}
	if more := len(gates) - maxGates; more > 0 {
		lines = append(lines, "- and "+explain.Plural(more, "more gate"))
	}
	d.say(strings.Join(lines, "\n"))
}
