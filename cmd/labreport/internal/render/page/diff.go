package page

import (
	"cmp"
	"fmt"
	"io"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
)

type diffView struct {
	Banner   banner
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
	Unpaired       []outline.List
}

// Diff writes a diff as a page.
func Diff(w io.Writer, d *diff.Diff) error {
	view := diffView{Problems: newProblems(d.Problems), Banner: banner{
		Title: outline.Word(d.Verdict) + " · labtest diff", Tone: tone(d.Verdict), Word: outline.Word(d.Verdict),
		Note:  cmp.Or(d.VerdictNote, fmt.Sprintf("no score fell by more than %g", d.Margin)),
		Facts: []string{"old: " + outline.Origin(d.Old), "new: " + outline.Origin(d.New)},
	}}
	var tables []*table
	for i, run := range d.Runs {
		v := newRunDiffView(run)
		v.ID, v.Open = sectionID(i), startsOpen(i, len(d.Runs), run.Verdict)
		view.Runs = append(view.Runs, v)
		if len(run.Cases) > 0 {
			tables = append(tables, diffTable(v.ID, run))
		}
	}
	return write(w, "diff", view, tables)
}

func newRunDiffView(run *diff.RunDiff) runDiffView {
	v := runDiffView{
		RunDiff: run, Tone: "none", Word: "NOT JUDGED", Note: run.VerdictNote,
		Caveats: outline.DiffCaveats(run), Unpaired: outline.Unpaired(&run.Changes),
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
		v.Figures = append(append(v.Figures, countFigure("Paired", run.Changes.Paired, "")), changeFigures(&run.Changes, 1)...)
		if gate.Note == run.VerdictNote {
			v.Note = ""
		}
	}
	return v
}

// diffTable shows the old and the new run as two agents.
func diffTable(id string, run *diff.RunDiff) *table {
	t := &table{id: id, runs: []*record.Run{run.Old, run.New}, Agents: []string{"Old", "New"}, Reference: new(0), Scored: true, Diff: true}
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
