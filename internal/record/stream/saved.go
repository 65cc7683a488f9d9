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

type savedReport struct {
	record.Report
	Schema schema    `json:"schema"`
	Runs   savedRuns `json:"runs"`
}

// A schema refuses a newer version as soon as it is read, before any field whose
// meaning may have changed.
type schema int

type newerError int

func (e newerError) Error() string {
	return fmt.Sprintf(
		"the report has schema %d, and this labreport reads schema %d: install a newer labreport", int(e),
		record.Schema)
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *schema) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	err := json.UnmarshalDecode(dec, (*int)(s))
	if *s > record.Schema {
		return newerError(*s)
	}
	return err
}

func readSaved(r io.Reader, spool *record.Spool) (*record.Report, error) {
	saved := savedReport{Runs: savedRuns{spool: spool}}
	dec := jsontext.NewDecoder(r, record.JSON)
	err := json.UnmarshalDecode(dec, &saved)
	newer, isNewer := errors.AsType[newerError](err)
	switch {
	case isNewer:
		return nil, newer
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the report is cut short: %w", err)
	case err != nil:
		return nil, fmt.Errorf("the report is damaged or was edited: %w", err)
	case saved.Schema < 1 || !saved.Runs.present:
		return nil, ErrNoReport
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the report: name each report as a file of its own")
	}

	report := &saved.Report
	report.Runs = saved.Runs.runs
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

type savedRuns struct {
	spool   *record.Spool
	runs    []*record.Run
	present bool
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *savedRuns) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	s.present = true
	return eachElement(dec, func() error {
		saved := &struct {
			record.Run
			Cases savedCases    `json:"cases"`
			Files []record.File `json:"media"`
		}{}
		run := &saved.Run
		run.Details, saved.Cases = s.spool, savedCases{s.spool, run}
		if err := json.UnmarshalDecode(dec, saved); err != nil {
			return err
		}
		if err := checkPlan(&run.Plan); err != nil {
			return err
		}
		run.Media = saved.Files
		run.Verdict = run.Verdict.And(scenario.Pass)
		run.Kind = cmp.Or(run.Kind, record.Eval)
		run.Sort()
		s.runs = append(s.runs, run)
		return nil
	})
}

type savedCases struct {
	spool *record.Spool
	run   *record.Run
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *savedCases) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	const unset = record.Status(math.MaxUint8)
	var c record.SavedCase
	return eachElement(dec, func() error {
		// A report need not have more of a case than its texts and its score.
		c = record.SavedCase{}
		c.Index, c.Status = len(s.run.Cases), unset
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
		case c.Score >= cmp.Or(s.run.Threshold, 1):
			c.Status = record.Passed
		default:
			c.Status = record.Wrong
		}
		s.spool.Add(s.run, c.Case)
		return nil
	})
}

// eachElement calls read for each element of an array, so that the array is
// never in memory as a whole. It takes null as empty.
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
