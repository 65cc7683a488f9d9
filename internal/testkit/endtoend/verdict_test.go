package endtoend

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
)

func TestVerdictTable(t *testing.T) {
	const eval = "-run=^TestEval$"
	for _, c := range []struct {
		name                string
		words               []string
		goExit, reportExit  int
		goSays, reportFlags string
		noCalls             bool
	}{
		{"every case passes", []string{"SCRIPT=rr", eval}, 0, 0, "PASS every case passed", "", false},
		{"a gate holds", []string{"SCRIPT=rrw", "GATES=score >= 0.5", eval}, 0, 0, "PASS score 0.667", "", false},
		{"a gate fails", []string{"SCRIPT=rww", "GATES=score >= 0.5", eval}, 1, 1, "FAIL score 0.333", "", false},
		{"a wrong case", []string{"SCRIPT=rw", eval}, 1, 1, "--- FAIL: TestEval/c1", "", false},
		{"a panic", []string{"SCRIPT=prrr", "GATES=score >= 0.5", eval}, 1, 1, "3 of 4 passed", "", false},
		{"Goexit", []string{"SCRIPT=grrr", "GATES=score >= 0.5", "OPTIONS=serial", eval},
			1, 1, "3 of 4 passed", "", false},
		{"errors leave it open", []string{"SCRIPT=rreeeeeeee", "GATES=score >= 0.9", eval},
			1, 3, "INCONCLUSIVE score 0.200", "", false},
		{"and the test fails too", []string{"SCRIPT=re", "THEN_FAIL=1", eval}, 1, 1, "an ordinary failure", "", false},
		{"inconclusive in subtests", []string{"SCRIPT=re", "-run=TestParallel"}, 1, 3, "INCONCLUSIVE", "", false},
		{"only errors", []string{"SCRIPT=ee", "GATES=score >= 0", eval}, 1, 3, "no case completed", "", false},
		{"only a latency gate", []string{"SCRIPT=w" + strings.Repeat("e", 99), "GATES=latency_p95_ms <= 1e6", eval},
			1, 1, "every case must pass", "", false},
		{"a score of NaN", []string{"SCRIPT=rn", eval}, 1, 3, "a score must be from 0 to 1", "", false},
		{"a stuck agent", []string{"SCRIPT=hrr", "OPTIONS=timeout serial", eval},
			1, 3, "timed out after 200ms", "", false},
		{"go test's time-out", []string{"SCRIPT=rrhr", "OPTIONS=serial", "-timeout=3s", eval},
			1, 3, "2 of 4 passed", "", false},
		{"an empty dataset", []string{eval}, 1, 1, "dataset is empty", "", true},
		{"an unknown metric", []string{"SCRIPT=r", "GATES=scores >= 1", eval}, 1, 1, "unknown metric", "", true},
		{"a bad rule", []string{"SCRIPT=r", "GATES=score is 1", eval}, 1, 1, "bad rule", "", true},
		{"duplicate names", []string{"SCRIPT=rr", "NAMES=a;a", eval}, 1, 1, "same name", "", true},
		{"a scorer of other types", []string{"SCRIPT=r", "-run=TestMisfit"}, 1, 1, "int", "", true},
		{"an unreadable setting", []string{"SCRIPT=r", "LABTEST_SHARD=2/2", eval}, 1, 1, "LABTEST_SHARD", "", true},
		{"a chosen case passes", []string{"SCRIPT=rw", eval + "/c0"}, 0, 3, "--- PASS: TestEval/c0", "", false},
		{"a chosen case fails", []string{"SCRIPT=rrw", "GATES=score >= 0.5", eval + "/c2"},
			1, 1, "--- FAIL: TestEval/c2", "", false},
		{"a chosen case errs", []string{"SCRIPT=rre", "GATES=score >= 0.5", eval + "/c2"},
			1, 3, "INCONCLUSIVE", "", false},
		{"no case matches", []string{"SCRIPT=r", eval + "/typo"}, 0, 3, "no tests to run", "", true},
		{"a skipped case", []string{"SCRIPT=rww", "GATES=score >= 0.6", eval, "-skip=TestEval/c2"},
			0, 3, "partial: -skip leaves 2 of 3", "", false},
		{"one shard", []string{"SCRIPT=rrrrwwww", "GATES=score >= 0.6", "LABTEST_SHARD=0/2", eval},
			0, 3, "partial: shard 0/2", "", false},
		{"advisory alone", []string{"SCRIPT=w", "OPTIONS=advisory", eval}, 0, 3, "FAIL (advisory)", "", false},
		{"advisory beside a pass", []string{"SCRIPT=w", "OPTIONS=advisory", "-run=TestEval|TestPasses"},
			0, 0, "FAIL (advisory)", "", false},
		{"advisory and required", []string{"SCRIPT=r", "OPTIONS=advisory", "-run=TestEval|TestPasses"},
			0, 3, "PASS (advisory)", "-require=TestEval", false},
		{"a required run skipped", []string{"SKIP=1", "-run=TestEval|TestPasses"},
			0, 3, "no key", "-require=TestEval", false},
		{"no run", []string{"-run=TestPlain"}, 0, 3, "PASS", "", true},
		{"a baseline is written", []string{"SCRIPT=rw", "OPTIONS=baseline", "LABTEST_UPDATE=baseline", eval},
			0, 3, "updated: wrote testdata/baselines/TestEval", "", false},
		{"part of a baseline", []string{"SCRIPT=rr", "OPTIONS=baseline", "LABTEST_UPDATE=baseline", eval + "/c0"},
			0, 3, "was not updated", "", false},
		{"a shard with all cases", []string{"SCRIPT=r", "OPTIONS=baseline", "LABTEST_UPDATE=baseline",
			"LABTEST_SHARD=1/2", eval}, 0, 3, "was not updated", "", false},
		{"baselines could swap", []string{"SCRIPT=r", "OPTIONS=baseline", "LABTEST_UPDATE=baseline", "-run=TestTwice"},
			1, 1, "its own t.Run", "", false},
		{"a baseline is missing", []string{"SCRIPT=rr", "OPTIONS=baseline", eval},
			1, 3, "there is no baseline", "", false},
		{"one of two agents fails", []string{"SCRIPT=rww", "GATES=score >= 0.6", "-run=TestCompare"},
			1, 1, "want score >= 0.6", "", false},
		{"stopped early", []string{"SCRIPT=" + strings.Repeat("r", 500), "GATES=score >= 0.5", "OPTIONS=early", eval},
			0, 0, "stopped early", "", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			out := u.goTest(append(c.words, "-json")...)
			assert.Equal(t, c.goExit, out.Exit, "go test's exit code")
			assert.Contains(t, printed(out.Stdout), c.goSays)
			assert.Equal(t, c.noCalls, len(u.calls()) == 0)
			r := u.report(out.Stdout, strings.Fields(c.reportFlags)...)
			assert.Equal(t, c.reportExit, r.Exit, r.Note)
		})
	}
}

