package render

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/record"
)

// A jsonArray is written an element at a time, so it is never in memory whole.
type jsonArray struct {
	length  int
	element func(int) any
}

// MarshalJSONTo implements json.MarshalerTo.
func (a jsonArray) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for i := range a.length {
		if err := json.MarshalEncode(enc, a.element(i)); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndArray)
}

func encodeJSON(w io.Writer, v any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, record.JSON, jsontext.WithIndent(" ")), v)
}

func reportJSON(w io.Writer, r *record.Report) error {
	type savedRun struct {
		*record.Run
		Cases jsonArray `json:"cases"`
	}
	var saved record.SavedCase
	return encodeJSON(w, struct {
		*record.Report
		Runs jsonArray `json:"runs"`
	}{r, jsonArray{len(r.Runs), func(i int) any {
		run := r.Runs[i]
		return savedRun{run, jsonArray{len(run.Cases), func(i int) any {
			saved.Set(run.Case(i))
			return &saved
		}}}
	}}})
}

func diffJSON(w io.Writer, d *record.Diff) error {
	type savedCase struct {
		record.CaseDiff
		Old record.SavedCase `json:"old"`
		New record.SavedCase `json:"new"`
	}
	type savedRun struct {
		*record.RunDiff
		Cases jsonArray `json:"cases"`
	}
	return encodeJSON(w, struct {
		*record.Diff
		Runs jsonArray `json:"runs"`
	}{d, jsonArray{len(d.Runs), func(i int) any {
		run := d.Runs[i]
		return savedRun{run, jsonArray{len(run.Cases), func(i int) any {
			saved := &savedCase{CaseDiff: run.Cases[i]}
			saved.Old.Set(run.Old.Case(run.Cases[i].Old))
			saved.New.Set(run.New.Case(run.Cases[i].New))
			return saved
		}}}
	}}})
}

func historyJSON(w io.Writer, h *record.History) error { return encodeJSON(w, h) }
