package endtoend

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
)

// shards runs a test in n shards and returns the files of their streams.
func (u user) shards(n int, words ...string) (files []string) {
	for i := range n {
		files = append(files, fmt.Sprintf("shard%d.jsonl", i))
		shard := fmt.Sprintf("LABTEST_SHARD=%d/%d", i, n)
		u.Write(files[i], u.test(slices.Concat([]string{shard}, words, []string{"-json"})...).Stdout)
	}
	return files
}

func TestGSM8KInFourShards(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	words := append(gsm8k(t, "175b_verification"), "-run=TestGSM8K")
	files := u.shards(4, words...)
	calls := u.calls()
	assert.Len(t, calls, 1319)
	assert.Len(t, slices.Compact(calls), 1319)

	merged := u.report("", files...)
	assert.Zero(t, merged.Exit, merged.Note)
	assert.Subset(t, merged.Runs[0].Metrics, map[string]float64{"passed": 742, "cases": 1319})
	assert.Equal(t, u.report(u.test(append(words, "-json")...).Stdout).scores(), merged.scores())
	assert.Equal(t, 3, u.report("", files[1:]...).Exit, "a shard is missing")
	assert.Equal(t, 3, u.report("", append(files, files[0])...).Exit, "a shard is repeated")
}

func TestShardsMergeToTheUnshardedResult(t *testing.T) {
	const script = "SCRIPT=rrwrerrwrrrrwrrrrrwr"
	for name, words := range map[string][]string{
		"no gate":    {script, "-run=TestEval"},
		"repeats":    {script, "GATES=pass^2 >= 0.7", "OPTIONS=repeat", "-run=TestEval"},
		"comparison": {script, "GATES=diff > 0.1", "OPTIONS=reference", "-run=TestCompare"},
		"baseline":   {script, "OPTIONS=baseline", "-run=TestEval"},
		"function":   {script, "OPTIONS=func", "-run=TestEval"},
		"few cases":  {"SCRIPT=r", "-run=TestEval"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			if name == "baseline" {
				require.Zero(t, u.test("SCRIPT=rrwrerrwrrrrwrrrrrwrr", "MENDED=1",
					"OPTIONS=baseline", "LABTEST_UPDATE=baseline", "-run=TestEval").Exit)
				u.calls()
			}
			whole := u.report(u.test(append(words, "-json")...).Stdout)
			calls := u.calls()
			merged := u.report("", u.shards(3, words...)...)
			assert.Equal(t, calls, u.calls())
			assert.Equal(t, whole.Exit, merged.Exit, merged.Note)
			assert.Equal(t, whole.scores(), merged.scores())
		})
	}
}

func TestShardingAndResumingNeverChangeARandomRun(t *testing.T) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			u, dice := newUser(t), rand.New(rand.NewPCG(seed, 0))
			script := make([]byte, 1+dice.IntN(300))
			for i := range script {
				script[i] = "rrrrrrwwe"[dice.IntN(9)]
			}
			words := []string{"SCRIPT=" + string(script),
				fmt.Sprintf("GATES=score >= 0.%d", 5+dice.IntN(4)), "OPTIONS=repeat", "-run=TestEval"}
			stream := u.test(append(words, "-json")...).Stdout
			want := u.report(stream).scores()
			assert.Equal(t, want, u.report("", u.shards(2+dice.IntN(3), words...)...).scores())

			u.Write("cut.jsonl", stream[:len(stream)/4+dice.IntN(len(stream)/2)])
			resumed := u.test(slices.Concat([]string{"LABTEST_RESUME=cut.jsonl"}, words, []string{"-json"})...)
			assert.Equal(t, want, u.report(resumed.Stdout).scores())
		})
	}
}

// A dataset built from a map comes in another order in each process.
func TestShardsMayOrderTheDatasetDifferently(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	words := []string{"SCRIPT=rrwrrrwrrrrwrrrrrwrr", "GATES=score >= 0.8", "-run=TestEval"}
	whole := u.report(u.test(append(words, "-json")...).Stdout)
	files := u.shards(2, words...)
	u.Write(files[1],
		u.test(slices.Concat([]string{"REVERSE=1", "LABTEST_SHARD=1/2"}, words, []string{"-json"})...).Stdout)
	assert.Equal(t, whole.scores(), u.report("", files...).scores())
}

