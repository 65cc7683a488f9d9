package labtest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/labels"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/labtest/internal/datafile"
)

// LoadLabelled reads a file with the columns input (or question, or prompt),
// output and label, and optionally reference and documents. For other types than
// text, use [LoadAs] with Fields("", "label").
//
// It also reads the CSV that labreport writes, once you have added a column
// called label, with right or wrong in it. There, rows without a label are left
// out, and counted in the log. And it reads the labels that labreport view saves.
func LoadLabelled(tb testing.TB, path string, opts ...LoadOption) Labelled[string, string] {
	tb.Helper()
	file, err := datafile.Open(loadSettingsOf[string, string](opts).fsys, path, datafile.JSONLines)
	if err == nil && labels.Begins(strings.NewReader(file.Text)) {
		return loadLabelFile(tb, path, file.Text)
	}
	blankInputs := func(s *loadSettings) { s.layout.BlankInputs = true }
	opts = append([]LoadOption{Fields("", "label"), blankInputs}, opts...)
	var dataset Labelled[string, string]
	hasInput, unlabelled, seen := false, 0, map[string]int{}
	for _, row := range LoadAs[labelledRow, string](tb, path, opts...) {
		if row.Input.Output == "" && fromReport(&row) {
			if strings.TrimSpace(row.Expected) == "" {
				unlabelled++
				continue
			}
			if seen[row.Name]++; row.Name != "" && seen[row.Name] > 1 { // another trial, or another agent
				row.Name += fmt.Sprintf("#%d", seen[row.Name])
			}
		}
		row.Expected = cmp.Or(reviewWords[strings.ToLower(strings.TrimSpace(row.Expected))], row.Expected)
		graded, err := row.Input.graded(row.Metadata)
		if err != nil {
			tb.Fatalf("%s:%d: %v", safetext.Line(path), row.origin.line, err)
		}
		dataset, hasInput = append(dataset, withInput(row, graded)), hasInput || graded.Input != ""
	}
	switch {
	case len(dataset) == 0 && unlabelled > 0:
		tb.Fatalf("%s: no row has a label: write right or wrong in that column", safetext.Line(path))
	case !hasInput:
		tb.Fatalf("%s: no row has an input: put what the agent was asked in a column called input",
			safetext.Line(path))
	case unlabelled > 0:
		tb.Logf("%s%s: %d rows have a label, and %d without one are left out",
			explain.Aside, safetext.Line(path), len(dataset), unlabelled)
	}
	return dataset
}

// reviewWords are what people write beside an answer, as the labels that [Calibrate] reads.
var reviewWords = map[string]string{
	"right": passLabel, "correct": passLabel, "wrong": failLabel, "incorrect": failLabel,
}

// Without its last fields, a column of a usual name would be taken for the whole row.
type labelledRow struct {
	Graded[string, string]
	Inputs, Question, Prompt string
}

func (r labelledRow) graded(metadata map[string]any) (Graded[string, string], error) {
	inputs := slices.DeleteFunc([]string{r.Input, r.Inputs, r.Question, r.Prompt}, absent)
	switch {
	case len(inputs) > 1:
		return r.Graded, errors.New("more than one of input, inputs, question and prompt is filled in: " +
			"rename all but what the agent was asked")
	case len(inputs) == 1:
		r.Input = inputs[0]
	case r.Output == "" && r.Reference == "" && r.Documents == nil:
		return r.Graded, datafile.ErrNoInput
	}
	// A column by another name becomes metadata, and the judge would grade without it.
	for column := range metadata {
		if r.Reference == "" && strings.HasPrefix(strings.ToLower(column), "expected") {
			return r.Graded, fmt.Errorf("rename the column %q: "+
				"to reference if it holds right answers, or to label if it holds verdicts", column)
		}
	}
	return r.Graded, nil
}

// formulaGuard is the ' by which labreport keeps a spreadsheet from running a cell.
var formulaGuard = regexp.MustCompile(`^'([\s\p{Z}\p{Cf}]*[-=+@＝＋－＠])`)

// fromReport reports whether a row has the columns of labreport's CSV, and if so
// moves them from its metadata to their places.
func fromReport(row *Case[labelledRow, string]) bool {
	if datafile.Lookup(row.Metadata, "actual") == nil {
		return false
	}
	unguarded := func(text string) string { return formulaGuard.ReplaceAllString(text, "$1") }
	row.Input.Input = unguarded(row.Input.Input)
	for column, value := range row.Metadata {
		text := unguarded(record.Text(value))
		switch prefix, tag, _ := strings.Cut(column, "."); {
		case datafile.Fold(column) == "actual":
			row.Input.Output = text
		case datafile.Fold(column) == "expected":
			row.Input.Reference = cmp.Or(row.Input.Reference, text)
		case datafile.Fold(column) == "case":
			row.Name = cmp.Or(row.Name, text)
		case strings.EqualFold(prefix, "tag") && tag != "" && text != "":
			if row.Tags == nil {
				row.Tags = map[string]string{}
			}
			row.Tags[tag] = text
		default:
			continue
		}
		delete(row.Metadata, column)
	}
	return true
}
