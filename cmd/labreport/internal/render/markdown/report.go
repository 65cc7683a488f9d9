package markdown

import (
	"io"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/style"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// maxGates is how many of a run's gates are listed, the worst first.
const maxGates = 12

// caseWidth is the columns of a code block that GitHub shows without scrolling.
const caseWidth = 100

// Report writes a report: its verdict, its problems, a row for each run, a table
// for each comparison, and then the gates and worst cases of what did not pass, as
// far as they fit.
func Report(w io.Writer, r *record.Report) error {
	var d document
	o := explain.Options{Cases: listed, Width: caseWidth, All: style.Of(w).All}
	d.say("## "+badge(r.Verdict)+" · labtest", explain.RunTotals(r.Runs)+".",
		code(strings.Join(outline.Provenance(r), " · ")))
	d.problems(r.Problems)

	var singles, detailed []*outline.Section
	for _, s := range outline.Sections(r) {
		first := s.Runs[0]
		if len(s.Runs) == 1 {
			singles = append(singles, s)
		}
		if o.All || !explain.Quiet(first) || len(explain.Of(s.Runs, o).Details) > 0 {
			detailed = append(detailed, s)
		}
	}
	d.table([]string{"Verdict", "Run", "Agent", "Score", "Cases", "Errors", "Latency p95", "Notes"},
		len(singles), "more run", func(i int) []string { return overview(singles[i].Title(), singles[i].Runs[0]) })
	d.fill(tableEnd, len(r.Notices), "more note", func(i int) string {
		return "> **Note:** " + code(r.Notices[i].String()) + "\n\n"
	})
	repeats := outline.Repeats(r)
	for _, cells := range repeats {
		cells[0], cells[2] = code(cells[0]), code(cells[2])
	}
	d.table([]string{"Repeated run", "Passed", "Metric", "Mean", "Std dev", "Range"},
		len(repeats), "more row", func(i int) []string { return repeats[i] })
	d.fill(maxBytes, len(detailed), "more detailed account", func(i int) string {
		if s := detailed[i]; len(s.Runs) == 1 {
			return account(s, s.Runs[0], o)
		}
		return comparison(detailed[i], o)
	})
	return d.writeTo(w)
}

func overview(title string, r *record.Run) []string {
	verdict := badge(r.Verdict)
	if labels := outline.Labels(r); labels != nil {
		verdict += " _(" + strings.Join(labels, ", ") + ")_"
	}
	cells := []string{verdict, code(title), code(outline.Agent(r.Agent))}
	for _, metric := range []string{"score", "cases", "errors", "latency_p95_ms"} {
		cells = append(cells, explain.Figure(r, metric))
	}
	var notes []string
	switch {
	case !explain.Quiet(r): // its account follows
	case !r.Kind.Scored():
		notes = []string{explain.Of([]*record.Run{r}, explain.Options{}).Reason}
	case r.Excused:
		notes = []string{r.VerdictNote}
	default:
		for _, g := range r.Gates {
			if g.Metric == "score" { // whose figure is in the row already
				g.Note = "want " + g.Rule
			}
			notes = append(notes, g.Note)
		}
		notes = slices.Concat(notes, explain.Corrected(r), explain.Limits(r))
	}
	return append(cells, code(strings.Join(notes, "; ")))
}

// comparison writes the agents as one table, best first.
func comparison(s *outline.Section, o explain.Options) string {
	var d document
	standing := explain.Compare(s.Runs)
	verdict := badge(standing.Verdict)
	if standing.Advisory {
		verdict += " _(advisory)_"
	}
	d.say("### "+verdict+" "+code(s.Title()), code(standing.Reason))

	columns := explain.Filled(standing.Rows)
	d.fill(maxBytes/4, len(standing.Rows), "more agent", func(n int) string {
		var cells []string
		for _, i := range columns {
			cell := standing.Rows[n][i]
			// Only the figures cannot hold a user's text.
			if n == 0 || i == 0 || i == len(standing.Rows[n])-1 {
				cell = code(cell)
			}
			cells = append(cells, cell)
		}
		if n == 0 {
			return head(cells...)
		}
		return row(cells...)
	})
	d.WriteString("\n")
	if len(standing.Notes) > 0 {
		d.say(fence("text", strings.Join(standing.Notes, "\n")))
	}
	cases := standing.Evidence(o)
	if o.All || !s.Runs[0].Kind.Scored() {
		cases = explain.SideBySide(standing.Runs, o)
	}
	if cases != "" {
		d.say(fold("Cases", false, fence("text", cases)))
	}
	for i := 0; o.All && i < len(standing.Runs); i++ {
		d.WriteString(account(s, standing.Runs[i], o))
	}
	return d.String()
}

func account(s *outline.Section, r *record.Run, o explain.Options) string {
	var d document
	d.say(strings.TrimSpace("### " + badge(r.Verdict) + " " + code(s.Title()) + " " + code(outline.Agent(r.Agent))))
	if !outline.GatesExplain(r) {
		d.say(code(r.VerdictNote))
	}
	d.gates(outline.Gates(r))
	if r.Advisory && !r.Race {
		d.say("> **advisory:** its verdict does not count towards the report's.")
	}

	lines := explain.Remarks(r)
	if r.Summary != "" {
		lines = slices.Insert(lines, 0, r.Summary)
	}
	if r.Kind == record.Scenario || o.All {
		lines = append(lines, outline.Listing(r.Metrics)...)
	}
	if len(lines) > 0 {
		d.say(fence("text", strings.Join(lines, "\n")))
	}

	if worst, all := explain.Worst(r, listed); len(worst) > 0 {
		var cases []string
		for _, i := range worst {
			cases = append(cases, explain.Case(r, i, o))
		}
		summary := explain.Plural(all, "case") + " did not pass"
		if all > len(worst) {
			summary += "; the worst " + explain.Count(len(worst))
		}
		d.say(fold(summary, r.Verdict != scenario.Pass && len(s.Runs) == 1,
			fence("text", strings.Join(cases, "\n\n")), fence("sh", explain.Rerun(&r.Plan, &r.Cases[worst[0]]))))
	}
	if len(s.Runs) == 1 && r.Kind == record.SideBySide {
		d.say(fold("Responses", false, fence("text", explain.SideBySide(s.Runs, o))))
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
