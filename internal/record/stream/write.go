package stream

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/record"
)

// An Array is written an element at a time, so it is never in memory whole.
type Array struct {
	Length  int
	Element func(int) any
}

// MarshalJSONTo implements json.MarshalerTo.
func (a Array) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for i := range a.Length {
		if err := json.MarshalEncode(enc, a.Element(i)); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndArray)
}

// WriteJSON writes v in the manner of a report.
func WriteJSON(w io.Writer, v any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, record.JSON, jsontext.WithIndent(" ")), v)
}

// WriteReport writes the JSON report, which [Read] reads.
func WriteReport(w io.Writer, r *record.Report) error {
	type savedRun struct {
		*record.Run
		Cases Array         `json:"cases"`
		Files []record.File `json:"media,omitempty"`
	}
	var saved record.SavedCase
	var sent record.SentFiles
	return WriteJSON(w, struct {
		*record.Report
		Runs Array `json:"runs"`
	}{r, Array{len(r.Runs), func(i int) any {
		run := r.Runs[i]
		var files []record.File
		for _, f := range run.Media {
			files = append(files, sent.Once(f))
		}
		return savedRun{run, Array{len(run.Cases), func(i int) any {
			saved.Set(run.Case(i))
			return &saved
		}}, files}
	}}})
}
