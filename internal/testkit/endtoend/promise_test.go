package endtoend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
)

func TestAPartialRunFailsIfTheWholeWould(t *testing.T) {
	t.Parallel()
	wrong, down := "SCRIPT="+strings.Repeat("w", 20), "SCRIPT="+strings.Repeat("e", 20)
	for _, c := range []struct {
		name       string
		words      []string
		says       string
		reportExit int
	}{
		{"a shard of wrong answers", []string{wrong, "LABTEST_SHARD=0/2"}, "score >= 0.9 cannot hold", 1},
		{"a shard of errors", []string{down, "LABTEST_SHARD=0/2"}, "no case completed", 3},
		{"one wrong answer skipped", []string{wrong, "-skip=TestEval/c19"}, "score >= 0.9 cannot hold", 1},
		{"mostly errors", []string{down + "r", "-skip=TestEval/c19"}, "cannot pass with these errors", 3},
		{"a slice", []string{wrong, "TAG=a", "GATES=score[kind=a] >= 0.9", "LABTEST_SHARD=1/2"}, "cannot hold", 1},
		{"one error skipped", []string{down, "-skip=TestEval/c19"}, "no case completed", 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			out := u.goTest(append(append([]string{"GATES=score >= 0.9"}, c.words...), "-run=^TestEval$", "-json")...)
			assert.Equal(t, 1, out.Exit)
			assert.Contains(t, printed(out.Stdout), c.says)
			assert.Equal(t, c.reportExit, u.report(out.Stdout).Exit)
		})
	}
}

func TestARegradeFailsNoTest(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Write("old.json", u.test("SCRIPT=rw", "-json", "-run=^TestEval$").Stdout)
	u.calls()
	out := u.test("SCRIPT=rw", "LABTEST_REGRADE=old.json", "-json", "-run=^TestEval$")
	assert.Equal(t, []int{0, 3, 0}, []int{out.Exit, u.report(out.Stdout).Exit, len(u.calls())})
}

func TestABaselineStaysIfAnotherGateFails(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	update := func(script string) (exit int, baseline string) {
		out := u.test(script, "OPTIONS=baseline file", "GATES=score >= 0.7",
			"LABTEST_UPDATE=baseline", "-run=^TestEval$")
		data, err := os.ReadFile(filepath.Join(u.Dir, "b.jsonl"))
		require.NoError(t, err, out.Stdout)
		return out.Exit, strings.ReplaceAll(string(data), "\r", "")
	}
	exit, written := update("SCRIPT=rrrw")
	assert.Zero(t, exit)
	exit, kept := update("SCRIPT=rwww")
	assert.Equal(t, 1, exit)
	assert.Equal(t, written, kept)
}

func TestDiffCountsErrorsInAddedCases(t *testing.T) {
	t.Parallel()
	u, ten := newUser(t), "SCRIPT="+strings.Repeat("r", 10)
	for file, script := range map[string]string{"old.json": ten, "new.json": ten + "ee", "fine.json": ten + "rw"} {
		u.Write(file, u.test(script, "GATES=score >= 0.5", "-json", "-run=^TestEval$").Stdout)
	}
	out := u.labreport("", "diff", "old.json", "new.json")
	assert.Equal(t, 3, out.Exit, out.Stdout)
	assert.Zero(t, u.labreport("", "diff", "old.json", "fine.json").Exit)
}

func TestOldResultsVouchForNothingThatChanged(t *testing.T) {
	t.Parallel()
	u := userOf(t, "promise_test.go")
	u.Write("prompts/bot.txt", "right")
	// resume runs a test, makes a change, and runs it again on the first run's results.
	resume := func(test string, change func() string) (testkit.Result, report) {
		first := u.test("WHICH=good", "-json", "-run="+test)
		require.Zero(t, first.Exit, first.Stdout+first.Stderr)
		u.Write("first.json", first.Stdout)
		out := u.test(change(), "LABTEST_RESUME=first.json", "-json", "-run="+test)
		return out, u.report(out.Stdout)
	}

	t.Run("nothing", func(t *testing.T) {
		out, r := resume("TestModel|TestPrompt|TestTalk", func() string { return "WHICH=good" })
		assert.Zero(t, out.Exit)
		assert.Equal(t, []int{3, 3, 1}, []int{r.Runs[0].Reused, r.Runs[1].Reused, r.Runs[2].Reused})
		assert.Contains(t, printed(out.Stdout), "second turn: [{refund ", "as in a fresh run")
	})
	t.Run("a model and a prompt file", func(t *testing.T) {
		_, r := resume("TestModel", func() string { return "WHICH=bad" })
		assert.Equal(t, []any{"fail", 0}, []any{r.Verdict, r.Runs[0].Reused})
		out, r := resume("TestPrompt", func() string { u.Write("prompts/bot.txt", "broken"); return "WHICH=good" })
		assert.Equal(t, []any{"fail", 0}, []any{r.Verdict, r.Runs[0].Reused})
		assert.Contains(t, printed(out.Stdout), "bot.txt has changed")
	})
	t.Run("a saved output", func(t *testing.T) {
		const header = "input,expected,output\n"
		u.Write("logs.csv", header+"a,x,x\nb,y,y\n")
		_, r := resume("TestLogs", func() string { u.Write("logs.csv", header+"a,x,x\nb,y,z\n"); return "WHICH=good" })
		assert.Equal(t, []any{"fail", 1}, []any{r.Verdict, r.Runs[0].Reused})
	})
	t.Run("a case that was never recorded", func(t *testing.T) {
		out := u.test("LABTEST_REPLAY=record", "LABTEST_UPDATE=baseline", "-run=TestReplayed")
		require.Zero(t, out.Exit, out.Stdout)
		require.Zero(t, u.test("-run=TestReplayed").Exit)
		out = u.test("MORE=1", "-json", "-run=TestReplayed")
		r := u.report(out.Stdout)
		assert.Equal(t, []int{1, 3}, []int{out.Exit, r.Exit})
		assert.Contains(t, r.Note, "record it with")
	})
}