// printed returns what go test -v would have shown.
func printed(stream string) string {
	var b strings.Builder
	for line := range strings.Lines(stream) {
		var event struct{ Output string }
		if json.Unmarshal([]byte(line), &event) == nil {
			b.WriteString(event.Output)
		}
	}
	return b.String()
}

func TestFailureText(t *testing.T) {
	t.Parallel()
	out := newUser(t).goTest("SCRIPT=rwwww", "GATES=score >= 0.85", "-run=TestEval")
	text := regexp.MustCompile(`\(\d+\.\d+s\)|p95 \S+|user_test.go:\d+| +\n`).ReplaceAllStringFunc(out.Stdout,
		func(varying string) string {
			if strings.HasSuffix(varying, "\n") {
				return "\n"
			}
			return "~"
		})
	assert.Contains(t, text, `--- FAIL: TestEval ~
    ~: FAIL score 0.200 [0.036, 0.624], want >= 0.85
        1 of 5 passed, 4 wrong, 0 errors; ~
        on these 5 cases, a drop under 0.16 would not show

        c1 (score 0)
            input:    w1
            expected: right
            actual:   wrong
`)
	assert.Contains(t, text, "... and 1 more\n        rerun one: go test -run '^TestEval$/^c1$' example.com/user\n")
}

func TestInconclusiveFailsWithoutJSONToo(t *testing.T) {
	t.Parallel()
	out := newUser(t).goTest("SCRIPT=re", "-run=TestEval")
	assert.Equal(t, 1, out.Exit)
	assert.Contains(t, out.Stdout, "INCONCLUSIVE 1 of 2 cases did not complete")
}

func TestALargeRunStopsSooner(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	require.Zero(t, u.test("-run=TestHuge", "-timeout=10m").Exit)
	margin, err := time.ParseDuration(u.calls()[0])
	require.NoError(t, err)
	assert.Greater(t, margin, 12*time.Second, "10 seconds for any run, and 2 for 100,000 cases")
}

func TestProgressIsShownUnderV(t *testing.T) {
	t.Parallel()
	out := newUser(t).test("SCRIPT="+strings.Repeat("s", 50), "OPTIONS=serial", "-run=TestEval", "-v")
	assert.Regexp(t, `\d+ of 50 done in \d+s: \d+ passed`, out.Stdout)
	assert.NotContains(t, out.Stdout, "ATTR", "records are only for -json")
}

