package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// Terminal marks a writer that shows colour. Text for any other is plain.
type Terminal struct{ io.Writer }

const (
	textWidth   = 100
	textIndent  = "    "
	textMetrics = 60
)

// A pen writes lines of text, and keeps its first error.
type pen struct {
	w        io.Writer
	coloured bool
	err      error
}

func newPen(w io.Writer) *pen {
	_, coloured := w.(Terminal)
	return &pen{w: w, coloured: coloured}
}

// lines writes text that is already safe, with each line indented by depth steps.
func (p *pen) lines(depth int, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			line = strings.Repeat(textIndent, depth) + line
		}
		if p.err == nil {
			_, p.err = io.WriteString(p.w, line+"\n")
		}
	}
}

func (p *pen) style(text string, attrs ...color.Attribute) string {
	if !p.coloured || text == "" {
		return text
	}
	c := color.New(attrs...)
	c.EnableColor()
	return c.Sprint(text)
}

func (p *pen) paint(v scenario.Verdict, text string) string {
	hue := map[scenario.Verdict]color.Attribute{scenario.Pass: color.FgGreen, scenario.Fail: color.FgRed}[v]
	return p.style(text, cmp.Or(hue, color.FgYellow), color.Bold)
}

// verdict returns a verdict in capitals, and its reason.
func (p *pen) verdict(v scenario.Verdict, note string) string {
	v = v.And(scenario.Pass)
	return strings.TrimSpace(p.paint(v, strings.ToUpper(string(v))) + " " + safetext.Line(note))
}

func (p *pen) heading(id record.Identity) {
	name := p.style(safetext.Line(id.String()), color.Bold)
	p.lines(0, strings.TrimSpace(name+"  "+p.style(safetext.Line(id.Package), color.Faint)))
}

// pairs writes a labelled list, in as many lines as it needs.
func (p *pen) pairs(label string, items []string) {
	start := label + ":"
	for len(items) > 0 {
		line := start + " " + safetext.Line(items[0])
		for items = items[1:]; len(items) > 0 && len(textIndent+line+"  "+items[0]) <= textWidth; items = items[1:] {
			line += "  " + safetext.Line(items[0])
		}
		p.lines(1, p.style(line, color.Faint))
		start = strings.Repeat(" ", len(start))
	}
}

// reportText puts what matters most last, where a terminal or a CI log ends.
func reportText(w io.Writer, r *record.Report) error {
	p := newPen(w)
	calls := record.Calls(r.Runs)
	for _, v := range []scenario.Verdict{scenario.Pass, scenario.Inconclusive, scenario.Fail} {
		for _, runs := range calls {
			worst := scenario.Pass
			for _, run := range runs {
				if run.Counts() {
					worst = worst.And(run.Verdict)
				}
			}
			if worst == v {
				p.call(runs)
			}
		}
		if v == scenario.Fail {
			p.repeats(r.Repeats)
		}
		for _, problem := range r.Problems {
			// The last line says a bare note itself.
			repeated := strings.HasPrefix(r.VerdictNote, problem.Note) && problem.Output == "" && problem.Test == ""
			if problem.Verdict.And(scenario.Inconclusive) == v && !repeated {
				p.problem(problem)
			}
		}
	}
	p.lines(0, textTotals(r))
	p.lines(0, p.verdict(r.Verdict, cmp.Or(r.VerdictNote, "every run that counts met its gates")))
	return p.err
}