func TestResumeRunsOnlyErroredAndChangedCases(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	words := []string{"SCRIPT=rwer", "GATES=score >= 0.5", "-run=TestEval", "-json"}
	stream := u.test(words...).Stdout
	u.Write("first.jsonl", stream)
	u.labreport(stream, "-o", "first.json")
	u.calls()

	for _, file := range []string{"first.jsonl", "first.json"} {
		out := u.test(append([]string{"LABTEST_RESUME=" + file, "MENDED=1", "EXPECT3=!"}, words...)...)
		assert.Equal(t, []string{"e2", "r3"}, u.calls())
		assert.Contains(t, printed(out.Stdout), "resumed: 2 trials reused")
		run := u.report(out.Stdout).Runs[0]
		assert.Subset(t, run.Metrics, map[string]float64{"passed": 2, "errors": 0})
		assert.Equal(t, "wrong", run.Cases[1].Actual)
	}

	assert.Contains(t, printed(u.test(append([]string{"LABTEST_RESUME=nowhere.json"}, words...)...).Stdout),
		"nowhere.json")

	u.Write("first.jsonl", u.goTest(words...).Stdout)
	u.calls()
	u.Write("more_test.go", "package user\n\nfunc init() { counts++ }\n")
	out := u.goTest(append([]string{"LABTEST_RESUME=first.jsonl"}, words...)...)
	assert.Equal(t, 1, out.Exit)
	assert.Contains(t, printed(out.Stdout), "different test binary")
	assert.Empty(t, u.calls())
}

func TestALiveRunReusesNoReplayedCall(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Write("first.jsonl", u.test("SCRIPT=rc", "-run=TestEval", "-json").Stdout)
	u.calls()
	u.test("SCRIPT=rc", "LABTEST_REPLAY=live", "LABTEST_RESUME=first.jsonl", "-run=TestEval")
	assert.Equal(t, []string{"c1"}, u.calls())
}

func TestBenchmarks(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	benchBy := func(run func(...string) testkit.Result, name string, words ...string) (int, string, report) {
		out := run(append(words, "-run=^$", "-bench=^Benchmark"+name+"$", "-json")...)
		return out.Exit, printed(out.Stdout), u.report(out.Stdout)
	}
	bench := func(name string, words ...string) (exit int, text string, r report) {
		return benchBy(u.test, name, words...)
	}
	exit, text, r := benchBy(u.goTest, "Eval", "SCRIPT=rrw", "GATES=score >= 0.5", "-benchtime=1x", "-count=2")
	assert.Equal(t, []string{"r0", "r0", "r1", "r1", "w2", "w2"}, u.calls())
	assert.Equal(t, []int{0, 0, 2}, []int{exit, r.Exit, len(r.Runs)})
	assert.Regexp(t, `p95-ns/call.*0.6667 score`, text)

	_, _, r = bench("Latency", "SCRIPT=rw", "-benchtime=50x")
	assert.Len(t, u.calls(), 100)
	assert.Zero(t, r.Exit)
	assert.Subset(t, r.Runs[0].Metrics, map[string]float64{"calls": 100, "cases": 2})
	assert.Len(t, r.Runs[0].Cases, 2, "what is kept does not grow with the passes")

	exit, _, r = benchBy(u.goTest, "Latency", "SCRIPT=re", "-benchtime=1x")
	assert.Equal(t, []int{1, 3}, []int{exit, r.Exit})

	exit, _, r = benchBy(u.goTest, "Eval", "SCRIPT=r", "SECOND=w", "-benchtime=1x", "-count=2")
	assert.Equal(t, []int{1, 1}, []int{exit, r.Exit}, "a failure on the second count")

	exit, _, r = benchBy(u.goTest, "Latency", "SCRIPT=t", "OPTIONS=budget", "-benchtime=9x")
	assert.Equal(t, []int{1, 3}, []int{exit, r.Exit}, "a budget that runs out between passes")

	_, text, _ = bench("Wrapped", "-benchtime=1x")
	assert.Contains(t, text, "needs the *testing.B itself")

	bench("Compare", "SCRIPT=r", "OPTIONS=baseline file", "LABTEST_UPDATE=baseline", "-benchtime=1x")
	assert.FileExists(t, filepath.Join(u.Dir, "b.old.jsonl"))
	assert.FileExists(t, filepath.Join(u.Dir, "b.new.jsonl"))

	exit, text, _ = benchBy(u.goTest, "Twice", "-benchtime=1x")
	assert.Equal(t, 1, exit)
	assert.Contains(t, text, "its own b.Run")

	_, _, r = bench("Compare", "SCRIPT=r", "-benchtime=1x")
	assert.Equal(t, []string{"BenchmarkCompare/new", "BenchmarkCompare/old"}, []string{r.Runs[0].Name, r.Runs[1].Name})

	u.calls()
	merged := u.report("", u.shards(2, "SCRIPT=r", "-run=^$", "-bench=Latency", "-benchtime=1x")...)
	assert.Zero(t, merged.Exit, merged.Note)
	assert.Equal(t, []string{"r"}, u.calls())
	assert.NotContains(t, merged.Runs[0].Note, "partial")
}
