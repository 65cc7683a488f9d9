package scenario_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/scenario"
)

type result = scenario.RunResult

func returning(r result, err error) scenario.Func {
	return func(context.Context, scenario.Folders) (result, error) { return r, err }
}

func read(t *testing.T, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	require.NoError(t, err)
	return string(data)
}

func savedResult(t *testing.T, conclusion string) result {
	t.Helper()
	var saved struct {
		Schema int
		result
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, conclusion, "result.json")), &saved))
	require.Equal(t, 1, saved.Schema)
	return saved.result
}

func TestRunMakesFoldersAndListsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	var given scenario.Folders
	out, err := scenario.Run(t.Context(), scenario.Func(func(_ context.Context, f scenario.Folders) (result, error) {
		given = f
		assert.Equal(t, inconclusive, savedResult(t, f.Conclusion).Verdict, "what a killed run would leave")
		return result{Verdict: pass,
			Metrics: scenario.Metrics{"n": 1}}, os.WriteFile(filepath.Join(f.Images, "plot.svg"), nil, 0o644)
	}), "results")
	require.NoError(t, err)

	assert.True(t, filepath.IsAbs(out.Folder))
	for name, dir := range map[string]string{
		"metrics": given.Metrics, "datasets": given.Datasets, "images": given.Images,
		"other": given.Other, "conclusion": given.Conclusion,
	} {
		assert.Equal(t, filepath.Join(out.Folder, name), dir)
		assert.DirExists(t, filepath.Join("results", filepath.Base(out.Folder), name))
	}
	assert.Equal(t, []string{"conclusion/config.yaml", "conclusion/result.json", "images/plot.svg"}, out.Files)
	assert.Equal(t, result{Verdict: pass, Metrics: scenario.Metrics{"n": 1.0}, Tags: map[string]string{}},
		savedResult(t, given.Conclusion))
	assert.Contains(t, read(t, given.Conclusion, "config.yaml"), "TestRunMakesFoldersAndListsFiles")
}

type withKey struct{ APIKey string }

func (withKey) RunScenario(context.Context, scenario.Folders) (result, error) { return result{}, nil }

func TestConfigLeavesOutAScenariosFields(t *testing.T) {
	out, err := scenario.Run(t.Context(), withKey{"not-for-disk"}, t.TempDir())
	require.NoError(t, err)
	config := read(t, out.Folder, "conclusion", "config.yaml")
	assert.Contains(t, config, "scenario_test.withKey")
	assert.NotContains(t, config, "not-for-disk")
}

func TestEveryEndingIsConcluded(t *testing.T) {
	boom := errors.New("boom")
	for name, c := range map[string]struct {
		run     scenario.Func
		verdict scenario.Verdict
		note    string
		failed  bool
	}{
		"fail":        {returning(result{Verdict: fail, VerdictNote: "bad"}, nil), fail, "bad", false},
		"no verdict":  {returning(result{}, nil), inconclusive, "set no verdict", false},
		"odd verdict": {returning(result{Verdict: "PASS"}, nil), inconclusive, `"PASS" is none of`, false},
		"NaN": {returning(result{Verdict: pass, Metrics: scenario.Metrics{"x": math.NaN()}}, nil),
			pass, "", false},
		"error": {returning(result{Verdict: pass}, boom), inconclusive, "error: boom", true},
		"panic": {func(context.Context, scenario.Folders) (result, error) { panic(boom) },
			fail, "panicked: boom", true},
		"Goexit": {func(context.Context, scenario.Folders) (result, error) { runtime.Goexit(); panic("unreached") },
			fail, "Goexit", true},
	} {
		t.Run(name, func(t *testing.T) {
			out, err := scenario.Run(t.Context(), c.run, t.TempDir())
			assert.Equal(t, c.failed, err != nil, err)
			assert.Equal(t, c.verdict, out.Verdict)
			assert.Contains(t, out.VerdictNote, c.note)
			saved := savedResult(t, filepath.Join(out.Folder, "conclusion"))
			assert.Equal(t, out.Verdict, saved.Verdict)
			assert.Equal(t, out.VerdictNote, saved.VerdictNote)
			assert.Contains(t, out.Files, "conclusion/config.yaml")
			if name == "panic" || name == "Goexit" {
				assert.Regexp(t, `^.*TestEveryEndingIsConcluded.*\n.*run_test.go:.*$`,
					out.Summary, "the scenario's own frame")
			}
		})
	}

	out, err := scenario.Run(t.Context(), returning(result{Metrics: scenario.Metrics{"done": 3}}, boom), t.TempDir())
	assert.ErrorIs(t, err, boom)
	assert.Equal(t, scenario.Metrics{"done": 3}, out.Metrics)

	for _, none := range []scenario.Scenario{nil, scenario.Func(nil), (*withKey)(nil)} {
		out, err = scenario.Run(t.Context(), none, t.TempDir())
		assert.EqualError(t, err, "the scenario is nil")
		assert.Equal(t, inconclusive, out.Verdict)
	}
}

func TestRunEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := func(limit time.Duration, f scenario.Func) scenario.Outcome {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			out, err := scenario.Run(ctx, f, t.TempDir())
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Equal(t, inconclusive, out.Verdict)
			assert.Contains(t, savedResult(t, filepath.Join(out.Folder, "conclusion")).VerdictNote, "did not finish")
			return out
		}
		out := run(time.Minute, func(ctx context.Context, _ scenario.Folders) (result, error) {
			<-ctx.Done()
			return scenario.NewBuilder().Set("done", 3).MarkPass("all three were right").Finalize(), nil
		})
		assert.Equal(t, scenario.Metrics{"done": 3}, out.Metrics)

		release := make(chan struct{})
		defer close(release)
		run(time.Minute, func(context.Context, scenario.Folders) (result, error) {
			<-release
			return result{Verdict: pass}, nil
		})
		run(0, func(context.Context, scenario.Folders) (result, error) {
			t.Error("started after the deadline")
			return result{}, nil
		})
	})
}

func TestUnsavedConclusionIsNoPass(t *testing.T) {
	out, err := scenario.Run(t.Context(), scenario.Func(func(_ context.Context, f scenario.Folders) (result, error) {
		return result{Verdict: pass}, os.RemoveAll(f.Conclusion)
	}), t.TempDir())
	assert.ErrorContains(t, err, "cannot write")
	assert.Equal(t, inconclusive, out.Verdict)
}

func TestRunIDsSortByTimeAndDiffer(t *testing.T) {
	results := filepath.Join(t.TempDir(), "results")
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			var dirs []string
			for range 25 {
				dir, err := scenario.NewRunFolder(results)
				assert.NoError(t, err)
				dirs = append(dirs, dir)
			}
			assert.True(t, slices.IsSorted(dirs))
		})
	}
	wg.Wait()
	entries, err := os.ReadDir(results)
	require.NoError(t, err)
	assert.Len(t, entries, 200+1)
}

func TestGitSeesNoRunAndAllElse(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	t.Chdir(t.TempDir())
	require.NoError(t, exec.Command("git", "init", "-q").Run())
	require.NoError(t, errors.Join(os.Mkdir("notes", 0o755), os.Mkdir("empty", 0o755),
		os.WriteFile("main.go", nil, 0o644), os.WriteFile("notes/.gitignore", []byte("*.tmp\n"), 0o644)))
	for _, results := range []string{"results", "results", "a/b", "empty", ".", "notes"} {
		out, err := scenario.Run(t.Context(), returning(result{}, nil), results)
		require.NoError(t, err)
		assert.Len(t, out.Files, 2)
	}
	status, err := exec.Command("git", "status", "--porcelain", "--untracked-files=all").Output()
	require.NoError(t, err)
	assert.Equal(t, "?? main.go\n?? notes/.gitignore\n", string(status))
	assert.Equal(t, "*.tmp\n", read(t, "notes", ".gitignore"))
}

func TestTracker(t *testing.T) {
	tracker := scenario.NewTracker("training")
	var wg sync.WaitGroup
	for range 10 {
		wg.Go(func() { tracker.Add("tenths", 0.1) })
	}
	wg.Wait()
	tracker.Add("odd", 2, math.NaN(), math.Inf(-1))
	tracker.Values("tenths")[0] = 9
	assert.Equal(t, 0.1, tracker.Mean("tenths"))
	assert.True(t, math.IsNaN(tracker.Mean("odd")))
	assert.True(t, math.IsNaN(tracker.Mean("none")))

	folders := scenario.Folders{Metrics: t.TempDir()}
	require.NoError(t, tracker.Save(folders))
	assert.JSONEq(t,
		`{"schema": 1, "series": {"odd": [2, null, "-Inf"], "tenths": [0.1,0.1,0.1,0.1,0.1,0.1,0.1,0.1,0.1,0.1]}}`,
		read(t, folders.Metrics, "training.json"))

	assert.ErrorContains(t, tracker.Save(scenario.Folders{}), "no metrics folder")
	for _, name := range []string{"", "../up", `a\b`, "a:b"} {
		assert.ErrorContains(t, scenario.NewTracker(name).Save(folders), "cannot name a file")
	}
}
