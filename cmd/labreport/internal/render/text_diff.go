package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

func diffText(w io.Writer, d *diff.Diff) error {
	p := newPen(w)
	p.lines(0, "old: "+originText(d.Old)+"\nnew: "+originText(d.New)+"\n")
	for _, r := range d.Runs {
		p.heading(r.Identity)
		if r.Verdict == "" {
			p.lines(1, safetext.Line(r.VerdictNote))
		} else {
			p.lines(1, p.verdict(r.Verdict, r.VerdictNote))
		}
		for _, remark := range r.Remarks {
			p.lines(1, safetext.Line(remark))
		}
		if r.Old != nil && r.New != nil {
			p.metricChanges(r)
			p.caseChanges(r)
		}
		p.lines(0, "")
	}
	for _, problem := range d.Problems {
		p.problem(problem)
	}
	note := cmp.Or(d.VerdictNote, fmt.Sprintf("no regression beyond %v", d.Margin))
	if d.Verdict != scenario.Pass { // the reasons are above
		counts := map[string]int{}
		for _, r := range d.Runs {
			counts[cmp.Or(string(r.Verdict), "new")]++
		}
		note = explain.Total("run", []string{"pass", "fail", "inconclusive", "new"}, counts)
	}
	p.lines(0, p.verdict(d.Verdict, note))
	return p.Flush()
}

func originText(o diff.Origin) string {
	words := []string{o.File}
	if !o.Started.IsZero() {
		words = append(words, o.Started.Local().Format(textTime))
	}
	if o.Commit != "" {
		words = append(words, o.Commit)
	}
	return safetext.Line(strings.Join(append(words, "verdict "+string(o.Verdict)), ", "))
}

func (p *pen) metricChanges(r *diff.RunDiff) {
	const mostRows = 12
	rows := [][]string{{"metric", "old", "new", "change"}}
	for _, m := range r.Metrics {
		both, kind := m.Old != nil && m.New != nil, metric.Of(m.Name)
		moved := !both || *m.Old != *m.New
		// Timings and the ends of intervals always move, and say little.
		minor := r.New.Kind.Scored() && (kind.Timed() || kind.Quality && !kind.Mean)
		news := slices.Contains(record.Headlines, m.Name) || moved && !minor
		if !p.options.All && (!news || len(rows) > mostRows) {
			continue
		}
		change := ""
		if both && moved {
			if change = explain.Number(m.Name, *m.New-*m.Old); *m.New > *m.Old && !strings.HasPrefix(change, "+") {
				change = "+" + change
			}
		}
		rows = append(rows, []string{m.Name, numberCell(m.Name, m.Old), numberCell(m.Name, m.New), change})
	}
	p.table(rows)
}

func (p *pen) caseChanges(r *diff.RunDiff) {
	fell, _ := r.Split()
	changes := r.Changes
	changes.Broken = nil
	for _, c := range fell { // the largest fall first
		changes.Broken = append(changes.Broken, c.Name)
	}
	o := p.options
	o.Width -= len(textIndent)
	for _, line := range o.Lines(explain.Moved(changes, r.Improved)...) {
		p.lines(1, line)
	}
	if !o.All {
		fell = fell[:min(o.Cases, len(fell))]
	}
	if len(fell) == 0 {
		return
	}
	p.lines(0, "")
	for _, c := range fell {
		// The account of a case tells a baseline's score, so the old run stands in.
		run := *r.New
		outcome := run.Cases[c.New]
		outcome.Baseline = &r.Old.Cases[c.Old].Score
		run.Cases = []record.Outcome{outcome}
		p.lines(1, explain.Case(&run, 0, o)+o.Field("was", r.Old.Case(c.Old).Actual))
	}
	p.lines(1, "rerun one: "+explain.Rerun(&r.New.Plan, &r.New.Cases[fell[0].New]))
}

func numberCell(metric string, x *float64) string {
	if x == nil {
		return "-"
	}
	return explain.Number(metric, *x)
}
