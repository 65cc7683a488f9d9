package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// An entry is the account of one call of labtest.
type entry struct {
	explain.Account
	name string
	runs []*record.Run
}

// reportText puts what matters most last, where a terminal or a CI log ends.
func reportText(w io.Writer, r *record.Report) error {
	p := newPen(w)
	entries, nameWidth := p.entries(r.Runs)
	for _, v := range []scenario.Verdict{scenario.Pass, scenario.Inconclusive, scenario.Fail} {
		for _, e := range entries {
			if e.Advisory && v == scenario.Pass || !e.Advisory && e.Verdict.And(scenario.Pass) == v {
				p.entry(e, nameWidth)
			}
		}
		if v == scenario.Pass {
			for _, n := range r.Notices {
				p.lines(0, p.paint(scenario.Inconclusive, "NOTE")+"  "+safetext.Line(n.String()))
			}
			p.repeats(r.Repeats)
		}
		for _, problem := range r.Problems {
			if problem.Verdict.And(scenario.Inconclusive) == v {
				p.problem(problem)
			}
		}
	}
	p.lines(0, p.options.Label(r.Verdict)+"  "+textTotals(r))
	return p.Flush()
}

// entries returns the accounts of a report's runs, and the width that lines up
// what follows their names.
func (p *pen) entries(runs []*record.Run) (entries []entry, nameWidth int) {
	const widest = 32 // one long name must not push all the others aside
	severalPackages := slices.ContainsFunc(runs, func(r *record.Run) bool { return r.Package != runs[0].Package })
	for _, call := range record.Calls(runs) {
		name := outline.Title(call[0].Name, call[0].Ordinal)
		if pkg := call[0].Package; severalPackages && pkg != "" {
			name = pkg[strings.LastIndexByte(pkg, '/')+1:] + "." + name // as -name takes it
		}
		o := p.options
		o.Width -= len(textIndent)
		e := entry{explain.Of(call, o), safetext.Line(name), call}
		if entries = append(entries, e); len(e.name) <= widest {
			nameWidth = max(nameWidth, len(e.name))
		}
	}
	return entries, nameWidth
}

func (p *pen) entry(e entry, nameWidth int) {
	name := p.style(e.name, color.Bold) + strings.Repeat(" ", max(nameWidth-len(e.name), 0))
	p.lines(0, strings.TrimSpace(e.Label(p.options)+"  "+name+"  "+e.Reason))
	if p.options.All {
		for _, r := range e.runs {
			p.lines(1, p.style(safetext.Line(strings.TrimSpace(r.Package+" "+r.Identity().String())), color.Faint))
			p.pairs("metrics", metricWords(r))
			p.pairs("tags", tagWords(r.Tags))
		}
	}
	if len(e.Details) > 0 {
		p.lines(1, strings.Join(e.Details, "\n")+"\n")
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
			words = append(words, name+"="+fmt.Sprint(r.Metrics[name]))
		}
	}
	return words
}

func (p *pen) repeats(repeats []record.Repeat) {
	for _, r := range repeats {
		p.heading(r.Identity)
		p.lines(1, fmt.Sprintf("repeated: %s of %s passed", explain.Count(r.Passed), explain.Plural(r.Runs, "run")))
		rows := [][]string{{"metric", "mean", "sd", "min", "max"}}
		for _, s := range r.Spreads {
			rows = append(rows, append([]string{s.Metric}, spreadCells(s)...))
		}
		p.table(rows)
		p.lines(0, "")
	}
}

func textTotals(r *record.Report) string {
	text := explain.RunTotals(r.Runs)
	if len(r.Problems) > 0 {
		text += "; " + explain.Plural(len(r.Problems), "other problem")
	}
	if t := r.Tests; t != (record.Tests{}) {
		text += "; " + explain.Total("test", []string{"passed", "failed", "skipped"},
			map[string]int{"passed": t.Passed, "failed": t.Failed, "skipped": t.Skipped})
	}
	return text
}
