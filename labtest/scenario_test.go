package labtest_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/scenario"
)

const scenarioTests = `package study

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/scenario"
)

type study struct{ Ending string }

func (s study) RunScenario(ctx context.Context, out scenario.Folders) (scenario.RunResult, error) {
	b := scenario.NewBuilder().Set("hit rate", 0.5).Set("n", 3).Set("nan", math.NaN()).Tag("model", "m").Summarize("\x1b[2J")
	if err := os.WriteFile(filepath.Join(out.Other, "started"), nil, 0o644); err != nil {
		return b.Finalize(), err
	}
	switch s.Ending {
	case "pass":
		b.MarkPass("fine")
	case "fail":
		b.Gate("n > 3")
	case "error":
		return b.MarkPass("").Finalize(), errors.New("boom")
	case "panic":
		panic("boom")
	case "hang":
		time.Sleep(time.Hour)
	}
	return b.Finalize(), nil
}

func TestStudy(t *testing.T) { labtest.RunScenario(t, study{os.Getenv("ENDING")}) }

func BenchmarkStudy(b *testing.B) { labtest.RunScenario(b, study{os.Getenv("ENDING")}) }

func TestFatal(t *testing.T) {
	labtest.RunScenario(t, scenario.Func(func(context.Context, scenario.Folders) (r scenario.RunResult, err error) {
		t.Fatal("stop")
		return
	}))
}

func TestGolden(t *testing.T) {
	scorer := golden.Scorer(t, nil)
	labtest.RunScenario(t, scenario.Func(func(ctx context.Context, _ scenario.Folders) (scenario.RunResult, error) {
		report, err := labtest.Evaluate(ctx, func(context.Context, string) (string, error) { return "a", nil },
			labtest.Cases{{}}, scorer)
		if err != nil {
			return scenario.RunResult{}, err
		}
		if os.Getenv("REGATE") != "" {
			verdict, note := scenario.RunResult{Metrics: report.Metrics}.Gate("score >= 1")
			return scenario.RunResult{Verdict: verdict, VerdictNote: note}, nil
		}
		return report.RunResult, nil
	}))
}

func TestBlueprints(t *testing.T) {
	registry := scenario.Registry{"study": scenario.FactoryOf(func(s study) (scenario.Scenario, error) { return s, nil })}
	labtest.RunBlueprints(t, registry, os.Getenv("DIR"))
}
`

