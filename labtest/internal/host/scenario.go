package host

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/scenario"
)

// RunScenario is [Host.Run] for a scenario.
func (h *Host) RunScenario(s scenario.Scenario) scenario.RunResult {
	h.tb.Helper()
	run := &record.Run{Plan: h.plan}
	run.Kind, run.Regraded = record.Scenario, h.settings.Regrade != ""
	if blueprint, ok := s.(*scenario.Blueprint); ok && blueprint != nil {
		run.Agent = blueprint.Name
	}
	h.runWhole(run, func() {
		switch {
		case run.Regraded:
			run.Verdict, run.Excused = scenario.Inconclusive, true
			run.VerdictNote = "not run: a scenario saves no outputs to regrade"
		case h.bench != nil:
			h.benchmarkScenario(run, s)
		default:
			h.runScenario(run, s)
		}
	})
	result := run.RunResult
	run.RunResult = deep.MapStrings(result, secret.NewMasker().Mask)
	h.finish(run)
	return result
}

// updatedKey is the key of an *atomic.Bool in a scenario's context. An eval inside
// the scenario sets it if it rewrote its expectations, which leaves both undecided.
type updatedKey struct{}

func (h *Host) runScenario(run *record.Run, s scenario.Scenario) {
	defer scope.Begin(run.Name, false)()
	updated := new(atomic.Bool)
	ctx := context.WithValue(h.ctx, updatedKey{}, updated)
	outcome, err := scenario.Run(ctx, s, h.resultsFolder()) // the verdict and its note tell of the error
	run.RunResult, run.Folder, run.Files = outcome.RunResult, outcome.Folder, outcome.Files
	run.Excused = updated.Load() && err == nil && run.Verdict == scenario.Inconclusive
}

func (h *Host) resultsFolder() string {
	switch {
	case h.settings.Results != "":
		return h.settings.Results
	case settings.Flag("test.artifacts") == "true":
		return h.tb.ArtifactDir()
	}
	return "results"
}

// benchmarkScenario has to see a b.Loop through to its end, or go test would call
// the benchmark again for each b.N. Only the first iteration does any work.
func (h *Host) benchmarkScenario(run *record.Run, s scenario.Scenario) {
	b := h.bench
	var took time.Duration
	for first := true; b.Loop(); first = false {
		if first {
			h.runScenario(run, s)
			took = b.Elapsed()
		}
	}
	b.N = 1 //nolint:staticcheck // the loop is over, and go test divides its figures by this
	b.ReportMetric(float64(took), "ns/op")
	for name := range run.Metrics {
		unit := safetext.Line(strings.Join(strings.Fields(name), "_"))
		if x, finite := run.Number(name); finite && unit != "" {
			b.ReportMetric(x, unit)
		}
	}
}
