package render

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/history"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	textTime    = "2006-01-02 15:04:05"
	textPoints  = 30 // rows of a series
	trendPoints = 60
)

func historyText(w io.Writer, h *history.History) error {
	p := newPen(w)
	for i, s := range h.Series {
		if i > 0 {
			p.lines(0, "")
		}
		p.heading(s.Identity)
		if trend := trendText(s); trend != "" {
			if s.Fell > 0 {
				worse := "worse by " + explain.Number(s.Metric, s.Fell)
				trend += ", " + p.paint(scenario.Fail, worse) + " in the last run"
			}
			p.lines(1, trend)
		}
		earlier := max(0, len(s.Points)-textPoints)
		if p.options.All {
			earlier = 0
		} else if earlier > 0 {
			p.lines(1, "... "+explain.Plural(earlier, "earlier run")+", which -all shows")
		}
		rows := [][]string{{"started", "commit", "verdict", cmp.Or(s.Metric, "value"), "interval", "tags", "note"}}
		for _, point := range s.Points[earlier:] {
			rows = append(rows, pointCells(s.Metric, point))
		}
		p.table(rows)
		if len(s.ByTag) > 0 {
			rows = [][]string{{"by tag", "runs", "mean", "sd", "min", "max"}}
			for _, t := range s.ByTag {
				row := []string{t.Key + "=" + t.Value, explain.Count(t.Runs)}
				rows = append(rows, append(row, spreadCells(t.Spread)...))
			}
			p.lines(0, "")
			p.table(rows)
		}
		p.warnings(1, s.Warnings)
	}
	p.warnings(0, h.Warnings)
	return p.Flush()
}

func (p *pen) warnings(depth int, warnings []string) {
	for _, warning := range warnings {
		p.lines(depth, p.paint(scenario.Inconclusive, "warning:")+" "+safetext.Line(warning))
	}
}

func pointCells(metric string, p history.Point) []string {
	return []string{
		p.Started.Local().Format(textTime), p.Commit, string(p.Verdict), numberCell(metric, p.Value),
		explain.Bracket(metric, p.Interval), strings.Join(tagWords(p.Tags), " "), strings.Join(p.Marks, ", "),
	}
}

// trendText plots the latest whole runs on one line, with a bar where the
// dataset changed.
func trendText(s history.Series) string {
	var values []float64
	changes := map[int]bool{}
	for _, p := range s.Points {
		changes[len(values)] = changes[len(values)] || p.DatasetChanged
		if p.Value != nil && !p.Partial {
			values = append(values, *p.Value)
		}
	}
	if len(values) < 2 {
		return ""
	}
	first := max(0, len(values)-trendPoints)
	low, high := slices.Min(values[first:]), slices.Max(values[first:])
	levels := []rune("▁▂▃▄▅▆▇█")
	var plot []rune
	for i := first; i < len(values); i++ {
		if changes[i] && i > first {
			plot = append(plot, '|')
		}
		height := (values[i]/2 - low/2) / (high/2 - low/2) // halved, so that no range overflows
		if math.IsNaN(height) {
			height = 0.5
		}
		plot = append(plot, levels[int(math.Round(height*float64(len(levels)-1)))])
	}
	return fmt.Sprintf("%s %s  low %s, high %s",
		safetext.Line(s.Metric), string(plot), explain.Number(s.Metric, low), explain.Number(s.Metric, high))
}
