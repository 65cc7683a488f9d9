package labtest

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// Comparison is the result of several agents on the same cases. Agents are
// never pooled: each has a report and a verdict of its own.
type Comparison struct {
	Reports map[string]*Report // by the agent's name
	Verdict scenario.Verdict   // a pass only if every report is
}

// Row is what each agent made of one case, in one trial.
type Row struct {
	Input   any
	Results map[string]CaseResult // by the agent's name
}

// Compare is [Eval] for several agents, whose calls are interleaved so that
// drift hits all alike. Each gate applies to each agent.
//
// Every agent but the [Reference] also gets metrics on how it differs from the
// reference, case by case: diff, with its 95% interval diff_low and diff_high,
// wins, losses, and p, corrected for the number of agents. Gate("diff_low > 0")
// asks for an agent that is better beyond noise.
//
// In a BenchmarkXxx function each agent is an Eval in a sub-benchmark of its
// own, for benchstat to compare, and there is no reference.
func Compare[I, O any](tb testing.TB, agents map[string]Agent[I, O], dataset Dataset[I, O], scorer score.Scorer, opts ...Option) *Comparison {
	tb.Helper()
	return compareInTest(tb, request[I, O]{kind: record.Compare, agents: agents, dataset: dataset, scorer: scorer, opts: opts})
}

// EvaluateAll is [Compare] outside a test, as [Evaluate] is [Eval].
func EvaluateAll[I, O any](ctx context.Context, agents map[string]Agent[I, O], dataset Dataset[I, O], scorer score.Scorer, opts ...Option) (*Comparison, error) {
	reports, err := runPlain(ctx, request[I, O]{kind: record.Compare, agents: agents, dataset: dataset, scorer: scorer, opts: opts})
	return newComparison(reports), err
}

// SideBySide sends the same prompts to several agents and keeps every response,
// unscored; see [Comparison.Rows]. An agent passes if all its calls succeed and
// its gates hold.
func SideBySide[I, O any](tb testing.TB, agents map[string]Agent[I, O], prompts []I, opts ...Option) *Comparison {
	tb.Helper()
	return compareInTest(tb, request[I, O]{kind: record.SideBySide, agents: agents, dataset: inputsOnly[I, O](prompts), opts: opts})
}

// Collect is [SideBySide] outside a test, as [Evaluate] is [Eval].
func Collect[I, O any](ctx context.Context, agents map[string]Agent[I, O], prompts []I, opts ...Option) (*Comparison, error) {
	reports, err := runPlain(ctx, request[I, O]{kind: record.SideBySide, agents: agents, dataset: inputsOnly[I, O](prompts), opts: opts})
	return newComparison(reports), err
}

func inputsOnly[I, O any](inputs []I) Dataset[I, O] {
	return convert(inputs, func(input I) Case[I, O] { return Case[I, O]{Input: input, origin: origin{noExpected: true}} })
}

func compareInTest[I, O any](tb testing.TB, req request[I, O]) *Comparison {
	tb.Helper()
	b, ok := tb.(*testing.B)
	if !ok || len(req.agents) == 0 {
		return newComparison(runInTest(tb, req))
	}
	cfg, _ := newConfig(req.kind, req.opts)
	if cfg.reference != "" || tally.Relative(cfg.rules) {
		b.Fatal("labtest: in a benchmark each agent runs alone, so there is no reference: compare them with benchstat, or call Compare in a test")
	}
	var reports []*Report
	for _, name := range slices.Sorted(maps.Keys(req.agents)) {
		single := request[I, O]{kind: record.Benchmark, agent: req.agents[name], dataset: req.dataset, scorer: req.scorer, opts: append(slices.Clip(req.opts), Name(name))}
		if req.kind.Scored() {
			single.kind = record.Eval
		}
		if cfg.baselineFile != "" {
			single.opts = append(single.opts, BaselineFile(baselineOf(cfg.baselineFile, name)))
		}
		b.Run(name, func(b *testing.B) {
			b.Helper()
			reports = append(reports, runInTest(b, single)...)
		})
	}
	return newComparison(append([]*Report{}, reports...))
}

func newComparison(reports []*Report) *Comparison {
	if reports == nil {
		return nil
	}
	c := &Comparison{Reports: map[string]*Report{}, Verdict: scenario.Inconclusive}
	if len(reports) > 0 {
		c.Verdict = scenario.Pass
	}
	for _, r := range reports {
		c.Reports[r.Agent], c.Verdict = r, c.Verdict.And(r.Verdict)
	}
	return c
}

// Rows returns the results by case, in dataset order, and then by agent.
func (c *Comparison) Rows() []Row {
	var rows []Row
	for name, r := range c.Reports {
		for i, result := range r.Cases {
			if i == len(rows) {
				rows = append(rows, Row{Input: result.Input, Results: map[string]CaseResult{}})
			}
			rows[i].Results[name] = result
		}
	}
	return rows
}

// String returns each agent's verdict, and their outputs for the first cases on
// which they disagree.
func (c *Comparison) String() string {
	var runs []*record.Run
	var accounts []string
	for _, name := range slices.Sorted(maps.Keys(c.Reports)) {
		r := c.Reports[name].stored()
		runs, accounts = append(runs, r), append(accounts, explain.Run(r, explain.Options{}))
	}
	if len(runs) > 0 {
		accounts = append(accounts, explain.SideBySide(runs, shownCases))
	}
	return strings.TrimSpace(strings.Join(accounts, "\n\n"))
}
