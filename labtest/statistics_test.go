package labtest_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/scenario"
)

type agents = map[string]labtest.Agent[int, float64]

// below gets the first n cases right.
func below(n int) labtest.Agent[int, float64] {
	return scoring(func(_ context.Context, i int) float64 { return oneIf(i < n) })
}

// failingOn is agent, but errs on the cases from first to last.
func failingOn(first, last int, agent labtest.Agent[int, float64]) labtest.Agent[int, float64] {
	return func(ctx context.Context, i int) (float64, error) {
		if first <= i && i <= last {
			return 0, errDown
		}
		return agent(ctx, i)
	}
}

func width(r *labtest.Report) float64 {
	return r.Metrics.Float("score_high") - r.Metrics.Float("score_low")
}

func TestRepeat(t *testing.T) {
	// Case i passes its first i trials.
	report := evaluate(t, scoring(func(ctx context.Context, i int) float64 { return oneIf(labtest.Trial(ctx) < i) }),
		numbered(3), byOutput, labtest.Repeat(2))
	assert.Subset(t, report.Metrics, scenario.Metrics{"cases": 3, "calls": 6,
		"passed": 1, "score": 0.5, "pass@1": 0.5, "pass@2": 2.0 / 3, "pass^2": 1.0 / 3})
	assert.Len(t, report.Cases, 6)
	assert.Contains(t, report.String(), "flaky (1): "+report.Cases[2].Name)

	report = evaluate(t, func(ctx context.Context, _ int) (float64, error) {
		if labtest.Trial(ctx) < 3 {
			return 1, errDown
		}
		return 0, nil
	}, numbered(1), byOutput, labtest.Repeat(5), labtest.Gate("pass@5 >= 1"))
	assert.Equal(t, 0.0, report.Metrics["pass@5"])
	assert.Equal(t, scenario.Inconclusive, report.Verdict)
}

func TestTrialsAndGroupsAreClusters(t *testing.T) {
	once := evaluate(t, below(20), numbered(40), byOutput)
	assert.Equal(t, width(once), width(evaluate(t, below(20), numbered(40), byOutput, labtest.Repeat(10))))

	sure := func(misses int) scenario.Verdict {
		return evaluate(t,
			scoring(func(ctx context.Context, i int) float64 { return oneIf(i >= misses || labtest.Trial(ctx) > 0) }),
			numbered(10), byOutput, labtest.Repeat(3), labtest.Confidence(0.95), labtest.Gate("score >= 0.85")).Verdict
	}
	assert.Equal(t, []scenario.Verdict{scenario.Inconclusive, scenario.Inconclusive},
		[]scenario.Verdict{sure(0), sure(1)}, "a miss is no reason to be surer")

	cases := numbered(40)
	for i := range cases {
		cases[i].Tags = map[string]string{"doc": strconv.Itoa(i / 4)}
	}
	// Ten groups, five of ones and five of zeros, are worth ten cases.
	assert.InDelta(t, width(evaluate(t, below(5), numbered(10), byOutput)),
		width(evaluate(t, below(20), cases, byOutput, labtest.ClusterBy("doc"))), 1e-9)
}

func compareAll(t *testing.T, all agents, n int, opts ...labtest.Option) *labtest.Comparison {
	t.Helper()
	c, err := labtest.EvaluateAll(t.Context(), all, numbered(n), byOutput, opts...)
	require.NoError(t, err)
	return c
}

