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

var header = []string{
	"package", "test", "agent", "kind", "run", "report_verdict", "run_verdict", "caveats",
	"case", "trial", "status", "score", "baseline", "latency_ms", "tokens_in", "tokens_out", "cost_usd",
	"input", "expected", "actual", "reason", "error", "source", "metrics",
}

// A row has the cells under the header. A column for each named score and tag follows them.
type row struct {
	pkg, test, agent, kind, run, reportVerdict, runVerdict, caveats          string
	name, trial, status, score, baseline, latency, tokensIn, tokensOut, cost string
	input, expected, actual, reason, err, source, metrics                    string

	parts             map[string]float64
	runTags, caseTags map[string]string
}

// A sheet writes rows. The first error waits for Flush.
type sheet struct {
	*csv.Writer
	tags, parts []string
	cells       []string
}

func (s *sheet) write(r row) {
	s.cells = append(s.cells[:0], r.pkg, r.test, r.agent, r.kind, r.run, r.reportVerdict, r.runVerdict, r.caveats,
		r.name, r.trial, r.status, r.score, r.baseline, r.latency, r.tokensIn, r.tokensOut, r.cost,
		r.input, r.expected, r.actual, r.reason, r.err, r.source, r.metrics)
	for _, name := range s.parts {
		text := ""
		if x, ok := r.parts[name]; ok {
			text = number(x)
		}
		s.cells = append(s.cells, text)
	}
	for _, key := range s.tags {
		s.cells = append(s.cells, cell(cmp.Or(r.caseTags[key], r.runTags[key])))
	}
	_ = s.Write(s.cells)
}

// Report writes a report. A run with no calls and a problem get one row each,
// so that nothing which bears on the verdict is missing.
func Report(w io.Writer, r *record.Report) error {
	s := &sheet{Writer: csv.NewWriter(w)}
	if err := s.start(r); err != nil {
		return err
	}
	for i, run := range r.Runs {
		shared := row{
			pkg: cell(run.Package), test: cell(run.Name), agent: cell(run.Agent), kind: cell(string(run.Kind)),
			run: strconv.Itoa(i + 1), reportVerdict: verdict(r.Verdict), runVerdict: verdict(run.Verdict),
			caveats: strings.Join(outline.Labels(run), ", "), runTags: run.Tags,
		}
		for i := 0; i < len(run.Cases) && s.Error() == nil; i++ {
			s.write(shared.withCall(run, run.Case(i)))
		}
		if len(run.Cases) == 0 {
			metrics, err := json.Marshal(run.Metrics, record.JSON)
			if err != nil {
				return err
			}
			shared.reason, shared.metrics = cell(run.VerdictNote), cell(string(metrics))
			s.write(shared)
		}
	}
	for _, p := range outline.Problems(r.Problems) {
		s.write(row{
			pkg: cell(p.Package), test: cell(p.Test), kind: "problem", reason: cell(p.Note), err: cell(p.Output),
			reportVerdict: verdict(r.Verdict), runVerdict: verdict(p.Verdict),
		})
	}
	s.Flush()
	return s.Error()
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
	s.tags, s.parts, s.cells = slices.Sorted(maps.Keys(tags)), slices.Sorted(maps.Keys(parts)), slices.Clone(header)
	for _, name := range s.parts {
		s.cells = append(s.cells, cell("score."+name))
	}
	for _, name := range s.tags {
		s.cells = append(s.cells, cell("tag."+name))
	}
	return s.Write(s.cells)
}

// withCall leaves empty what was not measured. An errored call has the score 0
// that it has in the run's mean, so that no average of the column flatters.
func (r row) withCall(run *record.Run, c record.Case) row {
	r.name, r.trial, r.status = cell(c.Name), strconv.Itoa(c.Trial), c.Status.String()
	if run.Kind.Scored() {
		r.score = number(c.Score)
	} else if c.Status == record.Passed {
		r.status = "answered"
	}
	if c.Baseline != nil {
		r.baseline = number(*c.Baseline)
	}
	if c.Answered && !c.Untimed {
		r.latency = number(c.LatencyMS)
	}
	if u := c.Usage; u != nil && u.HasTokens {
		r.tokensIn, r.tokensOut = strconv.Itoa(u.TokensIn), strconv.Itoa(u.TokensOut)
	}
	if u := c.Usage; u != nil && u.HasCost {
		r.cost = number(u.CostUSD)
	}
	r.input, r.expected, r.actual = cell(c.Input), cell(c.Expected), cell(c.Actual)
	r.reason, r.err, r.source = cell(c.Reason), cell(c.Error), cell(c.Source)
	r.parts, r.caseTags = c.Parts, c.Tags
	return r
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
