package labtest

import (
	"slices"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/labels"
	"github.com/golabtest/go-labtest/internal/safetext"
)

// LoadLabelled reads a file with the columns input (or question, or prompt),
// output and label, and optionally reference and documents. For other types than
// text, use [LoadAs] with Fields("", "label").
func LoadLabelled(tb testing.TB, path string, opts ...LoadOption) Labelled[string, string] {
	tb.Helper()
	if labels.Is(path) {
		return loadLabelFile(tb, path)
	}
	// Without these fields, a column of a usual name would be taken for the whole row.
	type labelledRow struct {
		Graded[string, string]
		Inputs, Question, Prompt string
	}
	var dataset Labelled[string, string]
	hasInput := false
	for _, c := range LoadAs[labelledRow, string](tb, path, append([]LoadOption{Fields("", "label")}, opts...)...) {
		row := c.Input
		inputs := slices.DeleteFunc([]string{row.Input, row.Inputs, row.Question, row.Prompt}, absent)
		if len(inputs) > 1 {
			tb.Fatalf("%s: more than one of input, inputs, question and prompt is filled in: rename all but what the agent was asked", safetext.Line(c.origin.source()))
		} else if len(inputs) == 1 {
			row.Input, hasInput = inputs[0], true
		}
		// A column by another name becomes metadata, and the judge would grade without it.
		for column := range c.Metadata {
			if row.Reference == "" && strings.HasPrefix(strings.ToLower(column), "expected") {
				tb.Fatalf("%s: rename the column %q: to reference if it holds right answers, or to label if it holds verdicts", safetext.Line(path), column)
			}
		}
		dataset = append(dataset, withInput(c, row.Graded))
	}
	if !hasInput {
		tb.Fatalf("%s: no row has an input: put what the agent was asked in a column called input", safetext.Line(path))
	}
	return dataset
}
