// Package record is the stored form of a run: the types that labtest fills and
// labreport reads, and their framing as test attributes.
package record

import (
	"time"

	"github.com/golabtest/go-labtest/scenario"
)

// Kind says which entry point made a run.
type Kind string

// The kinds of run.
const (
	Eval       Kind = "eval"
	Compare    Kind = "compare"
	SideBySide Kind = "side_by_side"
	Benchmark  Kind = "benchmark"
	Scenario   Kind = "scenario"
	Audit      Kind = "audit" // it has no cases, and a gate for each fault that it found
)

// Scored reports whether the cases of such a run have scores.
func (k Kind) Scored() bool { return k == Eval || k == Compare }

// Several reports whether such a run is one of several agents' on the same cases.
func (k Kind) Several() bool { return k == Compare || k == SideBySide }

// Run is one agent over one dataset, or one scenario.
type Run struct {
	Plan
	Result
	// Cases has an entry for each call, so one for each trial of a case. A
	// reader sorts them by Index and then Trial.
	Cases []Outcome `json:"-"`
	// Details holds the bulky part of each of Cases.
	Details Details `json:"-"`
	// Media holds the files that the cases refer to, each once.
	Media []File `json:"-"`
}

// Details finds the text that belongs to an outcome.
type Details interface {
	Detail(*Outcome) Detail
}

// Case returns Cases[i] with its text.
func (r *Run) Case(i int) Case { return Case{r.Cases[i], r.Details.Detail(&r.Cases[i])} }

// Unreadable reports whether the text of a case could not be read back.
func (r *Run) Unreadable() bool {
	spool, ok := r.Details.(*Spool)
	return ok && spool.Err() != nil
}

// Plan is what is known of a run before its first call. It is all that package
// tally needs, beside the cases, to reach the verdict again.
type Plan struct {
	Name    string `json:"name"` // of the test
	Package string `json:"package"`
	Kind    Kind   `json:"kind"`
	Agent   string `json:"agent"`
	// Ordinal counts the earlier labtest calls of the same test. The runs of
	// one comparison share it. Package, Name, Ordinal and Agent identify a run
	// across shards, resumes and reports; -count repeats that identity.
	Ordinal int       `json:"ordinal,omitzero"`
	Started time.Time `json:"started,omitzero"`
	Binary  string    `json:"binary,omitempty"`  // digest of the test binary
	Dataset string    `json:"dataset,omitempty"` // digest of all cases, in any order
	Total   int       `json:"total,omitzero"`    // cases in the dataset
	Planned int       `json:"planned,omitzero"`  // calls that this process set out to make
	Trials  int       `json:"trials,omitzero"`

	Rules      []string  `json:"rules,omitempty"`
	Threshold  float64   `json:"threshold,omitzero"`  // the score at which a case passes
	Confidence float64   `json:"confidence,omitzero"` // 0 unless gates read intervals
	ClusterBy  string    `json:"cluster_by,omitempty"`
	Parts      []string  `json:"parts,omitempty"`     // the names in score.<name>
	Agents     []string  `json:"agents,omitempty"`    // all agents of a comparison
	Reference  string    `json:"reference,omitempty"` // the one that the others are measured against
	Baseline   *Baseline `json:"baseline,omitempty"`
	Advisory   bool      `json:"advisory,omitzero"`
	Labels     string    `json:"labels,omitempty"` // the label file, from the folder of the package

	// MostTrials is the limit of RepeatUpTo. Trials is then how many were made.
	MostTrials int `json:"most_trials,omitzero"`
	// Race marks a comparison that stops calling an agent once it is shown to be worse.
	Race bool `json:"race,omitzero"`
	// Saved marks a run that grades outputs from elsewhere, and Regraded one that
	// grades its own earlier outputs. Neither calls an agent.
	Saved    bool `json:"saved_outputs,omitzero"`
	Regraded bool `json:"regraded,omitzero"`
	// Inputs notes the files and variables that the test could have read, so that a
	// resume can tell if one has changed. It holds only hashes.
	Inputs []byte `json:"inputs,omitempty"`

	Subset Subset `json:"subset,omitempty"`
	Shard  *Shard `json:"shard,omitempty"`
	// Flags are further words that a go test command needs to rerun this run.
	Flags []string `json:"flags,omitempty"`
}

// Partial reports whether the run leaves cases out on purpose.
func (p *Plan) Partial() bool {
	return p.Subset != "" || p.Shard != nil && p.Shard.Count > 1 && (!p.Shard.Whole || p.Shard.Elsewhere())
}

// Subset says how go test's flags left cases out.
type Subset string

// The ways to leave cases out.
const (
	Chosen   Subset = "-run" // the cases were chosen by name
	Skipped  Subset = "-skip"
	Failed   Subset = "-failed"  // those that did not pass in an earlier run
	Regraded Subset = "-regrade" // those that an incomplete run saved
)

// Chosen reports whether the cases were singled out, and so must each pass.
func (s Subset) Chosen() bool { return s == Chosen || s == Failed }

