package labtest

import (
	"context"
	"fmt"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/internal/host"
	"github.com/golabtest/go-labtest/labtest/score"
)

// Eval runs the agent on each case, scores its outputs, and fails the test
// unless the verdict is a pass. With no [Gate] on the score every case must
// pass. A nil scorer is [score.Exact] for text and [score.Equal] for other types.
//
// Misuse, such as an empty dataset or a gate on an unknown metric, stops the
// test before any agent call, so Eval must be called from the test's own
// goroutine. An inconclusive run fails the test as the test ends.
//
// In a BenchmarkXxx function Eval is the benchmark's b.Loop: each iteration is
// one pass over the dataset.
func Eval[I, O any](tb testing.TB, agent Agent[I, O], dataset Dataset[I, O], scorer score.Scorer,
	opts ...Option) *Report {
	tb.Helper()
	req := request[I, O]{kind: record.Eval, agent: agent, dataset: dataset, scorer: scorer, opts: opts}
	return runInTest(tb, req)[0]
}

// Evaluate is [Eval] outside a test. A verdict other than a pass is in the
// report and is not an error. The error is for misuse, with no report, or says
// that ctx ended first, with a report of the cases that finished.
func Evaluate[I, O any](ctx context.Context, agent Agent[I, O], dataset Dataset[I, O], scorer score.Scorer,
	opts ...Option) (*Report, error) {
	req := request[I, O]{kind: record.Eval, agent: agent, dataset: dataset, scorer: scorer, opts: opts}
	return onlyReport(runPlain(ctx, req))
}

func onlyReport(reports []*Report, err error) (*Report, error) {
	if reports == nil {
		return nil, err
	}
	return reports[0], err
}

func runInTest[I, O any](tb testing.TB, req request[I, O]) []*Report {
	tb.Helper()
	h := host.New(tb)
	defer h.Close()
	spec, err := req.spec()
	if err != nil {
		h.Refuse(err)
	} else if results := h.Run(spec); results != nil {
		return newReports(spec, results)
	}
	return []*Report{{}} // for a testing.TB whose Fatalf returns
}

func runPlain[I, O any](ctx context.Context, req request[I, O]) (reports []*Report, err error) {
	spec, err := req.spec()
	if err == nil {
		var results []engine.Result
		results, err = host.RunPlain(ctx, spec)
		reports = newReports(spec, results)
	}
	if err != nil {
		err = fmt.Errorf("labtest: %w", err)
	}
	return reports, err
}
