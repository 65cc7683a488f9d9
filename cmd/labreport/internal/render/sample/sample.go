// Package sample makes up reports for the tests of the formats. The cases are
// invented, and the real tally draws the conclusions from them.
package sample

import (
	"bytes"
	"io"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/internal/tally"
)

// Hostile is text that means something to a terminal, a page, XML, Markdown, a
// CI system or a spreadsheet. Wherever it gets loose, a test sees "pwned".
const Hostile = "=1+1 \x1b[31m\x00\x16\xff\u202e\uffff " +
	"</script><img src=x onerror=\"document.title='pwned'\"> <!-- ]]> " +
	"[pwned](pwned) @pwned a|b \\| ``` ` [[ATTACHMENT|pwned]]\r\n```\n</details>\n# pwned"

// Started is when every sample began.
var Started = time.Date(2026, 11, 3, 14, 5, 0, 0, time.UTC)

// Run returns a run of n calls that has not been concluded.
func Run(tb testing.TB, plan record.Plan, n int, call func(i int) record.Case) *record.Run {
	spool := &record.Spool{}
	tb.Cleanup(spool.Close)
	if plan.Kind == "" {
		plan.Kind = record.Eval
	}
	plan.Package, plan.Started, plan.Trials = "example.com/shop/bot", Started, max(1, plan.Trials)
	plan.Total, plan.Planned = n/plan.Trials, n
	r := &record.Run{Plan: plan}
	for i := range n {
		c := call(i)
		c.Index, c.Trial = i/plan.Trials, i%plan.Trials
		spool.Add(r, c)
	}
	return r
}

// Concluded tallies the runs of one call to labtest, and returns them.
func Concluded(runs ...*record.Run) []*record.Run {
	tally.Conclude(runs...)
	return runs
}

// Report returns the report of concluded runs.
func Report(runs []*record.Run, problems ...record.Problem) *record.Report {
	r := &record.Report{
		Started:  Started,
		Commit:   "4f2c9a17be03d55e8a41c7d09b6f3e2a1c8d7b60",
		Runs:     runs,
		Problems: problems,
	}
	r.Conclude()
	return r
}

// Call returns a call that ended as given, in 100 ms.
func Call(name string, status record.Status) record.Case {
	c := record.Case{
		Outcome: record.Outcome{Name: name, Status: status},
		Detail:  record.Detail{Input: "question " + name, Expected: "right answer"},
	}
	switch status {
	case record.Passed:
		c.Score, c.Actual, c.Answered, c.LatencyMS = 1, "right answer", true, 100
	case record.Wrong:
		c.Actual, c.Answered, c.LatencyMS = "wrong answer", true, 100
	default:
		c.Error = "connection reset"
	}
	return c
}

// Eval returns a concluded run with a case for each status.
func Eval(tb testing.TB, plan record.Plan, statuses ...record.Status) *record.Run {
	return Concluded(Run(tb, plan, len(statuses), func(i int) record.Case {
		return Call("case-"+string(rune('a'+i/max(1, plan.Trials))), statuses[i])
	}))[0]
}

// Nasty returns a report in which every text is [Hostile].
func Nasty(tb testing.TB) *record.Report {
	const h = Hostile
	plan := record.Plan{Name: h, Agent: h, Rules: []string{"score >= 0.9"}, Flags: []string{h}, Parts: []string{h}}
	r := Concluded(Run(tb, plan, 1, func(int) record.Case {
		c := Call(h, record.Wrong)
		c.Tags, c.Parts = map[string]string{h: h}, map[string]float64{h: 0.5}
		c.Input, c.Expected, c.Actual, c.Reason, c.Error, c.Source = h, h+"?", h, h, h, h
		c.Accepted, c.WrongTurn, c.WrongStep = []string{h}, 1, 3
		said := steps.Message{Role: h, Text: h, ToolCalls: []steps.ToolCall{{Name: h, Arguments: h}}}
		c.Steps = []steps.Step{
			{Kind: steps.Span, Name: h, Parent: steps.NoParent, Turn: &steps.Turn{User: h, Agent: h, Error: h}},
			{Kind: steps.Model, Name: h, Model: &steps.ModelCall{
				Messages: []steps.Message{said}, Tools: []string{h}, Reply: &said, Reasoning: h, Finish: h,
			}},
			{Kind: steps.Tool, Name: h, Arguments: h, Result: h, Error: h},
			{Kind: steps.Retrieval, Name: h, Documents: []steps.Document{{ID: h, Text: h}}},
			{Kind: h, Name: h},
		}
		return c
	}))[0]
	r.Package, r.Tags, r.Stopped, r.VerdictNote, r.Metrics[h] = h, map[string]string{h: h}, h, h, h
	r.Gates = append(r.Gates, record.Gate{
		Rule: h, Note: h, Verdict: h, Metric: h, Op: h, Want: new(1.0), Value: new(2.0),
	})
	s := &record.Run{
		Plan:   record.Plan{Name: h, Kind: record.Scenario},
		Result: record.Result{Folder: h, Files: []string{h, h + ".png"}},
	}
	s.Verdict, s.VerdictNote, s.Summary, s.Metrics = h, h, h, map[string]any{h: h}
	report := Report([]*record.Run{r, s}, record.Problem{Verdict: h, Note: h, Package: h, Test: h, Output: h})
	report.Commit = h
	return report
}

// Rendered returns what write makes of v.
func Rendered[T any](tb testing.TB, write func(io.Writer, *T) error, v *T) string {
	tb.Helper()
	var b bytes.Buffer
	if err := write(&b, v); err != nil {
		tb.Fatal(err)
	}
	return b.String()
}
