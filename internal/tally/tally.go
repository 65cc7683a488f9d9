// Package tally turns the results of cases into metrics, and metrics into a
// verdict. It is the one copy of those rules, for both labtest and labreport.
//
// An errored call never leaves a denominator. Each metric is worked out three
// times: as observed, and with the errored calls at their worst and their best.
// A gate passes only if it holds across that whole range.
package tally

import (
	"cmp"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/stats"
	"github.com/golabtest/go-labtest/scenario"
)

// MaxCalls is the most calls that one run may plan.
const MaxCalls = 10_000_000

// Check is a gate written in Go.
type Check struct {
	OK     func(scenario.Metrics) bool
	OnFail string
}

// A Tally gathers the calls of one run. Its memory grows with the number of
// cases, and not with how often each is called.
type Tally struct {
	Run    *record.Run
	Checks []Check
	// Busy is how many seconds the calls took together, if throughput is wanted.
	Busy float64
	// LeftOut describes the trials of the dataset that a partial run does not make.
	LeftOut []record.Outcome
	// ReplacesBaseline is set if the run is to become the baseline, and so is not
	// held to the old one. WroteBaseline says what was written, once it has been.
	ReplacesBaseline bool
	WroteBaseline    string

	cases    []caseSum
	clusters []int // of each case, or nil

	// Calls are counted by how they ended. The rest of them are errors.
	calls, passed, wrong int
	panics, unanswered   int
	absent               int // were planned, and are not among the run's cases
	unrecorded           int
	unreadable           int
	reused, rewrote      int

	read              bool // a scorer looked for an answer to read
	readTrace, traced bool // a scorer read a trace; one held something
	replayed, live    bool

	latency, firstToken times
	usage, judgeUsage   spending
	steps               stepCounts
	labels              confusion

	resolution    float64       // of the last regression gate
	hopeless      []record.Gate // see findHopeless
	errorsAllowed bool          // a PassIf reads the number of errors
	scratch       []float64     // saves an allocation for each mean
}

// caseSum is all the trials of one case.
type caseSum struct {
	first                  *record.Outcome
	trials, passed, errors int
	score                  stats.Sum
	squares                float64 // of the scores
	parts                  map[string]partSum
	label                  string // the one expected, if the scorer classifies
}

type partSum struct {
	sum           float64
	seen, skipped int // trials
}

// A view says how errored calls are counted.
type view int

const (
	observed view = iota
	worst
	best
)

// credit returns what n unknown scores add up to in the view.
func (v view) credit(n int) float64 {
	if v == best {
		return float64(n)
	}
	return 0
}

func (v view) opposite() view { return [...]view{observed, best, worst}[v] }

func (c *caseSum) mean(v view) float64 {
	return (c.score.Total() + v.credit(c.errors)) / float64(c.trials)
}

// New returns the Tally of a run's cases, which must be sorted. Calls that were
// planned and are absent count as errors.
func New(r *record.Run) *Tally {
	t := &Tally{Run: r, cases: make([]caseSum, 0, len(r.Cases)/max(r.Trials, 1))}
	t.latency.kept = make([]float64, 0, min(len(r.Cases), maxTimes))
	for i := range r.Cases {
		t.Add(&r.Cases[i])
	}
	if r.Early != nil {
		return t
	}
	absent := max(min(r.Planned, MaxCalls)-t.calls, 0)
	t.absent = absent
	for i := 0; absent > 0; i++ {
		if i == len(t.cases) {
			t.cases = append(t.cases, caseSum{first: &nameless})
		}
		for c := &t.cases[i]; c.trials < max(r.Trials, 1) && absent > 0; absent-- {
			t.count(c, &nameless)
		}
	}
	return t
}

// nameless stands for a call of which nothing is known.
var nameless = record.Outcome{Index: MaxCalls, Status: record.Unreached}

// Add counts a call. It keeps o only if its case is new, and new cases must
// come in dataset order.
func (t *Tally) Add(o *record.Outcome) {
	i := len(t.cases) - 1
	if i < 0 || t.cases[i].first.Index < o.Index {
		t.cases, i = append(t.cases, caseSum{first: o}), i+1
	} else if t.cases[i].first.Index != o.Index {
		i, _ = slices.BinarySearchFunc(t.cases, o.Index,
			func(c caseSum, index int) int { return cmp.Compare(c.first.Index, index) })
	}
	t.count(&t.cases[i], o)
}

func (t *Tally) count(c *caseSum, o *record.Outcome) {
	c.add(o)
	t.calls++
	switch o.Status {
	case record.Passed:
		t.passed++
	case record.Wrong:
		t.wrong++
	case record.Panicked:
		t.panics++
	default:
	}
	if o.Answered {
		if !o.Untimed {
			t.latency.add(o.LatencyMS)
		}
		if o.FirstTokenMS != nil {
			t.firstToken.add(*o.FirstTokenMS)
		}
	} else {
		t.unanswered++
	}
	t.usage.add(o.Usage)
	t.judgeUsage.add(o.JudgeUsage)
	t.steps.add(o.Counts)
	t.replayed, t.live = t.replayed || o.Replayed, t.live || o.Live
	if o.Unrecorded {
		t.unrecorded++
	}
	if o.Reused {
		t.reused++
	}
	if o.Updated {
		t.rewrote++
	}
	if !o.Status.Completed() {
		return
	}
	t.labels.add(o.Label)
	if o.Traced != nil {
		t.readTrace, t.traced = true, t.traced || *o.Traced
	}
	if o.Readable != nil {
		t.read = true
		if !*o.Readable && o.Status == record.Wrong {
			t.unreadable++
		}
	}
}

func (c *caseSum) add(o *record.Outcome) {
	c.trials++
	if o.Label != nil {
		c.label = o.Label.Expected
	}
	if !o.Status.Completed() {
		c.errors++
		return
	}
	if o.Status == record.Passed {
		c.passed++
	}
	c.score.Add(o.Score)
	c.squares += o.Score * o.Score
	if c.parts == nil && len(o.Parts)+len(o.Skipped) > 0 {
		c.parts = map[string]partSum{}
	}
	for name, x := range o.Parts {
		p := c.parts[name]
		c.parts[name] = partSum{p.sum + x, p.seen + 1, p.skipped}
	}
	for _, name := range o.Skipped {
		p := c.parts[name]
		c.parts[name] = partSum{p.sum, p.seen, p.skipped + 1}
	}
}

func (t *Tally) errors() int { return t.calls - t.passed - t.wrong }

// Complete reports whether every call was measured.
func (t *Tally) Complete() bool { return t.errors() == 0 }

// Conclude sets the metrics, gates and verdict of runs from their plans and
// sorted cases. The runs of one comparison must be given together.
func Conclude(runs ...*record.Run) {
	tallies := make([]*Tally, len(runs))
	for i, r := range runs {
		tallies[i] = New(r)
	}
	Finish(tallies...)
}

// Finish is [Conclude] for runs whose calls have been tallied.
func Finish(tallies ...*Tally) {
	measure(tallies)
	findHopeless(tallies)
	for _, t := range tallies {
		t.judge()
	}
}

func measure(tallies []*Tally) {
	for _, t := range tallies {
		t.measure()
	}
	findLeader(tallies)
	compare(tallies)
}

// Rejudge writes the verdict again, after a fault was added or a baseline written.
func (t *Tally) Rejudge() { t.judge() }
