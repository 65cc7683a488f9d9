package labtest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/score"
)

// EvalOutputs is [Eval] for outputs that were produced earlier or elsewhere, as
// [LoadOutputs] reads them. It calls no agent. Scorers see each output's trace.
//
// Outputs that share a name are the trials of one case, in their order. Every case
// counts as having as many trials as the one with most, and a missing one is an error.
func EvalOutputs[I, O any](tb testing.TB, outputs Outputs[I, O], scorer score.Scorer, opts ...Option) *Report {
	tb.Helper()
	trials, most := outputs.byCase(), 1
	for _, of := range trials {
		most = max(most, len(of))
	}
	saved := func(index, trial int) engine.Output {
		if trial >= len(trials[index]) {
			return engine.Output{Err: fmt.Errorf("the case has only %d of %d saved trials", len(trials[index]), most)}
		}
		o := trials[index][trial]
		return engine.Output{Actual: o.Actual, Err: o.Err, Latency: o.Latency, Trace: o.Trace}
	}
	opts = append(slices.Clip(opts), func(c *config) {
		c.require(c.Trials == 1 && !c.UpTo && c.Warmup == 0 && c.Setup == nil,
			"Repeat, RepeatUpTo, Warmup and Setup need an agent, and EvalOutputs calls none: leave them out")
		for index, of := range trials {
			for _, o := range of[1:] {
				c.require(record.Text(o.Input) == record.Text(of[0].Input) && sameInFile(o.Expected, of[0].Expected),
					"case %d: outputs named %q have different inputs or answers: give each its own name, or none",
					index+1, o.Name)
			}
		}
		c.Trials = most
	})
	return runInTest(tb, request[I, O]{
		kind: record.Eval, saved: &engine.Agent{Name: "outputs", Saved: saved},
		dataset: outputs.Dataset(), scorer: scorer, opts: opts,
	})[0]
}
