package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
)

func diffText(w io.Writer, d *diff.Diff) error {
	p := newPen(w)
	p.lines(0, "old: "+originText(d.Old)+"\nnew: "+originText(d.New)+"\n")
	for _, r := range d.Runs {
		p.heading(cmp.Or(r.New, r.Old).Identity())
		if r.Verdict == "" {
			p.lines(1, safetext.Line(r.VerdictNote))
		} else {
			p.lines(1, p.verdict(r.Verdict, r.VerdictNote))
		}
		if r.Old != nil && r.New != nil {
			p.changes(r)
		}
		p.lines(0, "")
	}
	for _, problem := range d.Problems {
		if problem.Note != d.VerdictNote {
			p.problem(problem)
		}
	}
	p.lines(0, p.verdict(d.Verdict, cmp.Or(d.VerdictNote, fmt.Sprintf("no regression beyond %v", d.Margin))))
	return p.err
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

func (p *pen) changes(r *diff.RunDiff) {
	// A run's main metrics are always shown. Any other is if it moved, though the
	// finer figures of latency always do.
	rows := [][]string{{"metric", "old", "new", "change"}}
	for _, m := range r.Metrics {
		both := m.Old != nil && m.New != nil
		minor := both && *m.Old == *m.New ||
			r.New.Kind.Scored() && (strings.HasPrefix(m.Name, "latency_") || strings.HasPrefix(m.Name, "score_"))
		if minor && !slices.Contains(record.Headlines, m.Name) || len(rows) > textMetrics {
			continue
		}
		change := ""
		if both && *m.Old != *m.New {
			if change = explain.Number(m.Name, *m.New-*m.Old); *m.New > *m.Old && !strings.HasPrefix(change, "+") {
				change = "+" + change
			}
		}
		rows = append(rows, []string{m.Name, numberCell(m.Name, m.Old), numberCell(m.Name, m.New), change})
	}
	p.table(rows)

	var broken, fixed []string
	for _, c := range r.Cases {
		if c.Broken() {
			broken = append(broken, c.Name)
		} else {
			fixed = append(fixed, c.Name)
		}
	}
	const shown = 5
	for _, c := range r.Cases[:min(shown, len(broken))] {
		// The account of a case tells a baseline's score, so the old run stands in.
		run := *r.New
		outcome := run.Cases[c.New]
		outcome.Baseline = &r.Old.Cases[c.Old].Score
		run.Cases = []record.Outcome{outcome}
		p.lines(1, "\n"+explain.Case(&run, 0))
		const label = "was:      "
		was := safetext.Block(strings.TrimSpace(safetext.Clip(r.Old.Case(c.Old).Actual, 4*textWidth)))
		p.lines(2, label+strings.ReplaceAll(cmp.Or(was, "(empty)"), "\n", "\n"+strings.Repeat(" ", len(label))))
	}
	if len(broken) > 0 {
		p.lines(1, "\nrerun one: "+explain.Rerun(&r.New.Plan, &r.New.Cases[r.Cases[0].New]))
	}
	slices.Reverse(fixed)
	for _, list := range []struct {
		what  string
		names []string
		most  int
	}{
		{"broken", broken, 50}, {"fixed", fixed, shown}, {"added", r.Changes.Added, shown},
		{"removed", r.Changes.Removed, shown}, {"changed, so not paired", r.Changes.Changed, shown},
	} {
		names := list.names
		if len(names) > list.most {
			names = append(names[:list.most:list.most], "...")
		}
		p.pairs(list.what+" ("+explain.Count(len(list.names))+")", names)
	}
}

func numberCell(metric string, x *float64) string {
	if x == nil {
		return "-"
	}
	return explain.Number(metric, *x)
}
