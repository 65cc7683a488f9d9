package labtest_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

var errDown = errors.New("the model is down")

// scripted returns a case for each letter: the agent obey gets r right and w
// wrong, errs on e and panics on p.
func scripted(script string) (cases labtest.Cases) {
	for i, letter := range script {
		cases.Add(labtest.Case[string, string]{Name: fmt.Sprint("c", i), Input: string(letter), Expected: "right"})
	}
	return cases
}

func obey(_ context.Context, letter string) (string, error) {
	switch letter {
	case "r":
		return "right", nil
	case "e":
		return "right", errDown
	case "p":
		panic("boom")
	}
	return "wrong", nil
}

// numbered returns n cases whose input is their position, and that expect a 1.
func numbered(n int) (cases labtest.Dataset[int, float64]) {
	for i := range n {
		cases.Add(labtest.Case[int, float64]{Input: i, Expected: 1})
	}
	return cases
}

// byOutput takes the agent's output for its score.
var byOutput = score.Func(func(_, actual float64) float64 { return actual })

func scoring(f func(ctx context.Context, i int) float64) labtest.Agent[int, float64] {
	return func(ctx context.Context, i int) (float64, error) { return f(ctx, i), nil }
}

func oneIf(ok bool) float64 {
	if ok {
		return 1
	}
	return 0
}

func evaluate[I, O any](t *testing.T, agent labtest.Agent[I, O], cases labtest.Dataset[I, O],
	scorer score.Scorer, opts ...labtest.Option) *labtest.Report {
	t.Helper()
	report, err := labtest.Evaluate(t.Context(), agent, cases, scorer, opts...)
	require.NoError(t, err)
	return report
}

func gates(rules ...string) (opts []labtest.Option) {
	for _, rule := range rules {
		opts = append(opts, labtest.Gate(rule))
	}
	return opts
}

func TestVerdicts(t *testing.T) {
	half := labtest.PassIf(func(m scenario.Metrics) bool { return m.Float("score") >= 0.5 }, "under half")
	for _, c := range []struct {
		name   string
		script string
		opts   []labtest.Option
		want   scenario.Verdict
		note   string
	}{
		{"all right", "rrr", nil, scenario.Pass, "every case passed"},
		{"one wrong", "rrw", nil, scenario.Fail, "1 of 3 cases wrong"},
		{"one error", "rre", nil, scenario.Inconclusive, "1 of 3 cases did not complete"},
		{"an error leaves three gates open", "re", gates("score >= 0.9", "pass_rate >= 0.9", "passed >= 2"),
			scenario.Inconclusive, "to 1.000; and 2 more gates (first error: the model is down)"},
		{"a wrong case outweighs an error", "rwe", nil, scenario.Fail, "wrong"},
		{"a gate holds", "rrw", gates("score >= 0.6"), scenario.Pass, "score 0.667 [0.208, 0.939], want >= 0.6"},
		{"one of two gates fails", "rrw", gates("score >= 0.6", "passed >= 3"), scenario.Fail, "passed 2, want >= 3"},
		{"errors leave a floor open", "rreeeeeeee", gates("score >= 0.9"),
			scenario.Inconclusive, "from 0.200 to 1.000"},
		{"a floor holds despite an error", "rrre", gates("score >= 0.75"), scenario.Pass, ""},
		{"a floor fails despite an error", "wwwe", gates("score > 0.25"), scenario.Fail, ""},
		{"an error leaves a ceiling open", "wwwe", gates("score <= 0.1"), scenario.Inconclusive, ""},
		{"errors leave != open", "ree", gates("passed != 2"), scenario.Inconclusive, ""},
		{"errors leave == open", "ree", gates("passed == 1"), scenario.Inconclusive, ""},
		{"a gate on errors", "rre", gates("score >= 0.5", "errors == 0"), scenario.Fail, "errors 1"},
		{"only errors", "eee", gates("score >= 0"), scenario.Inconclusive, "no case completed"},
		{"a panic", "rrrp", gates("score >= 0.5"), scenario.Fail, "1 case panicked"},
		{"a latency gate excuses no wrong case", "rw",
			gates("latency_max_ms <= 1e9"), scenario.Fail, "every case must pass"},
		{"nor does it among errors", "w" + strings.Repeat("e", 99), gates("latency_p50_ms <= 1e9"), scenario.Fail, ""},
		{"an error leaves the longest latency open", "rrre",
			gates("score >= 0.5", "latency_max_ms <= 1e9"), scenario.Inconclusive, "unbounded"},
		{"an error leaves the median latency decided", "rrre",
			gates("score >= 0.5", "latency_p50_ms <= 1e9"), scenario.Pass, ""},
		{"a metric that was not measured", "rr", gates("cost_usd <= 1"),
			scenario.Inconclusive, "cost_usd was not measured"},
		{"a function holds", "rw", []labtest.Option{half}, scenario.Pass, ""},
		{"a function fails", "rww", []labtest.Option{half}, scenario.Fail, "under half"},
		{"an error leaves a function open", "rwe", []labtest.Option{half}, scenario.Inconclusive, "under half"},
		{"a function reads an unknown metric", "r",
			[]labtest.Option{labtest.PassIf(func(m scenario.Metrics) bool { return !(m.Float("typo") > 1) }, "")},
			scenario.Inconclusive, "typo"},
		{"a function panics", "r",
			[]labtest.Option{labtest.PassIf(func(m scenario.Metrics) bool { return m["typo"].(bool) }, "")},
			scenario.Fail, "panicked"},
		{"too few cases to be sure", "rrrrrrrrrr", append(gates("score >= 0.9"), labtest.Confidence(0.95)),
			scenario.Inconclusive, "[0.722, 1.000], want >= 0.9 at 95% confidence: about 25 more cases"},
		{"enough cases to be sure", strings.Repeat("r", 35),
			append(gates("score >= 0.9"), labtest.Confidence(0.95)), scenario.Pass, ""},
		{"an error takes the certainty away", strings.Repeat("r", 35) + "e",
			append(gates("score >= 0.9"), labtest.Confidence(0.95)), scenario.Inconclusive, ""},
		{"surely under the floor", "rwwww", append(gates("score >= 0.9"), labtest.Confidence(0.95)), scenario.Fail, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := evaluate(t, obey, scripted(c.script), nil, c.opts...)
			assert.Equal(t, c.want, report.Verdict, "%s: %s", c.script, report.VerdictNote)
			assert.Contains(t, report.VerdictNote, c.note)
		})
	}
}

