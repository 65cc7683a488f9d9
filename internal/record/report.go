package record

import (
	"time"

	"github.com/golabtest/go-labtest/scenario"
)

// Schema is the version of the JSON report.
const Schema = 1

// Report is everything that labreport learned from its input.
type Report struct {
	Schema      int              `json:"schema"`
	Verdict     scenario.Verdict `json:"verdict"`
	VerdictNote string           `json:"verdict_note"`
	Started     time.Time        `json:"started,omitzero"`
	Commit      string           `json:"commit,omitempty"`
	Tests       Tests            `json:"tests"`
	Problems    []Problem        `json:"problems,omitempty"`
	Runs        []*Run           `json:"-"` // written and read one case at a time, as "runs"
}

// Tests counts the tests of a stream by how they ended.
type Tests struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// Problem is something other than a run's own verdict that keeps a report from
// passing: a failed test or build, a stream cut short, a missing run.
type Problem struct {
	Verdict scenario.Verdict `json:"verdict"`
	Note    string           `json:"note"`
	Package string           `json:"package,omitempty"`
	Test    string           `json:"test,omitempty"`
	Output  string           `json:"output,omitempty"`
}
