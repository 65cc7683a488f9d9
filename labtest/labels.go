package labtest

import (
	"testing"

	"github.com/golabtest/go-labtest/internal/record/labels"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// Labels names the file in which labreport view keeps people's verdicts on this
// test's outputs. From the scorer's verdicts and 20 or more of those, the run gains
// score_corrected, the share of its outputs that people would have passed, with
// its 95% interval score_corrected_low and score_corrected_high.
//
// Only labels from the viewer's random queue count, and only while their outputs
// stay the same. With too few, as before the file exists, the metrics are absent
// and a gate on them is inconclusive. [LoadLabelled] reads the same file.
func Labels(path string) Option {
	return func(c *config) {
		c.require(path != "", `Labels needs a path, such as %q`, labels.DefaultFile)
		c.Labels, c.scoredOnly = path, "Labels"
	}
}

// loadLabelFile is [LoadLabelled] for a file of labreport view.
func loadLabelFile(tb testing.TB, path, text string) (dataset Labelled[string, string]) {
	tb.Helper()
	file, err := labels.Parse(safetext.Line(path), []byte(text))
	if err != nil {
		tb.Fatalf("%s", safetext.Block(err.Error()))
		return nil
	}
	for _, l := range file.Labels {
		c := Case[Graded[string, string], string]{
			Name:     l.Name(),
			Input:    Graded[string, string]{l.Input, l.Actual, l.Reference, l.Documents},
			Expected: failLabel,
			Tags:     map[string]string{"test": l.Test},
			origin:   origin{file: path, line: l.Line},
		}
		if l.Right {
			c.Expected = passLabel
		}
		dataset.Add(c)
	}
	return dataset
}