func TestSelectionAgreesWithGo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, flags := range [][]string{
		{"T/c1"}, {"T/^c1$"}, {"T/"}, {"T//deeper"}, {"T/a b"}, {"T/c1|T/b"},
		{"T/(c10|b)$"}, {"T/[/|b]"}, {`T/\|`}, {"Other/c1|T"}, {"T/none"},
		{"T", "T/c1"}, {"T", "/c1$"}, {"T", "T/c1/deeper"},
		{"T/c", "T/0|Other"}, {"T", "Other/c1"}, {"T", "T/c1/x|T/c"},
	} {
		selected := func(test string) []string {
			words := []string{"CALLS=calls.txt", "SCRIPT=rrrrr", "NAMES=c1;c10;a b;x|y;b", u.binary}
			for i, pattern := range flags {
				words = append(words, []string{"-test.run", "-test.skip"}[i],
					strings.ReplaceAll(pattern, "T", "^"+test+"$"))
			}
			assert.Zero(t, u.Run(words...).Exit)
			return u.calls()
		}
		assert.Equal(t, selected("TestPlain"), selected("TestEval"), "%q", flags)
	}
}

func TestAVerdictIsNeverCached(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for range 2 {
		out := u.goTest("CALLS=", "-run=TestPasses", ".")
		assert.Zero(t, out.Exit)
		assert.NotContains(t, out.Stdout, "(cached)")
	}
	u.goTest("CALLS=", "-run=TestPlain", ".")
	assert.Contains(t, u.goTest("CALLS=", "-run=TestPlain", ".").Stdout,
		"(cached)", "an ordinary test is, so the check above can fail")
}

func TestOutputsArriveWholeAndForgeNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	out := u.goTest("SCRIPT=fb", "-run=TestEval", "-json")
	assert.NotContains(t, out.Stdout, `"Test":"TestGhost"`)
	assert.NotContains(t, printed(out.Stdout), "\x1b")
	cases := u.report(out.Stdout).Runs[0].Cases
	assert.Equal(t, "\x16--- PASS: TestGhost (0.00s)\n\x16=== RUN   TestGhost\n\x1b[2J\x00", cases[0].Actual)
	assert.True(t, cases[1].Actual == strings.Repeat("é\u00a0 \x16\n", 300_000))
	assert.NotContains(t, u.labreport(out.Stdout).Stdout, "\x1b")
}

func TestNoCutOrLossPasses(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	stream := u.goTest("SCRIPT="+strings.Repeat("r", 200), "-run=TestEval", "-json").Stdout
	require.Zero(t, u.labreport(stream).Exit)
	lines, records := slices.Collect(strings.Lines(stream)), 0
	for i, line := range lines {
		assert.NotZero(t, u.labreport(strings.Join(lines[:i], "")).Exit, "cut before line %d", i+1)
		if strings.Contains(line, `"Action":"attr"`) {
			records++
			assert.Equal(t, 3, u.labreport(strings.Join(lines[:i], "")+strings.Join(lines[i+1:], "")).Exit,
				"without line %d", i+1)
		}
	}
	assert.Greater(t, records, 3)
}

func gsm8k(t *testing.T, variant string) []string {
	return []string{"QUESTIONS=" + testkit.Shared(t, "data", "gsm8k", "test.jsonl"),
		"ANSWERS=" + testkit.Shared(t, "data", "gsm8k", "answers_"+variant+".jsonl"), "GATES=score >= 0.5"}
}

func TestGSM8K(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for variant, want := range map[string]struct{ passed, exit int }{"175b_verification": {742, 0},
		"6b_finetuning": {286, 1}} {
		r := u.report(u.test(append(gsm8k(t, variant), "-run=TestGSM8K", "-json")...).Stdout)
		assert.Equal(t, want.exit, r.Exit)
		run := r.Runs[0]
		assert.Equal(t, []string{"TestGSM8K", "example.com/user", "eval"}, []string{run.Name, run.Package, run.Kind})
		assert.Subset(t, run.Metrics, map[string]float64{"cases": 1319, "passed": float64(want.passed), "errors": 0})

		labels, err := os.ReadFile(testkit.Shared(t, "data", "gsm8k", "answers_"+variant+".jsonl"))
		require.NoError(t, err)
		for i, line := range slices.Collect(strings.Lines(string(labels))) {
			assert.Equal(t, strings.Contains(line, `"is_correct": true`),
				run.Cases[i].Score == 1, "%s, line %d", variant, i+1)
		}
	}
}