func TestReportKeepsEveryCaseInOrder(t *testing.T) {
	report := evaluate(t, obey, scripted("rwepr"), nil, labtest.Tag("model", "m"))
	assert.Equal(t, "obey", report.Agent)
	assert.Equal(t, 5, report.Count)
	assert.Equal(t, 0.4, report.Mean)
	assert.Equal(t, map[string]string{"model": "m"}, report.Tags)
	assert.Subset(t, report.Metrics, scenario.Metrics{"cases": 5, "passed": 2, "errors": 2, "pass_rate": 0.4})
	assert.NotContains(t, report.Metrics, "tokens_in")

	wrong, errored, panicked := report.Cases[1], report.Cases[2], report.Cases[3]
	assert.Equal(t, []any{"c1", "w", "right", "wrong", 0.0},
		[]any{wrong.Name, wrong.Input, wrong.Expected, wrong.Actual, wrong.Score})
	assert.ErrorIs(t, errored.Err, errDown)
	assert.Nil(t, errored.Actual, "an error is never scored as an output")
	assert.Regexp(t, `^panic: boom\n.*labtest_test.obey`, panicked.Err)

	verdict, _ := report.Gate("score <= 0.5")
	assert.Equal(t, scenario.Inconclusive, verdict)
	verdict, _ = report.PassIf(func(m scenario.Metrics) bool { return m.Float("passed") >= 2 }, "")
	assert.Equal(t, scenario.Pass, verdict)
}

func TestAgentNames(t *testing.T) {
	literal := func(context.Context, string) (string, error) { return "", nil }
	assert.Equal(t, "unknown", evaluate(t, literal, scripted("r"), nil).Agent)
	assert.Equal(t, "v2", evaluate(t, obey, scripted("r"), nil, labtest.Name("v2")).Agent)
	assert.Equal(t, "Interact", evaluate(t, labtest.NewSession("s", obey).Interact, scripted("r"), nil).Agent)
}

