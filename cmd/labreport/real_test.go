package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
)

// printed returns the lines of a command's output, less the progress of a slow one.
func printed(r testkit.Result) (lines []string) {
	lines = strings.Split(strings.TrimSuffix(r.Stdout, "\n"), "\n")
	for line := range strings.Lines(r.Stderr) {
		if strings.HasPrefix(line, "saved ") || strings.HasPrefix(line, "next: ") {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestFiveRealRunsFitAScreenOrTwo(t *testing.T) {
	t.Parallel()
	data := "DATA=" + testkit.Shared(t, "data")
	m, d := userModule(t, "real")
	d.env = []string{data, "COLUMNS=90"}
	for name, result := range map[string]testkit.Result{
		"labreport": d.run(1, "run", "-o", "five.json"),
		"go test":   m.Run(data, "COLUMNS=90", "go", "test"),
	} {
		lines := printed(result)
		t.Logf("%s prints %d lines:\n%s", name, len(lines), result.Stdout)
		assert.LessOrEqual(t, len(lines), 90, name)
		assert.Equal(t, 3, strings.Count(result.Stdout, "rerun one: "), name)
		for _, line := range lines {
			if label, _, _ := strings.Cut(strings.TrimSpace(line), ":"); label == "input" || label == "actual" {
				assert.LessOrEqual(t, utf8.RuneCountInString(line), 90, line)
			}
		}
	}
	all := d.run(1, "five.json", "-all", "-name", "TestSmall").Stdout
	assert.Equal(t, 1319-286, strings.Count(all, "(score 0)"))
	assert.Contains(t, all, "latency_p99_ms=")
}

func TestARegradeEqualsAFreshRun(t *testing.T) {
	t.Parallel()
	data := "DATA=" + testkit.Shared(t, "data")
	_, d := userModule(t, "real")
	type report struct {
		Runs []struct {
			Metrics struct{ Score, Passed float64 }
			Gates   []struct{ Verdict, Note string }
			Cases   []struct {
				Name, Status, Actual, Reason string
				Score                        float64
			}
		}
	}
	d.env = []string{data}
	d.run(0, "run", "-run", "TestLarge", "-o", "old.json")
	d.env = []string{data, "LENIENT=1"}
	d.run(0, "run", "-run", "TestLarge", "-o", "fresh.json")
	d.env = []string{data, "LENIENT=1", "NO_AGENT=1"}
	out := d.run(3, "run", "-regrade", "old.json", "-o", "regraded.json").Stdout
	t.Log(out)

	old, fresh := decode[report](t, d.read("old.json")).Runs[0], decode[report](t, d.read("fresh.json"))
	require.Len(t, old.Cases, 1319)
	assert.True(t, assert.ObjectsAreEqual(fresh, decode[report](t, d.read("regraded.json"))))
	changed := 0
	for i, c := range fresh.Runs[0].Cases {
		if c.Score != old.Cases[i].Score {
			changed++
		}
	}
	require.Positive(t, changed)
	assert.Contains(t, out, fmt.Sprintf("\n%d of 1,319 grades changed\n", changed))
	assert.Contains(t, out, "want >= 0.5", "its gates are shown")
	assert.Contains(t, d.run(3, "diff", "old.json", "regraded.json").Stdout, "called no agent")
	assert.Contains(t, d.run(0, "history", filepath.Join(d.dir, "results")).Stdout, "regraded")
}