func TestCompare(t *testing.T) {
	better := append(gates("diff > 0", "p < 0.05"), labtest.Reference("old"))
	c := compareAll(t, agents{"old": below(50), "new": below(56)}, 100, better...)
	assert.Equal(t, scenario.Pass, c.Verdict)
	assert.Subset(t, c.Reports["new"].Metrics, scenario.Metrics{"diff": 0.06, "wins": 6, "losses": 0})
	assert.InDelta(t, 1.0/32, c.Reports["new"].Metrics["p"], 1e-12)
	assert.NotContains(t, c.Reports["old"].Metrics, "diff")
	assert.Regexp(t, `(?s)disagree on 6 of 100.*new \(score 1\): 1\n\s+old \(score 0\): 0`, c.String())

	// Testing a second candidate costs the first its significance.
	c = compareAll(t, agents{"old": below(50), "new": below(56), "same": below(50)}, 100, better...)
	assert.InDelta(t, 1.0/16, c.Reports["new"].Metrics["p"], 1e-12)
	assert.Equal(t, scenario.Fail, c.Reports["new"].Verdict)
	assert.Negative(t, c.Reports["same"].Metrics["diff_low"])

	// The reference's errors are no wins.
	c = compareAll(t, agents{"old": failingOn(0, 19, below(50)), "new": below(50)}, 100, better...)
	assert.Equal(t, scenario.Inconclusive, c.Reports["new"].Verdict)

	// Agents are never pooled.
	c = compareAll(t, agents{"good": below(100), "poor": below(40)}, 100, labtest.Gate("score >= 0.6"))
	assert.Equal(t, []scenario.Verdict{scenario.Pass, scenario.Fail, scenario.Fail},
		[]scenario.Verdict{c.Reports["good"].Verdict, c.Reports["poor"].Verdict, c.Verdict})

	for name, c := range map[string]struct {
		opts []labtest.Option
		want string
	}{
		"a difference from nothing": {gates("diff > 0"), "add Reference"},
		"an unknown reference":      {[]labtest.Option{labtest.Reference("x")}, "none of the agents"},
		"a gate on p": {
			[]labtest.Option{labtest.Reference("a"), labtest.Gate("p < 0.05")}, "significantly worse",
		},
		"one name for two": {[]labtest.Option{labtest.Name("x")}, "keys of the map"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := labtest.EvaluateAll(t.Context(), agents{"a": below(1), "b": below(1)},
				numbered(1), byOutput, c.opts...)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestCompareInterleavesItsCalls(t *testing.T) {
	order := ""
	noting := func(letter string) labtest.Agent[int, float64] {
		return scoring(func(context.Context, int) float64 { order += letter; return 1 })
	}
	compareAll(t, agents{"a": noting("a"), "b": noting("b")}, 4, labtest.Concurrency(1))
	assert.Equal(t, "abbaabba", order)
}

type regressionJudge func(update bool, agent labtest.Agent[int, float64], cases labtest.Dataset[int, float64],
	margin float64) *labtest.Report

// regression returns a function that judges agents against one baseline file.
func regression(t *testing.T) (path string, judge regressionJudge) {
	path = filepath.Join(t.TempDir(), "baseline.jsonl")
	return path, func(update bool, agent labtest.Agent[int, float64], cases labtest.Dataset[int, float64],
		margin float64) *labtest.Report {
		t.Setenv("LABTEST_UPDATE", map[bool]string{true: "baseline", false: "1"}[update])
		return evaluate(t, agent, cases, byOutput, labtest.NoRegression(margin), labtest.BaselineFile(path))
	}
}

func TestNoRegression(t *testing.T) {
	path, judge := regression(t)
	check := func(want scenario.Verdict, text string, r *labtest.Report) {
		t.Helper()
		assert.Equal(t, want, r.Verdict, r.VerdictNote)
		assert.Contains(t, r.String(), text)
	}
	cases := numbered(100)
	check(scenario.Inconclusive, "there is no baseline", judge(false, below(80), cases, 0.02))
	assert.NoFileExists(t, path, "accepting outputs must not write a baseline")
	check(scenario.Inconclusive, "updated: wrote", judge(true, below(80), cases, 0.02))

	written, _ := os.ReadFile(path)
	check(scenario.Inconclusive, "was not updated", judge(true, failingOn(99, 99, below(95)), cases, 0.02))
	kept, _ := os.ReadFile(path)
	assert.Equal(t, written, kept)

	check(scenario.Pass, "broken (2)", judge(false, below(78), cases, 0.02))
	check(scenario.Pass, "fixed (10)", judge(false, below(90), cases, 0))
	check(scenario.Inconclusive, "would settle it, as would RepeatUpTo(", judge(false, below(77), cases, 0.02))
	check(scenario.Fail, "score -0.1000", judge(false, below(70), cases, 0.02))
	check(scenario.Inconclusive, "errors leave it open", judge(false, failingOn(0, 9, below(80)), cases, 0.02))
	check(scenario.Pass, "added (25)", judge(false, below(80), numbered(125), 0.02))
	check(scenario.Inconclusive, "pairs only 100 of 126", judge(false, below(80), numbered(126), 0.02))
	check(scenario.Pass, "removed (10)", judge(false, below(80), cases[10:], 0.02))

	cases[79].Expected = 2
	check(scenario.Pass, "changed, so not paired (1)", judge(false, below(79), cases, 0))
	check(scenario.Inconclusive, "now lower on 9 cases and higher on 0", judge(true, below(70), cases, 0))
}

var adviceMargin = regexp.MustCompile(`a margin of ([\d.]+)`)

func TestRecommendedMarginPassesAnUnchangedNoisyAgent(t *testing.T) {
	_, judge := regression(t)
	cases, dice := numbered(100), rand.New(rand.NewPCG(1, 1))
	noisy := func() labtest.Agent[int, float64] { // a tenth of the cases differ between two runs
		flips := dice.Uint64()
		return scoring(func(_ context.Context, i int) float64 { return oneIf(i < 20 && flips>>i&1 == 1 || i >= 20 && i < 90) })
	}
	var tried, passed int
	for tried < 500 {
		judge(true, noisy(), cases, 0.01)
		advice := adviceMargin.FindStringSubmatch(judge(false, noisy(), cases, 0.01).VerdictNote)
		for i := 0; advice != nil && i < 20; i++ {
			margin, _ := strconv.ParseFloat(advice[1], 64)
			require.Less(t, margin, 0.15, "a margin that passes anything is no advice")
			tried++
			passed += int(oneIf(judge(false, noisy(), cases, margin).Verdict == scenario.Pass))
		}
	}
	t.Logf("passed %d of %d", passed, tried)
	assert.GreaterOrEqual(t, float64(passed), 0.95*float64(tried))
}

func TestStopEarly(t *testing.T) {
	var calls atomic.Int64
	counted := func(agent labtest.Agent[int, float64]) labtest.Agent[int, float64] {
		calls.Store(0)
		return func(ctx context.Context, i int) (float64, error) { calls.Add(1); return agent(ctx, i) }
	}
	early := func(agent labtest.Agent[int, float64], opts ...labtest.Option) *labtest.Report {
		return evaluate(t, counted(agent), numbered(2000), byOutput, append(opts, labtest.StopEarly())...)
	}
	report := early(below(1800), labtest.Gate("score >= 0.5"))
	assert.Equal(t, scenario.Pass, report.Verdict)
	assert.Equal(t, 0, report.Metrics["errors"], "cases left out are not errors")
	assert.Len(t, report.Cases, report.Count)
	assert.LessOrEqual(t, int(calls.Load()), report.Count+32)
	assert.Less(t, report.Count, 100)
	assert.Regexp(t, `saving 1,9\d\d of 2,000 trials.*estimates`, report.String())
	verdict, _ := report.Gate("score >= 0.6")
	assert.Equal(t, scenario.Inconclusive, verdict, "an estimate decides no other gate")

	graded := scoring(func(_ context.Context, i int) float64 { return 0.6 + float64(i%5)/20 })
	for _, c := range []struct {
		name  string
		agent labtest.Agent[int, float64]
		opts  []labtest.Option
		want  scenario.Verdict
		whole bool
	}{
		{"far under a floor", below(200), gates("score >= 0.5"), scenario.Fail, false},
		{"a ceiling and a floor", below(200), gates("score < 0.5", "pass_rate > 0.02"), scenario.Pass, false},
		{"graded, above", graded, gates("score >= 0.65"), scenario.Pass, false},
		{"graded, under", graded, gates("score >= 0.75"), scenario.Fail, false},
		{"repeats and confidence", below(1800),
			append(gates("score >= 0.5"), labtest.Repeat(3), labtest.Confidence(0.99)), scenario.Pass, false},
		{"errors need every case", failingOn(0, 1499, below(2000)), gates("score >= 0.5"), scenario.Inconclusive, true},
		{"so does a latency gate", below(1800), gates("score >= 0.5", "latency_p95_ms < 1e9"), scenario.Pass, true},
		{"so does no gate", below(1999), nil, scenario.Fail, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := early(c.agent, c.opts...)
			assert.Equal(t, c.want, report.Verdict, report.VerdictNote)
			assert.Equal(t, c.whole, report.Count == 2000, report.VerdictNote)
		})
	}

	report = early(scoring(spending), labtest.Gate("score >= 0.999"), labtest.TokenBudget(500), labtest.Repeat(40))
	assert.Contains(t, report.VerdictNote, "is spent")

	c := compareAll(t, agents{"good": below(1800), "poor": below(200)},
		2000, labtest.Gate("score >= 0.5"), labtest.StopEarly())
	assert.Equal(t, scenario.Fail, c.Reports["poor"].Verdict)
	assert.Less(t, len(c.Rows()), 200)
}

// stable returns what no way of running may change.
func stable(r *labtest.Report) []string {
	facts := []string{string(r.Verdict)}
	for name := range r.Metrics {
		if !strings.HasSuffix(name, "_ms") {
			facts = append(facts, fmt.Sprintf("%s=%.12g", name, r.Metrics.Float(name)))
		}
	}
	for _, c := range r.Cases {
		facts = append(facts, fmt.Sprint(c.Name, c.Trial, c.Score, c.Err))
	}
	slices.Sort(facts)
	return facts
}

// randomRun returns seeded scores and options for a property test.
func randomRun(dice *rand.Rand) (scores []float64, opts []labtest.Option) {
	steps := []int{1, 10}[dice.IntN(2)]
	for range 1 + dice.IntN(60) {
		scores = append(scores, float64(dice.IntN(steps+1))/float64(steps))
	}
	metric := []string{"score", "pass_rate", "pass^2", "pass@2"}[dice.IntN(4)]
	opts = append(gates(fmt.Sprint(metric, []string{">=", ">", "<=", "<", "!="}[dice.IntN(5)],
		float64(dice.IntN(11))/10)), labtest.Repeat(2))
	if dice.IntN(3) == 0 {
		opts = append(opts, labtest.Confidence(0.8))
	}
	return scores, opts
}

func TestConcurrencyAndOrderNeverChangeAResult(t *testing.T) {
	dice := rand.New(rand.NewPCG(2, 2))
	for range 150 {
		scores, opts := randomRun(dice)
		if dice.IntN(2) == 0 {
			opts = append(opts, labtest.StopEarly())
		}
		agent := failingOn(3, 3, scoring(func(_ context.Context, i int) float64 { return scores[i] }))
		cases := numbered(len(scores))
		want := stable(evaluate(t, agent, cases, byOutput, append(opts, labtest.Concurrency(1))...))
		dice.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
		require.Equal(t, want,
			stable(evaluate(t, agent, cases, byOutput, append(opts, labtest.Concurrency(1+dice.IntN(40)))...)))
	}
}

func TestErrorsNeverDecideWhatTheAnswersWouldNot(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 3))
	for range testkit.Simulations(3000) {
		scores, opts := randomRun(dice)
		agent, first := scoring(func(_ context.Context, i int) float64 { return scores[i] }), dice.IntN(len(scores))
		whole := evaluate(t, agent, numbered(len(scores)), byOutput, opts...)
		broken := evaluate(t, failingOn(first, first+dice.IntN(4), agent), numbered(len(scores)), byOutput, opts...)
		if broken.Verdict != scenario.Inconclusive {
			require.Equal(t, whole.Verdict, broken.Verdict, "%v\nwhole:  %s\nbroken: %s",
				scores, whole.VerdictNote, broken.VerdictNote)
		}
	}
}