// Shard is a run's place in a split by LABTEST_SHARD.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Whole marks work that cannot be split. The shard numbered Owner runs all
	// of it, and each other shard leaves a run with no cases.
	Whole bool `json:"whole,omitzero"`
	Owner int  `json:"owner,omitzero"`
}

// Elsewhere reports whether the run only stands in for another shard's.
func (s *Shard) Elsewhere() bool { return s != nil && s.Whole && s.Owner != s.Index }

// Baseline describes a NoRegression gate. The old scores are on the cases.
type Baseline struct {
	File    string   `json:"file,omitempty"`
	Digest  string   `json:"digest,omitempty"` // of the file; empty if it is missing
	Margin  float64  `json:"margin"`
	Removed []string `json:"removed,omitempty"` // cases that only the baseline has
}

// Result is what a run came to.
type Result struct {
	scenario.RunResult
	Gates []Gate `json:"gates,omitempty"`
	// Faults are gates that the cases cannot show, such as a panic in a warm-up.
	// Package tally puts them among the Gates.
	Faults []Gate `json:"-"`
	// Intervals holds the interval of each mean, at the plan's confidence or
	// else at 95%, with errored cases counted as 0.
	Intervals map[string]Interval `json:"intervals,omitempty"`
	// Resolution is the smallest drop in score that such a run would show.
	Resolution float64 `json:"resolution,omitzero"`
	// NotApplicable counts, for each part, the cases that left its mean.
	NotApplicable map[string]int `json:"not_applicable,omitempty"`

	Changes    *Changes `json:"changes,omitempty"`     // against the baseline
	FreePasses []string `json:"free_passes,omitempty"` // in an audit, the cases that doing nothing passes
	Flaky      []string `json:"flaky,omitempty"`       // cases that passed only some trials
	Early      *Early   `json:"early,omitempty"`
	// NotEarly names the gate that kept StopEarly or RepeatUpTo from stopping.
	NotEarly string `json:"not_early,omitempty"`
	// Decided holds, by rule, the gates that were decided before the plan's end.
	Decided map[string]scenario.Verdict `json:"decided,omitempty"`
	// Dropped is set for an agent that a race showed to be worse than another.
	Dropped *Dropped `json:"dropped,omitempty"`
	// NotResumed names what had changed, if LABTEST_RESUME's results were not used.
	NotResumed string `json:"not_resumed,omitempty"`
	Stopped    string `json:"stopped,omitempty"` // why some calls were never made

	// Excused marks an inconclusive run that does not fail its test: one that
	// is partial on purpose or that rewrote its expectations.
	Excused  bool    `json:"excused,omitzero"`
	Replayed bool    `json:"replayed,omitzero"`
	Live     bool    `json:"live,omitzero"`   // some request went to a real server
	Reused   int     `json:"reused,omitzero"` // calls taken over from LABTEST_RESUME
	Seconds  float64 `json:"seconds,omitzero"`

	Folder string   `json:"folder,omitempty"` // a scenario's results, as an absolute path
	Files  []string `json:"files,omitempty"`  // within Folder, slash-separated

	// Unsound says why labreport cannot trust what it received of the run.
	Unsound string `json:"unsound,omitempty"`
	// Pending holds the rules of labreport's -gate that wait for the other shards.
	Pending []string `json:"pending_rules,omitempty"`
}

// Interval is a range of values, ends included.
type Interval = scenario.Interval

// Gate is one bar and how the run did against it.
type Gate struct {
	Rule    string           `json:"rule"` // "score >= 0.85", or words for another kind of gate
	Verdict scenario.Verdict `json:"verdict"`
	Note    string           `json:"note"` // a whole phrase, such as "score 0.780 [0.689, 0.850], want >= 0.85"
	// Provisional marks a gate on a part of the cases, which a merge judges afresh.
	Provisional bool `json:"provisional,omitzero"`
	// The rest is set, as far as known, where the gate compares a number.
	Metric   string    `json:"metric,omitempty"`
	Op       string    `json:"op,omitempty"`
	Want     *float64  `json:"want,omitempty"`
	Value    *float64  `json:"value,omitempty"`
	Interval *Interval `json:"interval,omitempty"`
}

// Changes lists cases by how they differ from a baseline.
type Changes struct {
	Paired  int      `json:"paired"`
	Broken  []string `json:"broken,omitempty"` // the score fell
	Fixed   []string `json:"fixed,omitempty"`  // the score rose
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Changed []string `json:"changed,omitempty"` // the input or the expected answer differs
}

// Early describes a run that stopped once its gates were decided. Its metrics
// are estimates from the cases that it has.
type Early struct {
	Seed  uint64 `json:"seed"`
	Calls int    `json:"calls"` // made, including those that ran ahead and are not scored
	Saved int    `json:"saved"`
}

// Dropped says when an agent left a race.
type Dropped struct {
	After int    `json:"after"` // cases
	By    string `json:"by"`    // the agent that beat it
}