func TestScorerFaultsAreErrors(t *testing.T) {
	scores := []float64{math.NaN(), math.Inf(1), 7, -0.1, 1}
	report := evaluate(t, scoring(func(_ context.Context, i int) float64 { return scores[i] }),
		numbered(5), byOutput, labtest.Gate("score >= 0.5"))
	assert.Equal(t, scenario.Inconclusive, report.Verdict)
	assert.Subset(t, report.Metrics, scenario.Metrics{"errors": 4, "score": 0.2})
	assert.ErrorContains(t, report.Cases[2].Err, "scorer: ")
	assert.Equal(t, 7.0, report.Cases[2].Actual, "the output was paid for, and is kept")

	report = evaluate(t, obey, scripted("r"),
		score.Func(func(_, _ string) float64 { panic("oops") }), labtest.Gate("score >= 0"))
	assert.Equal(t, scenario.Fail, report.Verdict)
}

func TestPassThresholdAndRounding(t *testing.T) {
	agent := scoring(func(context.Context, int) float64 { return 0.7 })
	assert.Equal(t, scenario.Fail, evaluate(t, agent, numbered(10), byOutput).Verdict)
	for n := 1; n < 40; n++ {
		report := evaluate(t, agent, numbered(n), byOutput, labtest.PassThreshold(0.7),
			labtest.Gate("score >= 0.7"), labtest.Gate("pass_rate == 1"))
		require.Equal(t, scenario.Pass, report.Verdict, report.VerdictNote)
		require.Less(t, report.Metrics.Float("score_low"), 0.69)
	}
}

type brokenError struct{ text *string }

func (e brokenError) Error() string { return *e.text }

func TestStuckAndExitingAgentsCostOneCase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan struct{})
		defer close(stuck)
		start := time.Now()
		report := evaluate(t, func(_ context.Context, i int) (float64, error) {
			switch i {
			case 0:
				<-stuck
			case 1:
				runtime.Goexit()
			case 2:
				return 0, brokenError{}
			}
			return 1, nil
		}, numbered(10), byOutput, labtest.Concurrency(1))
		assert.Subset(t, report.Metrics, scenario.Metrics{"passed": 7, "errors": 3})
		assert.EqualError(t, report.Cases[0].Err, "timed out after 5m0s")
		assert.Equal(t, 5*time.Minute, time.Since(start).Truncate(time.Second))
	})
}

func TestConcurrency(t *testing.T) {
	for _, c := range []struct {
		name     string
		variable string
		opts     []labtest.Option
		rounds   time.Duration
	}{
		{"the default", "", nil, 4},
		{"the variable", "32", nil, 2},
		{"the option", "", []labtest.Option{labtest.Concurrency(64)}, 1},
		{"the variable caps the option", "8", []labtest.Option{labtest.Concurrency(64)}, 8},
		{"the option caps the variable", "8", []labtest.Option{labtest.Concurrency(1)}, 64},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("LABTEST_CONCURRENCY", c.variable)
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				labtest.Eval(t, scoring(func(context.Context, int) float64 { time.Sleep(time.Second); return 1 }),
					numbered(64), nil, c.opts...)
				assert.Equal(t, c.rounds*time.Second, time.Since(start))
			})
		})
	}
}

func TestEvaluateKeepsWhatFinishedBeforeItsContextEnded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := labtest.Evaluate(ctx, scoring(func(_ context.Context, i int) float64 {
		if i == 4 {
			cancel()
		}
		return 1
	}), numbered(10), nil, labtest.Concurrency(1))
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, scenario.Inconclusive, report.Verdict)
	assert.Subset(t, report.Metrics, scenario.Metrics{"cases": 10, "passed": 4, "errors": 6})
	assert.ErrorContains(t, report.Cases[9].Err, "not reached")
	assert.Equal(t, 9, report.Cases[9].Input)
}

