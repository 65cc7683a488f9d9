package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/style"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	textIndent   = "    "
	defaultWidth = 100
)

// A pen writes lines of text. The first error waits for Flush.
type pen struct {
	*bufio.Writer
	coloured bool
	options  explain.Options
}

func newPen(w io.Writer) *pen {
	const cases = 3
	wishes := style.Of(w)
	p := &pen{Writer: bufio.NewWriter(w), coloured: wishes.Colour}
	width := max(cmp.Or(wishes.Width, defaultWidth), 4*len(textIndent))
	p.options = explain.Options{Cases: cases, Width: width, All: wishes.All, Paint: p.paint}
	return p
}

// lines writes text that is already safe, with each line indented by depth steps.
func (p *pen) lines(depth int, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			line = strings.Repeat(textIndent, depth) + line
		}
		fmt.Fprintln(p, line)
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
	return strings.TrimSpace(p.options.Label(v) + "  " + safetext.Line(note))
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
		fits := func(item string) bool { return len(textIndent+line+"  "+item) <= p.options.Width }
		for items = items[1:]; len(items) > 0 && fits(items[0]); items = items[1:] {
			line += "  " + safetext.Line(items[0])
		}
		p.lines(1, p.style(line, color.Faint))
		start = strings.Repeat(" ", len(start))
	}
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
		p.lines(depth, output+"\n")
	}
}

func spreadCells(s record.Spread) (cells []string) {
	for _, x := range []float64{s.Mean, s.StdDev, s.Min, s.Max} {
		cells = append(cells, explain.Number(s.Metric, x))
	}
	return cells
}

// table writes rows in columns under the first, which names them. A column that
// is empty is left out, and one that is named "verdict" is coloured.
func (p *pen) table(rows [][]string) {
	for _, row := range rows {
		for i := range row {
			row[i] = safetext.Line(row[i])
		}
	}
	lines := explain.Table(rows, func(row, column int, cell string) string {
		if row == 0 {
			return p.style(cell, color.Faint)
		} else if rows[0][column] == "verdict" {
			return p.paint(scenario.Verdict(cell), cell)
		}
		return cell
	})
	for _, line := range lines {
		p.lines(1, line)
	}
}
