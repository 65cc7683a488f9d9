package labtest

import (
	"testing"

	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/labtest/internal/host"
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
	h := host.New(tb)
	defer h.Close()
	return h.RunScenario(s)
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
