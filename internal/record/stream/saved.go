package stream

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// ErrNoReport is wrapped by the error for JSON that is some other document.
var ErrNoReport = errors.New(`this JSON is not a report of labreport: it has no "schema" and "runs"`)

// A member is read by a function as the decoder reaches it, so that it is never in
// memory as a whole.
type member func(*jsontext.Decoder) error

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (read member) UnmarshalJSONFrom(dec *jsontext.Decoder) error { return read(dec) }

func readSaved(r io.Reader, spool *record.Spool) (*record.Report, error) {
	report, hasRuns := new(record.Report), false
	saved := struct {
		*record.Report
		Schema member `json:"schema"`
		Runs   member `json:"runs"`
	}{Report: report}
	// A newer version is refused at once, before any field whose meaning may have changed.
	saved.Schema = func(dec *jsontext.Decoder) error {
		if err := json.UnmarshalDecode(dec, &report.Schema); report.Schema <= record.Schema {
			return err
		}
		return ErrNoReport
	}
	saved.Runs = func(dec *jsontext.Decoder) error {
		hasRuns = true
		return eachElement(dec, func() error {
			run, err := readRun(dec, spool)
			report.Runs = append(report.Runs, run)
			return err
		})
	}
	dec := jsontext.NewDecoder(r, record.JSON)
	switch err := json.UnmarshalDecode(dec, &saved); {
	case report.Schema > record.Schema:
		return nil, fmt.Errorf("the report has schema %d, and this labreport reads schema %d: "+
			"install a newer labreport", report.Schema, record.Schema)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the report is cut short: %w", err)
	case err != nil:
		return nil, fmt.Errorf("the report is damaged or was edited: %w", err)
	case report.Schema < 1 || !hasRuns:
		return nil, ErrNoReport
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the report: name each report as a file of its own")
	}

	record.ShareMedia(report.Runs)
	// The verdict follows from the runs and problems, but is never made better.
	claimed, note := report.Verdict.And(scenario.Pass), report.VerdictNote
	if report.Conclude(); claimed.And(report.Verdict) != report.Verdict {
		report.Problems = append(report.Problems,
			record.Problem{Verdict: claimed, Note: cmp.Or(note, "the saved report's verdict is "+string(claimed))})
		report.Conclude()
	}
	return report, spool.Err()
}

func readRun(dec *jsontext.Decoder, spool *record.Spool) (*record.Run, error) {
	run := &record.Run{Details: spool}
	type savedRun struct { // named, since an error quotes the type
		*record.Run
		Cases member        `json:"cases"`
		Files []record.File `json:"media"`
	}
	saved := savedRun{Run: run, Cases: func(dec *jsontext.Decoder) error { return readCases(dec, run, spool) }}
	if err := json.UnmarshalDecode(dec, &saved); err != nil {
		return nil, err
	}
	run.Media = saved.Files
	run.Verdict = run.Verdict.And(scenario.Pass)
	run.Kind = cmp.Or(run.Kind, record.Eval)
	run.Sort()
	return run, checkPlan(&run.Plan)
}

func readCases(dec *jsontext.Decoder, run *record.Run, spool *record.Spool) error {
	const unset = record.Status(math.MaxUint8)
	var c record.SavedCase
	return eachElement(dec, func() error {
		// A report need not have more of a case than its texts and its score.
		c = record.SavedCase{}
		c.Index, c.Status = len(run.Cases), unset
		if err := json.UnmarshalDecode(dec, &c); err != nil {
			return err
		}
		c.Restore()
		switch {
		case c.Score < 0 || c.Score > 1:
			return fmt.Errorf("the score %v is outside [0, 1]", c.Score)
		case c.Index < 0 || c.Trial < 0:
			return errors.New("an index or a trial is negative")
		case c.Status != unset:
		case c.Error != "":
			c.Status, c.Score = record.Errored, 0
		case c.Score >= cmp.Or(run.Threshold, 1):
			c.Status = record.Passed
		default:
			c.Status = record.Wrong
		}
		spool.Add(run, c.Case)
		return nil
	})
}

// eachElement calls read for each element of an array. It takes null as empty.
func eachElement(dec *jsontext.Decoder, read func() error) error {
	open, err := dec.ReadToken()
	if err != nil || open.Kind() == 'n' {
		return err
	}
	if open.Kind() != '[' {
		return errors.New("want an array")
	}
	for dec.PeekKind() != ']' {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = dec.ReadToken()
	return err
}
