// Package engine takes agents through a dataset, for every entry point.
//
// [New] plans a run from a [Spec] and refuses misuse. [Engine.Pass] makes the
// calls, each of which is set up, produced, graded and torn down. Each ends as a
// [record.Case], and [Engine.Finish] has package tally judge those. The engine
// knows nothing of go test, and nothing of the types of inputs and outputs.
package engine

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/labtest/internal/subtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Spec is what the caller of an entry point asked for.
type Spec struct {
	Kind   record.Kind
	Cases  []Case
	Agents []Agent      // sorted by name
	Scorer score.Scorer // nil if the kind scores nothing
	// NameFrom returns what to derive a case's name from, if that is not its whole input.
	NameFrom func(input any) string
	// Zero is the zero value of the type of outputs, and Decode makes a value of
	// that type from a record's text.
	Zero   any
	Decode func(text string, opts ...json.Options) (any, error)
	Options
}

// Case is one case of the dataset.
type Case struct {
	Name            string // "" to derive one
	Input, Expected any
	Accepted        []any
	Tags            map[string]string
	Metadata        map[string]any
	File            string // that it was read from, if any
	Line            int
	// Blank is set if its file gave no expected output, and NoExpected if Expected
	// is a zero value that nobody meant, for that or another reason.
	Blank, NoExpected bool
}

// An Agent produces outputs, by one of its two functions.
type Agent struct {
	Name   string
	Answer func(ctx context.Context, input any) (any, error)
	// Saved returns what was produced earlier for a trial of Spec.Cases[index].
	Saved func(index, trial int) Output
}

// Output is what an agent produced in one call.
type Output struct {
	Actual any
	Err    error
	// Latency and FirstToken are 0 if they are not known.
	Latency, FirstToken time.Duration
	Trace               trace.Trace
}

// Options holds the options of package labtest, which documents them.
type Options struct {
	Tags        map[string]string
	Rules       []string
	Checks      []tally.Check
	Advisory    bool
	Threshold   float64
	Concurrency int // 0 unless it was set
	Timeout     time.Duration
	Trials      int
	Warmup      int
	Confidence  float64
	ClusterBy   string
	Reference   string
	Labels      string // the path of the label file
	TokenBudget int
	CostBudget  float64
	Prices      map[string]journal.Price // by model
	// Margin is that of NoRegression, or nil.
	Margin       *float64
	BaselineFile string
	// StopEarly, UpTo and Race are the ways to stop before the plan's end. UpTo
	// makes Trials a limit.
	StopEarly, UpTo, Race bool
	Seed                  uint64
	// Setup builds the world of one call.
	Setup func(ctx context.Context, name string, trial int, c *Case) (any, error)
}

// Surroundings is what the test, or the plain program, adds to a Spec.
type Surroundings struct {
	Plan     record.Plan // the fields that name the test and its binary
	Settings settings.Settings
	Filter   subtest.Filter
	// Repeated is set if there may be several passes, as in a benchmark.
	Repeated bool
	// NameBaseline returns the default baseline for the dataset with that digest.
	// It is nil outside a test.
	NameBaseline func(dataset string) (string, error)
	// ChangedInput names a file or a variable that has changed since a run noted
	// them, or returns "". It passes over the files that it is given.
	ChangedInput func(noted []byte, except []string) string
	// Resume, Regrade and Failed are the reports that the variables of those
	// names point to, or nil.
	Resume, Regrade, Failed *record.Report
}

// Result is one agent's concluded run, with the Go values behind each of its cases.
type Result struct {
	Run      *record.Run
	Contents []*Content
}

// Content is all that is kept of a call beside its outcome.
type Content struct {
	Values
	detail record.Detail
}

// Values is what a record holds only as text.
type Values struct {
	Expected, Actual any
	Reason           string // as the scorer gave it, with no secret masked
	Err              error
	Trace            *trace.Trace // nil if nothing was reported
}
