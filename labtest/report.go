package labtest

import (
	"cmp"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

// Report is the result of one agent on one dataset.
type Report struct {
	scenario.RunResult
	Agent string
	Count int     // the metric "cases"
	Mean  float64 // the metric "score", in which an error counts as 0; 0 if nothing was scored
	// Cases holds the results in dataset order. Under [Repeat] there is one for
	// each trial; in a BenchmarkXxx function each is the first that did not
	// pass, or else the first.
	Cases []CaseResult

	run *record.Run
}

// CaseResult is what came of one call.
type CaseResult struct {
	Name                    string
	Trial                   int
	Input, Expected, Actual any // of the dataset's types; Actual is nil if the agent gave none
	Score                   float64
	Passed                  bool
	Reason                  string // the scorer's
	Err                     error  // why the case was not measured
	Latency                 time.Duration
	Trace                   *trace.Trace // never nil, and only to be read
}

// shownCases is how many cases the text of a report shows.
const shownCases = 3

// noTrace is shared by the calls that report nothing.
var noTrace trace.Trace

// newReports turns the engine's records into their public form.
func newReports(spec engine.Spec, results []engine.Result) (reports []*Report) {
	for _, result := range results {
		reports = append(reports, newReport(result.Run, func(i int) (any, engine.Values) {
			return spec.Cases[result.Run.Cases[i].Index].Input, result.Contents[i].Values
		}))
	}
	return reports
}

// newReport asks valuesOf for the Go values behind each of the run's cases.
func newReport(run *record.Run, valuesOf func(i int) (input any, v engine.Values)) *Report {
	r := &Report{RunResult: run.RunResult, Agent: run.Agent, Cases: make([]CaseResult, len(run.Cases)), run: run}
	r.Mean, _ = run.Metrics["score"].(float64)
	if count, ok := run.Number("cases"); ok {
		r.Count = int(count)
	}
	for i := range run.Cases {
		o := &run.Cases[i]
		input, v := valuesOf(i)
		r.Cases[i] = CaseResult{
			Name: o.Name, Trial: o.Trial, Input: input, Expected: v.Expected, Actual: v.Actual,
			Score: o.Score, Passed: o.Status == record.Passed, Reason: v.Reason, Err: v.Err,
			Latency: engine.Duration(o.LatencyMS), Trace: cmp.Or(v.Trace, &noTrace),
		}
	}
	return r
}

// stored returns the run behind a report, which a user may have built by hand.
func (r *Report) stored() *record.Run {
	if r.run == nil {
		return &record.Run{Plan: record.Plan{Agent: r.Agent}, Result: record.Result{RunResult: r.RunResult}}
	}
	return r.run
}

// Gate judges a further rule as the option [Gate] would have, and returns the
// verdict with its reason. It does not change the report.
func (r *Report) Gate(rule string) (scenario.Verdict, string) {
	parsed, err := scenario.ParseRule(rule)
	if err != nil {
		return scenario.Fail, err.Error()
	}
	g := tally.Gate(r.stored(), parsed)
	return g.Verdict, g.Note
}

// PassIf is [Report.Gate] for the option [PassIf].
func (r *Report) PassIf(ok func(scenario.Metrics) bool, onFail string) (scenario.Verdict, string) {
	if ok == nil {
		return scenario.Fail, "PassIf needs a function"
	}
	g, _ := tally.PassIf(r.stored(), tally.Check{OK: ok, OnFail: onFail})
	return g.Verdict, g.Note
}

// String returns the account that a test would log: the verdict and its reason,
// the counts, and the worst cases.
func (r *Report) String() string { return explain.Run(r.stored(), explain.Options{Cases: shownCases}) }