func TestSideBySide(t *testing.T) {
	var mu sync.Mutex
	calls := 0
	changing := func(change func(string) string) labtest.Agent[string, string] {
		return func(_ context.Context, s string) (string, error) {
			mu.Lock()
			defer mu.Unlock()
			calls++
			return change(s), nil
		}
	}
	both := map[string]labtest.Agent[string, string]{"up": changing(strings.ToUpper), "down": changing(strings.ToLower)}
	rows := labtest.SideBySide(t, both, []string{"Ab", "Cd", "Ab"}).Rows()
	require.Len(t, rows, 3)
	assert.Equal(t, []any{"Cd", "CD", "cd", 6},
		[]any{rows[1].Input, rows[1].Results["up"].Actual, rows[1].Results["down"].Actual, calls})

	both["obey"] = obey
	c, err := labtest.Collect(t.Context(), both, []string{"e", "r"})
	require.NoError(t, err)
	assert.Equal(t, []scenario.Verdict{scenario.Inconclusive, scenario.Pass},
		[]scenario.Verdict{c.Verdict, c.Reports["up"].Verdict})
	assert.NotContains(t, c.Reports["up"].Metrics, "score")
	_, err = labtest.Collect(t.Context(), both, []string{"r"}, labtest.Gate("score >= 1"))
	assert.ErrorContains(t, err, "scores nothing")
}