// call writes the runs of one call of labtest, and the cases that explain them.
func (p *pen) call(runs []*record.Run) {
	const fewCases, manyCases = 2, 5
	together := fewCases
	for _, r := range runs {
		opts := explain.Options{Paint: p.paint}
		head := explain.Run(r, opts)
		p.heading(r.Identity())
		p.lines(1, head)
		switch {
		case r.Shard != nil && r.Excused: // its cases are for the merged run to show
			p.lines(0, "")
			together = 0
			continue
		case r.Verdict != scenario.Pass:
			opts.Cases, together = manyCases, manyCases
		case len(runs) == 1:
			opts.Cases = fewCases
		}
		p.pairs("metrics", metricWords(r))
		p.pairs("tags", tagWords(r.Tags))
		if cases := strings.TrimPrefix(explain.Run(r, opts), head+"\n"); cases != head {
			p.lines(1, cases)
		}
		p.lines(0, "")
	}
	unscored := runs[0].Kind == record.SideBySide
	if unscored && together > 0 {
		together = 2 * manyCases // the responses are all that it is for
	}
	if len(runs) > 1 || unscored {
		if text := explain.SideBySide(runs, together); text != "" {
			p.lines(1, text+"\n")
		}
	}
}

func metricWords(r *record.Run) (words []string) {
	for _, name := range record.Numbers(r) {
		value := explain.Number(name, r.Metrics.Float(name))
		if truth, ok := r.Metrics[name].(bool); ok {
			value = fmt.Sprint(truth)
		}
		words = append(words, name+"="+value)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Metrics)) {
		if _, ok := r.Number(name); !ok {
			words = append(words, name+"="+safetext.Clip(fmt.Sprint(r.Metrics[name]), textWidth))
		}
	}
	if more := len(words) - textMetrics; more > 1 {
		words = append(words[:textMetrics], fmt.Sprintf("and %s more in the JSON report", explain.Count(more)))
	}
	return words
}

func tagWords(tags map[string]string) (words []string) {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		words = append(words, key+"="+tags[key])
	}
	return words
}

func (p *pen) problem(problem record.Problem) {
	line := p.verdict(problem.Verdict.And(scenario.Inconclusive), problem.Note)
	if problem.Test != "" && problem.Package != "" {
		line += "  " + p.style(safetext.Line(problem.Package), color.Faint)
	}
	p.lines(0, line)
	if output := strings.Trim(safetext.Block(problem.Output), "\n"); output != "" {
		depth := 1
		if strings.HasPrefix(output, textIndent) { // as t.Log leaves it
			depth = 0
		}
		p.lines(depth, output)
	}
	p.lines(0, "")
}

func (p *pen) repeats(repeats []record.Repeat) {
	for _, r := range repeats {
		p.heading(record.Identity{Package: r.Package, Name: r.Name, Ordinal: r.Ordinal, Agent: r.Agent})
		p.lines(1, fmt.Sprintf("repeated: %s of %s passed", explain.Count(r.Passed), explain.Plural(r.Runs, "run")))
		rows := [][]string{{"metric", "mean", "sd", "min", "max"}}
		for _, s := range r.Spreads {
			rows = append(rows, append([]string{s.Metric}, spreadCells(s)...))
		}
		p.table(rows)
		p.lines(0, "")
	}
}

func spreadCells(s record.Spread) (cells []string) {
	for _, x := range []float64{s.Mean, s.StdDev, s.Min, s.Max} {
		cells = append(cells, explain.Number(s.Metric, x))
	}
	return cells
}

func textTotals(r *record.Report) string {
	counts := map[string]int{}
	for _, run := range r.Runs {
		if run.Counts() {
			counts[string(run.Verdict.And(scenario.Pass))]++
		} else {
			counts["advisory"]++
		}
	}
	counts["passed"], counts["failed"], counts["skipped"] = r.Tests.Passed, r.Tests.Failed, r.Tests.Skipped
	total := func(noun string, kinds ...string) string {
		var words []string
		sum := 0
		for _, kind := range kinds {
			if n := counts[kind]; n > 0 {
				sum, words = sum+n, append(words, explain.Count(n)+" "+kind)
			}
		}
		return strings.TrimSuffix(explain.Plural(sum, noun)+": "+strings.Join(words, ", "), ": ")
	}
	text := total("run", "pass", "fail", "inconclusive", "advisory")
	if r.Tests != (record.Tests{}) {
		text += "; " + total("test", "passed", "failed", "skipped")
	}
	return text
}
