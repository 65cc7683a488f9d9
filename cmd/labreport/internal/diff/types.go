package diff

import (
	"sort"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// Schema is the version of the JSON form of a [Diff].
const Schema = 1

// Diff is how the runs of one report differ from those of an older one.
type Diff struct {
	Schema      int              `json:"diff_schema"`
	Verdict     scenario.Verdict `json:"verdict"`
	VerdictNote string           `json:"verdict_note"`
	Margin      float64          `json:"margin"`
	Old         Origin           `json:"old"`
	New         Origin           `json:"new"`
	// Problems holds what keeps the diff from passing, apart from its runs.
	Problems []record.Problem `json:"problems,omitempty"`
	// Runs has the worst verdicts first.
	Runs []*RunDiff `json:"-"` // written one case at a time, as "runs"
}

// Origin says where a report came from.
type Origin struct {
	File    string           `json:"file"`
	Started time.Time        `json:"started,omitzero"`
	Commit  string           `json:"commit,omitempty"`
	Verdict scenario.Verdict `json:"verdict"`
}

// RunDiff is one run in two reports.
type RunDiff struct {
	record.Identity
	// Verdict is empty where there is nothing to judge, as for a new run.
	Verdict     scenario.Verdict `json:"verdict,omitempty"`
	VerdictNote string           `json:"verdict_note"`
	// Gate is the rule of NoRegression, where both runs have scores.
	Gate    *record.Gate   `json:"gate,omitempty"`
	Changes record.Changes `json:"changes"`
	Metrics []MetricDiff   `json:"metrics"` // the numbers of either run, score first

	// Improved holds the cases that rose and still fail a trial. They are not
	// among Changes.Fixed.
	Improved []string `json:"improved,omitempty"`
	// NotRun holds the cases that a partial run left out. They are not among
	// Changes.Removed or Changes.Added.
	NotRun []string `json:"not_run,omitempty"`
	// Remarks says what to know beside the verdict, such as what Metrics is over.
	Remarks []string `json:"remarks,omitempty"`

	// Old is nil for a new run, and New for one that has disappeared.
	Old *record.Run `json:"-"`
	New *record.Run `json:"-"`
	// Cases holds the cases whose score moved: the largest fall first, and the
	// largest rise last.
	Cases []CaseDiff `json:"-"` // written with their text, as "cases"
}

// MetricDiff is a metric in two runs. A side is nil where it was not measured.
type MetricDiff struct {
	Name string   `json:"name"`
	Old  *float64 `json:"old,omitempty"`
	New  *float64 `json:"new,omitempty"`
}

// CaseDiff is a case whose score moved. Scores are means over its trials.
type CaseDiff struct {
	Name     string  `json:"name"`
	OldScore float64 `json:"old_score"`
	NewScore float64 `json:"new_score"`
	Passes   bool    `json:"passes"` // in every trial of the new run
	// Old and New are arguments for [record.Run.Case] of the two runs: the trials that
	// show the change best.
	Old int `json:"-"`
	New int `json:"-"`
}

// Broken reports whether the score fell.
func (c CaseDiff) Broken() bool { return c.NewScore < c.OldScore }

// Split divides the cases that moved into those that fell and those that rose.
func (d *RunDiff) Split() (fell, rose []CaseDiff) {
	n := sort.Search(len(d.Cases), func(i int) bool { return !d.Cases[i].Broken() })
	return d.Cases[:n], d.Cases[n:]
}