func TestScenariosUnderGoTest(t *testing.T) {
	t.Parallel()
	m := testkit.NewModule(t, map[string]string{
		"study_test.go":          scenarioTests,
		"plans/bad.exp.yaml":     "factory_id: study\ninit_config:\n  endin: pass\n",
		"plans/good.exp.yml":     "name: Good one\nfactory_id: study\ngates: [n == 3]\n",
		"plans/missing.exp.yaml": "factory_id: study\ninit_config: {ending: pass}\ngates: [n > 3]\n",
		"empty/notes.txt":        "",
	})
	binary := filepath.Join(m.Dir, "study.exe")
	built := m.Run("go", "test", "-c", "-o", binary)
	require.Zero(t, built.Exit, built.Stderr)
	labreport := testkit.Labreport(t)

	run := func(t *testing.T, exit int, env string, args ...string) string {
		t.Helper()
		r := m.Run(slices.Concat(strings.Fields(env), []string{binary}, args)...)
		require.Equal(t, exit, r.Exit, r.Stdout+r.Stderr)
		return r.Stdout
	}
	stream := func(env, test string) string {
		tool := []string{"go", "tool", "test2json", "-t", "-p",
			"example.com/user", binary, "-test.v=test2json", "-test.run", test}
		return m.Run(append(strings.Fields(env), tool...)...).Stdout
	}
	type reported struct {
		Name, Kind, Agent, Folder string
		Files                     []string
		scenario.RunResult
	}
	report := func(t *testing.T, exit int, stream string, files ...string) []reported {
		t.Helper()
		r := m.Pipe(stream, append([]string{labreport, "-format", "json"}, files...)...)
		require.Equal(t, exit, r.Exit, r.Stdout+r.Stderr)
		var all struct{ Runs []reported }
		require.NoError(t, json.Unmarshal([]byte(r.Stdout), &all))
		return all.Runs
	}
	started := func(results string) int {
		found, _ := filepath.Glob(filepath.Join(m.Dir, results, "*", "other", "started"))
		return len(found)
	}

	t.Run("endings", func(t *testing.T) {
		for _, c := range []struct {
			ending  string
			exit    int // of labreport
			verdict scenario.Verdict
			text    string
		}{
			{"pass", 0, scenario.Pass, "PASS fine"},
			{"fail", 1, scenario.Fail, "FAIL n 3, want > 3"},
			{"none", 3, scenario.Inconclusive, "INCONCLUSIVE the scenario set no verdict"},
			{"error", 3, scenario.Inconclusive, "INCONCLUSIVE the scenario returned an error: boom"},
			{"panic", 1, scenario.Fail, "FAIL the scenario panicked: boom"},
		} {
			text := run(t, min(c.exit, 1), "ENDING="+c.ending, "-test.v", "-test.run=TestStudy")
			assert.Regexp(t, `study_test.go:\d+: `+c.text, text)
			assert.NotContains(t, text, "\x1b")

			runs := report(t, c.exit, stream("ENDING="+c.ending, "TestStudy"))
			require.Len(t, runs, 1)
			assert.Equal(t, "scenario", runs[0].Kind)
			assert.Equal(t, c.verdict, runs[0].Verdict)
			assert.Equal(t, []string{"conclusion/config.yaml", "conclusion/result.json", "other/started"},
				runs[0].Files)
			assert.FileExists(t, filepath.Join(runs[0].Folder, "other", "started"))
			if c.ending != "panic" {
				assert.Equal(t, 0.5, runs[0].Metrics["hit rate"])
				assert.Equal(t, "m", runs[0].Tags["model"])
			}
		}
		assert.Equal(t, 10, started("results"))
		assert.Contains(t, run(t, 1, "", "-test.run=TestFatal"), "FAIL the scenario called runtime.Goexit")
	})

	t.Run("results can move", func(t *testing.T) {
		run(t, 0, "ENDING=pass LABTEST_RESULTS=moved", "-test.run=TestStudy", "-test.count=3", "-test.artifacts")
		assert.Equal(t, 3, started("moved"))
		run(t, 0, "ENDING=pass", "-test.run=TestStudy", "-test.artifacts")
		assert.Equal(t, 1, started("_artifacts/*")+started("_artifacts/*/*")+started("_artifacts/*/*/*"))
		assert.Contains(t, run(t, 1, "ENDING=pass LABTEST_RESULTS=go.mod", "-test.run=TestStudy"),
			"cannot make a folder for the run in go.mod")
	})

	t.Run("a hang ends at the deadline", func(t *testing.T) {
		assert.Contains(t, run(t, 1, "ENDING=hang", "-test.run=TestStudy", "-test.timeout=2s"),
			"INCONCLUSIVE the scenario did not finish: go test's time-out was near")
	})

	t.Run("a hang ends at Ctrl-C", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("cannot send an interrupt")
		}
		cmd := m.Command("ENDING=hang", "LABTEST_RESULTS=cut", binary, "-test.run=TestStudy", "-test.timeout=1m")
		var out strings.Builder
		cmd.Stdout = &out
		require.NoError(t, cmd.Start())
		assert.Eventually(t, func() bool { return started("cut") == 1 }, time.Minute, 10*time.Millisecond)
		require.NoError(t, cmd.Process.Signal(os.Interrupt))
		require.Error(t, cmd.Wait())
		assert.Contains(t, out.String(), "INCONCLUSIVE the scenario did not finish: interrupted")
	})

	t.Run("a benchmark runs it once for each count", func(t *testing.T) {
		text := run(t, 0, "ENDING=pass LABTEST_RESULTS=bench", "-test.run=^$",
			"-test.bench=Study", "-test.benchtime=50ms", "-test.count=2")
		assert.Regexp(t, `BenchmarkStudy\S*\s+1\s+\d+ ns/op\s+0.5000 hit_rate\s+3.000 n\n`, text)
		run(t, 0, "ENDING=pass LABTEST_RESULTS=bench", "-test.run=^$", "-test.bench=Study", "-test.benchtime=5x")
		run(t, 1, "ENDING=none LABTEST_RESULTS=bench", "-test.run=^$", "-test.bench=Study", "-test.benchtime=5x")
		assert.Equal(t, 4, started("bench"))
	})

	t.Run("one shard runs it", func(t *testing.T) {
		for ending, exit := range map[string]int{"pass": 0, "fail": 1} {
			for _, shard := range []string{"0", "1"} {
				m.Write(shard+".json",
					stream("ENDING="+ending+" LABTEST_RESULTS=shards LABTEST_SHARD="+shard+"/2", "TestStudy"))
			}
			runs := report(t, exit, "", "0.json", "1.json")
			require.Len(t, runs, 1)
			assert.Equal(t, scenario.Verdict(ending), runs[0].Verdict)
			assert.Equal(t, 3.0, runs[0].Metrics["n"])
		}
		assert.Equal(t, 2, started("shards"))
	})

	t.Run("an update inside it is ok and no pass", func(t *testing.T) {
		run(t, 1, "", "-test.run=TestGolden")
		for _, env := range []string{"", "REGATE=1"} {
			run(t, 0, env+" LABTEST_UPDATE=1", "-test.run=TestGolden")
			report(t, 3, stream(env+" LABTEST_UPDATE=1", "TestGolden"))
			report(t, 0, stream(env, "TestGolden"))
		}
	})

	t.Run("blueprints", func(t *testing.T) {
		text := run(t, 1, "DIR=plans", "-test.v", "-test.run=TestBlueprints")
		assert.Contains(t, text, `bad.exp.yaml:3: unknown key "init_config.endin" (known keys: ending)`)
		assert.Regexp(t, `(?s)FAIL: TestBlueprints/bad.*PASS: TestBlueprints/good.*FAIL: TestBlueprints/missing`, text)
		runs := report(t, 0, stream("DIR=plans", "TestBlueprints/good"))
		require.Len(t, runs, 1)
		assert.Equal(t, []string{"TestBlueprints/good", "Good one"}, []string{runs[0].Name, runs[0].Agent})
		assert.Contains(t, run(t, 1, "DIR=empty", "-test.run=TestBlueprints"), "no blueprints in empty")
	})
}