func TestMisuseStopsBeforeAnyCall(t *testing.T) {
	agent := func(context.Context, string) (string, error) {
		t.Error("the agent was called")
		return "", errDown
	}
	refused := func(want string, cases labtest.Cases, scorer score.Scorer, opts ...labtest.Option) {
		t.Helper()
		report, err := labtest.Evaluate(t.Context(), agent, cases, scorer, opts...)
		assert.Nil(t, report)
		assert.ErrorContains(t, err, want)
	}
	one := scripted("r")
	refused("dataset is empty", nil, nil)
	refused(`case 1 and case 3 have the same name "c0"`, append(scripted("rr"), one...), nil)
	refused("float64", one, byOutput)
	refused("expected", labtest.Cases{{Input: "q"}}, nil)
	refused("expected", labtest.Cases{{Input: "q", Expected: "a"}, {Input: "r"}}, score.Contains())
	refused("no gate for Confidence", one, nil, labtest.Confidence(0.9))
	refused("no interval", one, nil, labtest.Confidence(0.9), labtest.Gate("passed >= 1"))
	for rule, want := range map[string]string{
		"score => 1": "bad rule", "score >= 85%": "not a number",
		"scroe >= 1": "This run has score,", "score.tone >= 1": "score.Named",
		"score[topic=x] >= 1": "no case has that tag", "pass@2 >= 1": "Repeat",
		"diff > 0": "only Compare", "f1[a] > 0": "unknown metric",
	} {
		refused(want, one, nil, labtest.Gate(rule))
	}
	for want, option := range map[string]labtest.Option{
		"Concurrency(0)": labtest.Concurrency(0), "Timeout(0s)": labtest.Timeout(0),
		"Repeat(0)": labtest.Repeat(0), "PassThreshold(0)": labtest.PassThreshold(0),
		"Confidence(95)": labtest.Confidence(95), "NoRegression(NaN)": labtest.NoRegression(math.NaN()),
		"BaselineFile":   labtest.NoRegression(0.1),
		"TokenBudget(0)": labtest.TokenBudget(0), "CostBudget(0)": labtest.CostBudget(0),
		"needs a function":     labtest.PassIf(nil, ""),
		"no case has that tag": labtest.ClusterBy("doc"),
		"only to Compare":      labtest.Reference("a"), "Option is nil": nil,
	} {
		refused(want, one, nil, option)
	}
	t.Setenv("LABTEST_CONCURRENCY", "many")
	refused("LABTEST_CONCURRENCY", one, nil)
}

func TestDerivedNames(t *testing.T) {
	names := func(cases labtest.Cases) map[string]string {
		byCase := map[string]string{}
		for _, c := range evaluate(t, obey, cases, nil).Cases {
			assert.NotContains(t, byCase, c.Name)
			byCase[c.Name] = fmt.Sprint(c.Input, "|", c.Expected)
		}
		return byCase
	}
	cases := labtest.Cases{{Input: "Où est l'Opéra?", Expected: "a"}, {Input: "same", Expected: "a"},
		{Input: "same", Expected: "b"}, {Input: "same", Expected: "b"}, {Input: "?", Expected: "a"}}
	got := names(cases)
	assert.Equal(t, got, names(labtest.Cases{cases[4], cases[3], cases[0], cases[2], cases[1]}))
	// Baselines and golden files are filed under these names.
	assert.Equal(t, map[string]string{
		"où-est-l-opéra-fvyed1": "Où est l'Opéra?|a", "tm5xeq": "?|a",
		"same-wdmmyx-jr0ncr": "same|a", "same-wdmmyx-g0vxyf": "same|b", "same-wdmmyx-g0vxyf-2": "same|b",
	}, got)
}

func TestTypedCases(t *testing.T) {
	type order struct {
		Items []string
		Rush  bool
	}
	report := evaluate(t, func(_ context.Context, text string) (order, error) {
		return order{Items: strings.Fields(text)}, nil
	}, labtest.Dataset[string, order]{
		{Input: "tea milk", Expected: order{Items: []string{"tea", "milk"}}},
		{Input: "tea", Expected: order{Rush: true}, Accepted: []order{{Items: []string{"tea"}}}},
		{Input: "now", Expected: order{Rush: true}},
	}, nil)
	assert.Equal(t, 2, report.Metrics["passed"])
	assert.Equal(t, order{Items: []string{"now"}}, report.Cases[2].Actual)
	assert.Contains(t, report.String(), `actual:   {"Items":["now"],"Rush":false}`)
}

