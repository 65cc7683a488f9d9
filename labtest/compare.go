package labtest

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// Comparison is the result of several agents on the same cases. Agents are
// never pooled: each has a report and a verdict of its own.
type Comparison struct {
	Reports map[string]*Report // by the agent's name
	Verdict scenario.Verdict   // a pass only if every report is; in a race, if the leader's is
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
func Compare[I, O any](tb testing.TB, agents map[string]Agent[I, O], dataset Dataset[I, O], scorer score.Scorer,
	opts ...Option) *Comparison {
	tb.Helper()
	return compareInTest(tb, request[I, O]{kind: record.Compare, agents: agents, dataset: dataset, scorer: scorer,
		opts: opts})
}

// Race finds the best of several agents, such as prompts or models, for a fraction
// of what [Compare] would cost. It visits the cases in a seeded random order, and
// stops calling an agent as soon as another is shown to be better. The chance that
// it drops the best is at most 5%. An error counts as a score of 0.
//
// It needs no gate. Any gates apply to the leader, which then answers every case.
// [Comparison.Best] names the agents that are left.
func Race[I, O any](tb testing.TB, agents map[string]Agent[I, O], dataset Dataset[I, O], scorer score.Scorer,
	opts ...Option) *Comparison {
	tb.Helper()
	return Compare(tb, agents, dataset, scorer, append(slices.Clip(opts), func(c *config) { c.Race = true })...)
}

// EvaluateAll is [Compare] outside a test, as [Evaluate] is [Eval].
func EvaluateAll[I, O any](ctx context.Context, agents map[string]Agent[I, O], dataset Dataset[I, O],
	scorer score.Scorer, opts ...Option) (*Comparison, error) {
	reports, err := runPlain(ctx, request[I, O]{kind: record.Compare, agents: agents, dataset: dataset,
		scorer: scorer, opts: opts})
	return newComparison(reports), err
}

// SideBySide sends the same prompts to several agents and keeps every response,
// unscored; see [Comparison.Rows]. An agent passes if all its calls succeed and
// its gates hold.
func SideBySide[I, O any](tb testing.TB, agents map[string]Agent[I, O], prompts []I, opts ...Option) *Comparison {
	tb.Helper()
	return compareInTest(tb, request[I, O]{kind: record.SideBySide, agents: agents,
		dataset: inputsOnly[I, O](prompts), opts: opts})
}

// Collect is [SideBySide] outside a test, as [Evaluate] is [Eval].
func Collect[I, O any](ctx context.Context, agents map[string]Agent[I, O], prompts []I,
	opts ...Option) (*Comparison, error) {
	reports, err := runPlain(ctx, request[I, O]{kind: record.SideBySide, agents: agents,
		dataset: inputsOnly[I, O](prompts), opts: opts})
	return newComparison(reports), err
}

func inputsOnly[I, O any](inputs []I) Dataset[I, O] {
	blank := origin{noExpected: true}
	return convert(inputs, func(input I) Case[I, O] { return Case[I, O]{Input: input, origin: blank} })
}

func compareInTest[I, O any](tb testing.TB, req request[I, O]) *Comparison {
	tb.Helper()
	b, ok := tb.(*testing.B)
	if !ok || len(req.agents) == 0 {
		return newComparison(runInTest(tb, req))
	}
	cfg, _ := newConfig(req.kind, req.opts)
	if cfg.Reference != "" || cfg.Race || tally.Reads(&record.Plan{Rules: cfg.Rules}, tally.Relative) {
		b.Fatal("labtest: in a benchmark each agent runs alone, so there is no reference: " +
			"compare them with benchstat, or call Compare in a test")
	}
	var reports []*Report
	for _, name := range slices.Sorted(maps.Keys(req.agents)) {
		single := request[I, O]{kind: record.Benchmark, agent: req.agents[name], dataset: req.dataset,
			scorer: req.scorer, opts: append(slices.Clip(req.opts), Name(name))}
		if req.kind.Scored() {
			single.kind = record.Eval
		}
		if cfg.BaselineFile != "" {
			single.opts = append(single.opts, BaselineFile(engine.BaselineOf(cfg.BaselineFile, name)))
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
		c.Reports[r.Agent] = r
		if run := r.stored(); !run.Race || run.Agent == run.Reference || !run.Advisory {
			c.Verdict = c.Verdict.And(r.Verdict)
		}
	}
	return c
}

// Best returns the agents that no other was shown to beat, the highest score first.
// More than one means that these cases could not tell them apart.
func (c *Comparison) Best() []string { return tally.Best(c.runs()) }

// Rows returns the results by case, in dataset order, and then by agent. An agent
// that was dropped from a race is missing from the rows that it did not reach.
func (c *Comparison) Rows() []Row {
	rows := map[[2]int]Row{} // by case and trial
	for name, r := range c.Reports {
		for i, result := range r.Cases {
			key := [2]int{i}
			if run := r.stored(); len(run.Cases) == len(r.Cases) {
				key = [2]int{run.Cases[i].Index, result.Trial}
			}
			if rows[key].Results == nil {
				rows[key] = Row{Input: result.Input, Results: map[string]CaseResult{}}
			}
			rows[key].Results[name] = result
		}
	}
	keys := slices.SortedFunc(maps.Keys(rows), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	return convert(keys, func(key [2]int) Row { return rows[key] })
}

// String returns the agents as one table, and their outputs for the first cases on
// which they disagree.
func (c *Comparison) String() string {
	runs, o := c.runs(), explain.Options{Cases: shownCases}
	if len(runs) == 0 {
		return ""
	}
	standing := explain.Compare(runs)
	standing.Details = append(explain.Table(standing.Rows, nil), standing.Notes...)
	return strings.TrimSpace(standing.String() + "\n\n" + explain.SideBySide(standing.Runs, o))
}

// runs returns the records behind the reports, by the agents' names.
func (c *Comparison) runs() []*record.Run {
	names := slices.Sorted(maps.Keys(c.Reports))
	return convert(names, func(name string) *record.Run { return c.Reports[name].stored() })
}
