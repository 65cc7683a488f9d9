package page

import (
	"cmp"
	"fmt"
	"io"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

type diffView struct {
	Banner   Banner
	HasCases bool
	Problems problems
	Runs     []runDiffView
}

type runDiffView struct {
	*diff.RunDiff
	ID, Tone, Word string
	Open           bool
	Note           string // unless the gate says the same
	Gauge          *gateView
	Caveats        []outline.Caveat
	Figures        []figure
	Table          [][4]string
	Unpaired       []explain.List
}

// Diff writes a diff as a page.
func Diff(w io.Writer, d *diff.Diff) error { return OfDiff(d).writeFile(w) }

// OfDiff arranges a diff.
func OfDiff(d *diff.Diff) *Page {
	view := &diffView{Problems: newProblems(d.Problems), Banner: Banner{
		Tone: tone(d.Verdict), Word: outline.Word(d.Verdict),
		Note:  cmp.Or(d.VerdictNote, fmt.Sprintf("no score fell by more than %g", d.Margin)),
		Facts: []string{"old: " + outline.Origin(d.Old), "new: " + outline.Origin(d.New)},
	}}
	p := &Page{Title: view.Banner.Word + " · labtest diff", template: "diff", view: view}
	for i, id := range sectionIDs(d.Runs, func(r *diff.RunDiff) record.Identity { return r.Identity }) {
		run := d.Runs[i]
		v := newRunDiffView(run)
		v.ID, v.Open = id, startsOpen(i, len(d.Runs), run.Verdict)
		view.Runs = append(view.Runs, v)
		if len(run.Cases) > 0 {
			view.HasCases, p.tables = true, append(p.tables, diffTable(id, run))
		}
	}
	return p
}

func newRunDiffView(run *diff.RunDiff) runDiffView {
	v := runDiffView{
		RunDiff: run, Tone: "none", Word: "NOT JUDGED", Note: run.VerdictNote,
		Caveats: outline.DiffCaveats(run), Unpaired: outline.Unpaired(&run.Changes),
	}
	if len(run.NotRun) > 0 {
		v.Unpaired = append(v.Unpaired, explain.List{Label: "Left out", Names: run.NotRun})
	}
	if run.Verdict != "" {
		v.Tone, v.Word = tone(run.Verdict), outline.Word(run.Verdict)
	}
	for _, m := range run.Metrics {
		before, after, change := outline.Change(m)
		v.Table = append(v.Table, [4]string{m.Name, before, after, change})
		if m.Name == "score" {
			v.Figures = append(v.Figures, figure{Label: "Score", Value: before + " → " + after})
		}
	}
	if run.Gate != nil {
		// A gate that holds on runs which cannot be trusted has not passed.
		gate := *run.Gate
		gate.Verdict = gate.Verdict.And(run.Verdict)
		v.Gauge = new(newGateView(gate, &record.Result{}))
		fell, rose := run.Split()
		v.Figures = append(v.Figures, countFigure("Paired", run.Changes.Paired, ""),
			countFigure("Regressed", len(fell), "regressed"), countFigure("Improved", len(rose), "improved"))
		v.Figures = append(v.Figures, unpairedFigures(&run.Changes)...)
		if gate.Note == run.VerdictNote {
			v.Note = ""
		}
	}
	return v
}

// diffTable shows the old and the new run as two agents.
func diffTable(id string, run *diff.RunDiff) *table {
	t := newTable(id, []*record.Run{run.Old, run.New}, nil)
	t.Agents, t.Diff = []string{"Old", "New"}, true
	for _, c := range run.Cases {
		moved := outline.Fixed
		if c.Broken() {
			moved = outline.Broken
		}
		t.rows = append(t.rows, outline.Row{Name: c.Name, Sides: []outline.Side{
			{Calls: []int{c.Old}, Score: c.OldScore},
			{Calls: []int{c.New}, Score: c.NewScore, Flags: moved | outline.FlagsOf(run.New.Cases[c.New].Status)},
		}})
	}
	return t
}
