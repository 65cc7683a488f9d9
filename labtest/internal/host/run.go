package host

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/internal/subtest"
)

// Run runs a spec, records and shows it, and fails the test if its verdict calls
// for that. It returns nil only after misuse, if the test's Fatalf returns.
func (h *Host) Run(spec engine.Spec) []engine.Result {
	h.tb.Helper()
	around, err := h.surroundings()
	var e *engine.Engine
	if err == nil {
		e, err = engine.New(h.ctx, spec, around)
	}
	if err != nil {
		h.Refuse(err)
		return nil
	}
	runs := e.Runs()
	h.announce(runs...)
	ctx, cancel := h.reserve(e.ReportingTime())
	defer cancel()

	var results []engine.Result
	if h.bench != nil {
		results = h.benchmark(ctx, e)
	} else {
		if h.writers != nil {
			e.OnCase = func(agent int, c record.Case, files []record.File) { h.writers[runs[agent]].Case(&c, files...) }
		}
		stopShowing := h.showProgress(e)
		e.Start(ctx)
		e.Pass()
		stopShowing()
		results = e.Finish(h.interruption()...)
	}
	h.finish(runs...)
	return results
}

// RunPlain runs a spec outside a test. The error is for misuse, with no results,
// or says that ctx ended first.
func RunPlain(ctx context.Context, spec engine.Spec) ([]engine.Result, error) {
	settings.DefeatCache() // the caller may be a test all the same
	set, err := settings.Read()
	if err != nil {
		return nil, err
	}
	set.Shard, set.Shards = 0, 0 // it takes labreport to put shards together
	e, err := engine.New(ctx, spec, engine.Surroundings{Plan: record.Plan{Started: time.Now()}, Settings: set})
	if err != nil {
		return nil, err
	}
	e.Start(ctx)
	e.Pass()
	results := e.Finish()
	if updated, ok := ctx.Value(updatedKey{}).(*atomic.Bool); ok && results[0].Run.Excused {
		updated.Store(true)
	}
	if ctx.Err() != nil && slices.ContainsFunc(e.Runs(), func(r *record.Run) bool { return r.Stopped != "" }) {
		err = fmt.Errorf("the run was cut short: %w", context.Cause(ctx))
	}
	return results, err
}

func (h *Host) surroundings() (around engine.Surroundings, err error) {
	selecting := "test.run"
	if h.bench != nil {
		selecting = "test.bench"
	}
	around = engine.Surroundings{
		Plan: h.plan, Settings: h.settings, Repeated: h.bench != nil,
		Filter:       subtest.NewFilter(h.plan.Name, settings.Flag(selecting), settings.Flag("test.skip")),
		NameBaseline: func(dataset string) (string, error) { return h.test.nameBaseline(h.plan.Name, dataset) },
		ChangedInput: changedInput,
	}
	if around.Regrade, err = readEarlier("LABTEST_REGRADE", h.settings.Regrade); err != nil {
		return around, err
	}
	if around.Failed, err = readEarlier("LABTEST_FAILED", h.settings.Failed); err != nil {
		return around, err
	}
	if h.bench == nil && around.Regrade == nil {
		around.Resume, err = readEarlier("LABTEST_RESUME", h.settings.Resume)
	}
	if h.bench == nil && h.writers != nil {
		around.Plan.Inputs = noteInputs()
	}
	return around, err
}

// runWhole announces a run that has no cases, and does its work in the one shard
// that it falls to.
func (h *Host) runWhole(run *record.Run, work func()) {
	h.tb.Helper()
	run.Shard = engine.ShardOf(run.Name, h.settings.Shard, h.settings.Shards, false)
	h.announce(run)
	if run.Shard.Elsewhere() {
		tally.Conclude(run)
	} else {
		work()
	}
	for _, fault := range h.interruption() {
		tally.AddFault(run, fault)
	}
}

// announce starts the records of runs, if go test has -json.
func (h *Host) announce(runs ...*record.Run) {
	h.tb.Helper()
	sent := new(record.SentFiles)
	for i := 0; h.writers != nil && i < len(runs); i++ {
		w, err := record.NewWriter(runs[i], h.tb.Attr)
		if err != nil {
			h.Refuse(err)
		}
		w.Sent, h.writers[runs[i]] = sent, w
	}
}

// finish records concluded runs, shows them, and fails the test if they call
// for it. In a benchmark that has not run its loop it does not return.
func (h *Host) finish(runs ...*record.Run) {
	h.tb.Helper()
	for _, r := range runs {
		r.Seconds = time.Since(r.Started).Seconds()
		if w := h.writers[r]; w != nil {
			if err := w.Close(r); err != nil {
				h.Refuse(err)
			}
		}
	}
	h.show(runs, h.interruption() != nil)
	if h.bench != nil && !h.bench.Failed() && !slices.ContainsFunc(runs, looped) {
		h.bench.SkipNow() // or go test would call the function again for each b.N
	}
}
