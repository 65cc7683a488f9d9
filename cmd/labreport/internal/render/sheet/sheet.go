// Package sheet writes a report as CSV, with a row for each call.
package sheet

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	// maxCell is under Excel's 32,767 characters, past which a cell spills into
	// the next row, where its text could start a formula.
	maxCell = 32_000
	// maxNamed bounds the columns of tags, and those of named scores.
	maxNamed = 500
)

// The fixed columns, in order.
const (
	colPackage = iota
	colTest
	colAgent
	colKind
	colRun
	colReportVerdict
	colRunVerdict
	colCaveats
	colCase
	colTrial
	colStatus
	colScore
	colBaseline
	colLatency
	colTokensIn
	colTokensOut
	colCost
	colInput
	colExpected
	colActual
	colReason
	colError
	colSource
	colMetrics
	fixedColumns
)

var header = [fixedColumns]string{
	"package", "test", "agent", "kind", "run", "report_verdict", "run_verdict", "caveats",
	"case", "trial", "status", "score", "baseline", "latency_ms", "tokens_in", "tokens_out", "cost_usd",
	"input", "expected", "actual", "reason", "error", "source", "metrics",
}

type sheet struct {
	out         *csv.Writer
	tags, parts []string
	row         []string
}

// Report writes a report. A run with no calls and a problem get one row each,
// so that nothing which bears on the verdict is missing.
func Report(w io.Writer, r *record.Report) error {
	s := &sheet{out: csv.NewWriter(w)}
	if err := s.start(r); err != nil {
		return err
	}
	for i, run := range r.Runs {
		if err := s.run(r, i+1, run); err != nil {
			return err
		}
	}
	for _, p := range outline.Problems(r.Problems) {
		clear(s.row)
		s.row[colPackage], s.row[colTest], s.row[colKind] = cell(p.Package), cell(p.Test), "problem"
		s.row[colReportVerdict], s.row[colRunVerdict] = verdict(r.Verdict), verdict(p.Verdict)
		s.row[colReason], s.row[colError] = cell(p.Note), cell(p.Output)
		if err := s.out.Write(s.row); err != nil {
			return err
		}
	}
	s.out.Flush()
	return s.out.Error()
}

func (s *sheet) start(r *record.Report) error {
	tags, parts := map[string]string{}, map[string]float64{}
	for _, run := range r.Runs {
		maps.Copy(tags, run.Tags)
		for i := range run.Cases {
			maps.Copy(tags, run.Cases[i].Tags)
			maps.Copy(parts, run.Cases[i].Parts)
		}
	}
	if len(tags) > maxNamed || len(parts) > maxNamed {
		return fmt.Errorf("CSV has a column for each of at most %d tags and %[1]d named scores, "+
			"and the report has %d and %d: use JSON", maxNamed, len(tags), len(parts))
	}
	s.tags, s.parts, s.row = slices.Sorted(maps.Keys(tags)), slices.Sorted(maps.Keys(parts)), slices.Clone(header[:])
	for _, name := range s.parts {
		s.row = append(s.row, cell("score."+name))
	}
	for _, name := range s.tags {
		s.row = append(s.row, cell("tag."+name))
	}
	return s.out.Write(s.row)
}

func (s *sheet) run(report *record.Report, number int, r *record.Run) error {
	row := s.row
	clear(row)
	row[colPackage], row[colTest] = cell(r.Package), cell(r.Name)
	row[colAgent], row[colKind], row[colRun] = cell(r.Agent), cell(string(r.Kind)), strconv.Itoa(number)
	row[colReportVerdict], row[colRunVerdict] = verdict(report.Verdict), verdict(r.Verdict)
	row[colCaveats] = strings.Join(outline.Labels(r), ", ")
	if len(r.Cases) == 0 {
		metrics, err := json.Marshal(r.Metrics, record.JSON)
		if err != nil {
			return err
		}
		row[colReason], row[colMetrics] = cell(r.VerdictNote), cell(string(metrics))
		s.setTags(r, nil)
		return s.out.Write(row)
	}
	for i := range r.Cases {
		c := r.Case(i)
		clear(row[colCase:])
		s.setCall(r, &c)
		s.setTags(r, c.Tags)
		if err := s.out.Write(row); err != nil {
			return err
		}
	}
	return nil
}

// setCall leaves empty what was not measured. An errored call has the score 0
// that it has in the run's mean, so that no average of the column flatters.
func (s *sheet) setCall(r *record.Run, c *record.Case) {
	row := s.row
	row[colCase], row[colTrial], row[colStatus] = cell(c.Name), strconv.Itoa(c.Trial), c.Status.String()
	if r.Kind.Scored() {
		row[colScore] = number(c.Score)
	} else if c.Status == record.Passed {
		row[colStatus] = "answered"
	}
	if c.Baseline != nil {
		row[colBaseline] = number(*c.Baseline)
	}
	if c.Answered && !c.Untimed {
		row[colLatency] = number(c.LatencyMS)
	}
	if u := c.Usage; u != nil && u.HasTokens {
		row[colTokensIn], row[colTokensOut] = strconv.Itoa(u.TokensIn), strconv.Itoa(u.TokensOut)
	}
	if u := c.Usage; u != nil && u.HasCost {
		row[colCost] = number(u.CostUSD)
	}
	row[colInput], row[colExpected], row[colActual] = cell(c.Input), cell(c.Expected), cell(c.Actual)
	row[colReason], row[colError], row[colSource] = cell(c.Reason), cell(c.Error), cell(c.Source)
	for i, name := range s.parts {
		if x, ok := c.Parts[name]; ok {
			row[fixedColumns+i] = number(x)
		}
	}
}

func (s *sheet) setTags(r *record.Run, own map[string]string) {
	for i, key := range s.tags {
		s.row[fixedColumns+len(s.parts)+i] = cell(cmp.Or(own[key], r.Tags[key]))
	}
}

func verdict(v scenario.Verdict) string { return string(v.And(scenario.Pass)) }

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

var negative = regexp.MustCompile(`^-\d+(\.\d+)?$`)

// cell returns text that a spreadsheet shows and does not run.
func cell(text string) string {
	text = safetext.Clip(safetext.Block(text), maxCell)
	invisible := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, invisible))
	if strings.ContainsRune("=+-@＝＋－＠", first) && !negative.MatchString(text) {
		return "'" + text
	}
	return text
}
