package record

import (
	"fmt"
	"slices"
	"time"

	"github.com/golabtest/go-labtest/internal/text/safetext"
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
	Notices     []Notice         `json:"notices,omitempty"`
	Repeats     []Repeat         `json:"repeats,omitempty"`
	Runs        []*Run           `json:"-"` // written and read one case at a time, as "runs"
}

// Repeat is the spread of a run that go test's -count made more than once. Each
// time is also in the report's runs, with a verdict of its own.
type Repeat struct {
	Identity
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
	// Provisional marks a problem that further input can settle, such as a
	// missing shard. It is worked out afresh whenever the report is read.
	Provisional bool `json:"provisional,omitzero"`
	// Kind is set for the problems in which no test went wrong.
	Kind ProblemKind `json:"kind,omitempty"`
}

// A Notice is something that a test said which bears on no verdict, such as that
// it has stale recordings.
type Notice struct {
	Package string `json:"package"`
	Test    string `json:"test"`
	Text    string `json:"text"`
	// Unpruned says that pruning was asked for and had to be left out.
	Unpruned bool `json:"unpruned,omitzero"`
}

func (n Notice) String() string { return n.Test + ": " + n.Text }

// ProblemKind says what a [Problem] is about.
type ProblemKind string

// The kinds of problem.
const (
	GoldenChanged ProblemKind = "golden"  // golden files were rewritten or removed
	EvalSkipped   ProblemKind = "skipped" // a test that would have made a run skipped itself
)

// Identity tells a run from the others across shards and reports.
type Identity struct {
	Name    string `json:"name"`
	Package string `json:"package"`
	Ordinal int    `json:"ordinal,omitzero"`
	Agent   string `json:"agent"`
}

// Identity returns the identity of the run.
func (p *Plan) Identity() Identity { return Identity{p.Name, p.Package, p.Ordinal, p.Agent} }

// String names the run for people. It leaves out the package.
func (id Identity) String() string {
	name := id.Name
	if id.Ordinal > 0 {
		name += fmt.Sprintf(" #%d", id.Ordinal+1)
	}
	if id.Agent != "" && id.Agent != "unknown" {
		name += " (" + id.Agent + ")"
	}
	return name
}

// Calls groups runs by the call of labtest that made them, so that those of one
// comparison are together and any other is alone.
func Calls(runs []*Run) (calls [][]*Run) {
	latest := map[Identity]int{}
	for _, r := range runs {
		id := r.Identity()
		id.Agent = ""
		i, ok := latest[id]
		if !ok || len(calls[i]) >= len(r.Agents) || slices.ContainsFunc(calls[i],
			func(other *Run) bool { return other.Agent == r.Agent }) {
			i, latest[id], calls = len(calls), len(calls), append(calls, nil)
		}
		calls[i] = append(calls[i], r)
	}
	return calls
}

// Counts reports whether the run's verdict bears on its report's. An advisory
// run's does not, unless its records cannot be trusted.
func (r *Run) Counts() bool { return !r.Advisory || r.Unsound != "" }

// Distrust makes the run inconclusive, unless it failed, and records why.
func (r *Run) Distrust(why string) {
	r.Unsound = why
	if r.Verdict == scenario.Fail {
		r.VerdictNote += "; " + why
		return
	}
	r.Verdict, r.VerdictNote, r.Excused = scenario.Inconclusive, why, false
}

// Conclude sets the report's verdict from its runs and problems. A report with
// no run that counts gains a problem that says so.
func (r *Report) Conclude() {
	r.Schema = Schema
	if len(r.Problems) == 0 && !slices.ContainsFunc(r.Runs, (*Run).Counts) {
		note := "no run was found: no test called labtest, or go test skipped those that do"
		if len(r.Runs) > 0 {
			note = "every run is advisory, so nothing was held to a bar"
		}
		r.Problems = []Problem{{Verdict: scenario.Inconclusive, Note: note, Provisional: true}}
	}
	// A cut or a missing shard explains the runs that it leaves undecided, so it
	// leads. A failed run leads a failed test.
	var reasons Reasons
	problems := func(v scenario.Verdict) {
		for _, p := range r.Problems {
			if p.Verdict.And(scenario.Inconclusive) == v {
				reasons.Add(v, p.Note)
			}
		}
	}
	problems(scenario.Inconclusive)
	for _, run := range r.Runs {
		if !run.Advisory {
			reasons.Add(run.Verdict, run.Identity().String()+": "+run.VerdictNote)
		} else if run.Counts() {
			reasons.Add(scenario.Inconclusive, run.Identity().String()+": "+run.Unsound)
		}
	}
	problems(scenario.Fail)
	r.Verdict, r.VerdictNote = reasons.Worst()
}

// Reasons gathers verdicts, and keeps the first note for the worst of them.
type Reasons struct {
	verdict scenario.Verdict
	note    string
	more    int
}

// Add takes one verdict with its note.
func (r *Reasons) Add(v scenario.Verdict, note string) {
	switch v = v.And(scenario.Pass); {
	case v == scenario.Pass:
	case v == r.verdict:
		r.more++
	case r.verdict != scenario.Fail:
		*r = Reasons{verdict: v, note: note}
	}
}

// Worst returns the worst verdict and its reason. With nothing against it, that
// is a pass with no note.
func (r *Reasons) Worst() (scenario.Verdict, string) {
	switch {
	case r.verdict == "":
		return scenario.Pass, ""
	case r.more > 0:
		return r.verdict, fmt.Sprintf("%s (and %d more)", r.note, r.more)
	}
	return r.verdict, r.note
}

// List joins the first few names, for a note.
func List(names []string) string { return safetext.List(names, 5) }
