package main

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/testkit"
)

// userModule returns a module outside the checkout with the files of a folder in
// testdata, and a desk in it.
func userModule(t *testing.T, name string) (*testkit.Module, *desk) {
	m := testkit.NewModule(t, nil)
	require.NoError(t, os.CopyFS(m.Dir, os.DirFS(filepath.Join("testdata", name))))
	return m, &desk{tb: t, dir: m.Dir, module: m}
}

func (d *desk) problems(exit int, args ...string) []record.Problem {
	d.tb.Helper()
	out := d.run(exit, append(args, "-format", "json")...).Stdout
	return decode[struct{ Problems []record.Problem }](d.tb, out).Problems
}

func TestASkippedEvalIsInconclusive(t *testing.T) {
	t.Parallel()
	_, d := userModule(t, "skips")
	var notes string
	for _, p := range d.problems(3, "run", "-tags", "live", "-bench", ".", "./...") {
		notes += " " + p.Note + "\n"
	}
	assert.Contains(t, notes, "TestEvalDirect skipped, so no agent was measured there (set NO_SUCH_KEY)")

	streams, err := filepath.Glob(filepath.Join(d.dir, "results", "*", "stream.jsonl"))
	require.NoError(t, err)
	events, err := os.ReadFile(streams[0])
	require.NoError(t, err)
	skips := regexp.MustCompile(`"Action":"skip","Package":"[^"]*","Test":"([^"]*)"`).FindAllSubmatch(events, -1)
	require.Len(t, skips, 29)
	for _, skip := range skips {
		name := string(skip[1])
		reported := regexp.MustCompile(" " + regexp.QuoteMeta(name) + "[ ,]").MatchString(notes)
		assert.Equal(t, strings.Contains(path.Base(name), "Eval"), reported, name)
	}

	d.run(3, filepath.Join(filepath.Dir(streams[0]), "report.json"))
	d.run(0, "run", "-run", "TestRuns|TestPlain|TestBeside", "./...")
	assert.Len(t, d.problems(3, "run", "-run", "TestRuns|Direct", "bot/bot_test.go"), 1, "a list of files")
}

func TestVerboseChangesNothing(t *testing.T) {
	t.Parallel()
	m, d := userModule(t, "noisy")
	timings := regexp.MustCompile(`[\d.,]+(µs|ms|s)\b|_ms=\S+|\s+`)
	report := func(r testkit.Result) string { return timings.ReplaceAllString(r.Stdout, "") }

	plain := d.run(1, "run", "-artifacts", "./...")
	assert.Contains(t, plain.Stdout, "2 runs: 1 pass, 1 fail; 1 other problem; 5 tests: 1 passed, 4 failed")
	assert.Contains(t, plain.Stdout, "an ordinary fault")
	assert.NotContains(t, plain.Stdout, "ARTIFACTS")
	assert.Equal(t, report(plain), report(d.run(1, "run", "-v", "-artifacts", "./...")))
	assert.Equal(t, report(plain), report(d.pipe(1, m.Run("go", "test", "-json", "-v", "./...").Stdout)))

	shard := m.Run("LABTEST_SHARD=0/2", "go", "test", "-json", "-v", "-run", "Chatty", "./bot").Stdout
	assert.Contains(t, d.pipe(3, shard).Stdout, "shard")
}

func TestARewrittenGoldenIsInconclusive(t *testing.T) {
	t.Parallel()
	_, d := userModule(t, "goldens")
	d.env = []string{"LABTEST_UPDATE=1"}
	var notes []string
	for _, p := range d.problems(3, "run") {
		notes = append(notes, p.Note)
	}
	assert.Equal(t, []string{
		"TestAdvisory rewrote 1 golden file: testdata/golden/TestAdvisory+ba63f9d1b1.cases/a.golden",
		"TestText rewrote 1 golden file: testdata/text.golden",
		"TestValues rewrote 2 golden files: testdata/bytes.golden, testdata/value.golden",
	}, notes)

	// An assertion that finds its file right has compared it.
	d.run(0, "run")
}