// The eval's own gates are the reference: one added later may know less, but it
// must never disagree.
func TestGatesAddedToAnEvalsMetricsNeverContradictIt(t *testing.T) {
	agent := func(_ context.Context, input string) (string, error) {
		if input == "error" {
			return "", errors.New("down")
		}
		return input, nil
	}
	decided := map[scenario.Verdict]int{}
	for mix := range 4 * 4 * 4 {
		var cases labtest.Cases
		for input, n := range map[string]int{"right": mix % 4, "wrong": mix / 4 % 4, "error": mix / 16} {
			cases.Add(slices.Repeat(labtest.Cases{{Input: input, Expected: "right"}}, n)...)
		}
		if len(cases) == 0 {
			continue
		}
		report, err := labtest.Evaluate(t.Context(), agent, cases, nil, labtest.Repeat(1+mix%3))
		require.NoError(t, err)
		later := scenario.RunResult{Metrics: report.Metrics}
		for metric := range report.Metrics {
			for _, bar := range []string{">= 0", ">= 0.5", "< 0.5", "== 0", "!= 0.5", "<= 2", "<= 1000"} {
				rule := metric + " " + bar
				want, _ := report.Gate(rule)
				got, note := later.Gate(rule)
				if decided[got]++; got != scenario.Inconclusive || mix < 16 {
					require.Equal(t, want, got, "%s: %s", report.Summary, note)
				}
			}
		}
	}
	assert.Len(t, decided, 3)
}
