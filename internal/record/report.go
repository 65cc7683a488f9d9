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
	Repeats     []Repeat         `json:"repeats,omitempty"`
	Runs        []*Run           `json:"-"` // written and read one case at a time, as "runs"
}

// Repeat is the spread of a run that go test's -count made more than once. Each
// time is also in the report's runs, with a verdict of its own.
type Repeat struct {
	Name    string   `json:"name"`
	Package string   `json:"package"`
	Agent   string   `json:"agent"`
	Runs    int      `json:"runs"`
	Passed  int      `json:"passed"`
	Spreads []Spread `json:"spreads"`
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
	Output  string           `json:"output,omitempty"` // what the test or the build printed
}
