package render

import (
	"io"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/history"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
)

func diffJSON(w io.Writer, d *diff.Diff) error {
	type savedCase struct {
		diff.CaseDiff
		Old record.SavedCase `json:"old"`
		New record.SavedCase `json:"new"`
	}
	type savedRun struct {
		*diff.RunDiff
		Cases stream.Array `json:"cases"`
	}
	return stream.WriteJSON(w, struct {
		*diff.Diff
		Runs stream.Array `json:"runs"`
	}{d, stream.Array{Length: len(d.Runs), Element: func(i int) any {
		run := d.Runs[i]
		return savedRun{run, stream.Array{Length: len(run.Cases), Element: func(i int) any {
			saved := &savedCase{CaseDiff: run.Cases[i]}
			saved.Old.Set(run.Old.Case(run.Cases[i].Old))
			saved.New.Set(run.New.Case(run.Cases[i].New))
			return saved
		}}}
	}}})
}

func historyJSON(w io.Writer, h *history.History) error { return stream.WriteJSON(w, h) }