func TestPartsAndSlices(t *testing.T) {
	cases := scripted("rwre")
	for i := range cases {
		cases[i].Tags = map[string]string{"half": strconv.Itoa(i / 2)}
	}
	report := evaluate(t, obey, cases, score.Named("exact", score.Exact()),
		gates("score.exact >= 0.5", "score[half=0] == 0.5", "score[half=1] > 0.5")...)
	assert.Subset(t, report.Metrics, scenario.Metrics{"score.exact": 0.5, "score[half=0]": 0.5, "score[half=1]": 0.5})
	assert.Equal(t, scenario.Inconclusive, report.Verdict)
	assert.True(t, strings.HasPrefix(report.VerdictNote, "score[half=1]"), report.VerdictNote)
}

func TestUnreadableAnswersAreCountedApart(t *testing.T) {
	echo := func(_ context.Context, s string) (string, error) { return s, nil }
	report := evaluate(t, echo, labtest.Cases{{Input: "4", Expected: "4"},
		{Input: "5", Expected: "4"}, {Input: "no idea", Expected: "4"}}, score.LastNumber())
	assert.Equal(t, 1, report.Metrics["unreadable"])
	assert.Contains(t, report.Summary, "2 wrong (1 with no readable answer)")
}

func spending(ctx context.Context, _ int) float64 {
	trace.Tokens(ctx, 7, 3)
	trace.Cost(ctx, 0.25)
	return 1
}

func TestUsageOfAgentAndJudgeIsCountedApart(t *testing.T) {
	judge := score.SampleFunc(func(ctx context.Context, s score.Sample[int, float64]) (score.Score, error) {
		trace.Tokens(ctx, 100, 1)
		return score.Score{Value: oneIf(s.Trace.Usage.TokensIn == 7)}, nil
	})
	report := evaluate(t, scoring(spending), numbered(4), judge, labtest.Gate("cost_usd <= 1"))
	assert.Equal(t, scenario.Pass, report.Verdict)
	assert.Subset(t, report.Metrics,
		scenario.Metrics{"tokens_in": 28, "tokens_out": 12, "cost_usd": 1.0, "judge_tokens_in": 400})
	assert.NotContains(t, report.Metrics, "judge_cost_usd")
}

func TestUnknownSpendingNeverPassesACap(t *testing.T) {
	for name, last := range map[string]func(context.Context){
		"unmetered": trace.Unmetered,
		"unpriced":  func(ctx context.Context) { trace.Tokens(ctx, 1, 1) },
	} {
		report := evaluate(t, scoring(func(ctx context.Context, i int) float64 {
			if i == 0 {
				return spending(ctx, i)
			}
			last(ctx)
			return 1
		}), numbered(2), nil, labtest.Gate("cost_usd <= 1"))
		assert.Equal(t, scenario.Inconclusive, report.Verdict, name)
	}
}

func TestBudgetStopsTheRunAndKeepsWhatIsFinished(t *testing.T) {
	for _, budget := range []labtest.Option{labtest.TokenBudget(40), labtest.CostBudget(1)} {
		var calls atomic.Int64
		report := evaluate(t,
			scoring(func(ctx context.Context, i int) float64 { calls.Add(1); return spending(ctx, i) }),
			numbered(100), nil, budget, labtest.Concurrency(1), labtest.Gate("score >= 0.5"))
		assert.EqualValues(t, 4, calls.Load())
		assert.Subset(t, report.Metrics, scenario.Metrics{"passed": 4, "errors": 96})
		assert.Equal(t, scenario.Inconclusive, report.Verdict)
		assert.Contains(t, report.VerdictNote, "is spent")
	}
	report := evaluate(t, scoring(func(ctx context.Context, _ int) float64 { trace.Tokens(ctx, 1, 1); return 1 }),
		numbered(100), nil, labtest.CostBudget(1), labtest.Concurrency(1))
	assert.Contains(t, report.VerdictNote, "give the model's prices")
}

func TestNoGoroutineOutlivesARun(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	waiting := func(ctx context.Context, i int) (float64, error) {
		switch i % 50 {
		case 0:
			<-ctx.Done()
		case 1:
			runtime.Goexit()
		}
		return 1, nil
	}
	for _, more := range []labtest.Option{labtest.Repeat(2), labtest.StopEarly(), labtest.Warmup(5)} {
		labtest.Eval(t, waiting, numbered(200), nil, labtest.Advisory(),
			labtest.Timeout(20*time.Millisecond), labtest.Gate("score >= 0.2"), more)
	}
}
