package labtest

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/internal/scope"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/scenario"
)

// RunScenario runs a scenario, and fails the test unless its verdict is a pass.
// An error makes the run inconclusive, and a panic fails it. The scenario's
// context ends on Ctrl-C and shortly before go test's time-out.
//
// The run's files go to results/{run_id} beside the test. LABTEST_RESULTS names
// another folder for them, and go test -artifacts picks the test's own.
//
// In a BenchmarkXxx function RunScenario is the benchmark's b.Loop. It runs the
// scenario once, whatever -benchtime says, and reports its numeric metrics.
func RunScenario(tb testing.TB, s scenario.Scenario) scenario.RunResult {
	tb.Helper()
	stage := newStage(tb)
	defer stage.close()
	run := &record.Run{Plan: stage.plan}
	run.Kind = record.Scenario
	if blueprint, ok := s.(*scenario.Blueprint); ok && blueprint != nil {
		run.Agent = blueprint.Name
	}
	stage.whole(&run.Plan)
	stage.announce(run)
	switch {
	case run.Shard.Elsewhere():
		tally.Conclude(run)
	case stage.bench != nil:
		stage.benchmarkScenario(run, s)
	default:
		stage.runScenario(run, s)
	}
	stage.finish(run)
	return run.RunResult
}

// RunBlueprints runs each {name}.exp.yaml in dir as the subtest {name}, as
// [RunScenario] would. A blueprint that cannot be used fails its own subtest, and
// a folder with none fails the test.
func RunBlueprints(t *testing.T, registry scenario.Registry, dir string) {
	t.Helper()
	names, err := scenario.Blueprints(dir)
	if err != nil {
		t.Fatalf("labtest: %s", safetext.Block(err.Error()))
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Helper()
			blueprint, err := registry.Load(dir, name)
			if err != nil {
				t.Fatalf("labtest: %s", safetext.Block(err.Error()))
			}
			RunScenario(t, blueprint)
		})
	}
}

func (s *stage) runScenario(run *record.Run, sc scenario.Scenario) {
	defer scope.Begin(run.Name, false)()
	// The verdict and its note tell all that the error does.
	outcome, _ := scenario.Run(s.ctx, sc, s.resultsFolder())
	run.RunResult, run.Folder, run.Files = outcome.RunResult, outcome.Folder, outcome.Files

	// A scenario may hand on the result of an eval that rewrote its expectations.
	updating := s.settings.UpdateGoldens || s.settings.UpdateBaseline
	run.Excused = updating && run.Verdict == scenario.Inconclusive && strings.HasPrefix(run.VerdictNote, "updated: ")
}

func (s *stage) resultsFolder() string {
	switch {
	case s.settings.Results != "":
		return s.settings.Results
	case settings.Flag("test.artifacts") == "true":
		return s.tb.ArtifactDir()
	}
	return "results"
}

// benchmarkScenario has to see a b.Loop through to its end, or go test would call
// the benchmark again for each b.N. Only the first iteration does any work.
func (s *stage) benchmarkScenario(run *record.Run, sc scenario.Scenario) {
	b := s.bench
	var took time.Duration
	for first := true; b.Loop(); first = false {
		if first {
			s.runScenario(run, sc)
			took = b.Elapsed()
		}
	}
	b.N = 1 //nolint:staticcheck // the loop is over, and go test divides its figures by this
	b.ReportMetric(float64(took), "ns/op")
	for name := range run.Metrics {
		unit := safetext.Line(strings.Join(strings.Fields(name), "_"))
		if x := run.Metrics.Float(name); unit != "" && !math.IsNaN(x) && !math.IsInf(x, 0) {
			b.ReportMetric(x, unit)
		}
	}
}
