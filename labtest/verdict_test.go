package labtest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

func passIf(ok func(scenario.Metrics) bool) labtest.Option { return labtest.PassIf(ok, "") }

func TestErrorsThatNoGateCounts(t *testing.T) {
	tagged := numbered(100)
	for i := range tagged {
		tagged[i].Tags = map[string]string{"topic": map[bool]string{true: "a", false: "b"}[i < 10]}
	}
	reworded := numbered(100)
	for i := 80; i < 100; i++ {
		reworded[i].Input += 1000
	}
	held := baselineFrom(t, below(2000), numbered(100), labtest.NoRegression(0))
	slice := "score[topic=a] >= 0.9"
	for _, c := range []struct {
		name      string
		cases     labtest.Dataset[int, float64]
		errorFrom int
		opts      []labtest.Option
		want      scenario.Verdict
	}{
		{"outside the gated slice", tagged, 10, gates(slice), scenario.Inconclusive},
		{"outside the slice that a function reads", tagged, 10,
			[]labtest.Option{passIf(func(m scenario.Metrics) bool { return m.Float("score[topic=a]") > 0.9 })},
			scenario.Inconclusive},
		{"outside the slice that a function indexes", tagged, 10,
			[]labtest.Option{passIf(func(m scenario.Metrics) bool { return m["score[topic=a]"].(float64) > 0.9 })},
			scenario.Inconclusive},
		{"read by a function that sets no limit", tagged, 10,
			append(gates(slice), passIf(func(m scenario.Metrics) bool { return m.Float("errors") > 0 })),
			scenario.Inconclusive},
		{"allowed by a function", tagged, 10,
			append(gates(slice), passIf(func(m scenario.Metrics) bool { return m.Float("errors") <= 90 })),
			scenario.Pass},
		{"in two slices that a function compares",
			slices.Concat(tagged[:1], tagged[5:10], tagged[50:56]), 1, []labtest.Option{
				passIf(func(m scenario.Metrics) bool { return m.Float("score[topic=a]")-m.Float("score[topic=b]") <= 0.2 }),
			}, scenario.Inconclusive},
		{"in added cases", numbered(125), 100, held, scenario.Inconclusive},
		{"in reworded cases", reworded, 1000, held, scenario.Inconclusive},
		{"counted by a floor", numbered(125), 100, append(gates("score >= 0.8"), held...), scenario.Pass},
		{"allowed", tagged, 10, gates(slice, "errors <= 90"), scenario.Pass},
		{"more than are allowed", tagged, 10, gates(slice, "errors <= 89"), scenario.Fail},
		{"a gate on errors that is no limit", tagged, 10, gates(slice, "errors >= 0"), scenario.Inconclusive},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := evaluate(t, failingOn(c.errorFrom, 2000, below(2000)), c.cases, byOutput, c.opts...)
			assert.Equal(t, c.want, report.Verdict, report.VerdictNote)
		})
	}
}

func TestOnlyAFunctionThatReadsQualityLiftsTheEveryCaseRule(t *testing.T) {
	for _, c := range []struct {
		name string
		ok   func(scenario.Metrics) bool
		want scenario.Verdict
	}{
		{"latency", func(m scenario.Metrics) bool { return m.Float("latency_p95_ms") < 1e9 }, scenario.Fail},
		{"latency from the map",
			func(m scenario.Metrics) bool { return m["latency_p95_ms"].(float64) < 1e9 }, scenario.Fail},
		{"nothing", func(scenario.Metrics) bool { return true }, scenario.Fail},
		{"the score", func(m scenario.Metrics) bool { return m.Float("score") >= 0.5 }, scenario.Pass},
		{"the score from the map", func(m scenario.Metrics) bool { return m["score"].(float64) >= 0.5 }, scenario.Pass},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.want, evaluate(t, obey, scripted("rw"), nil, passIf(c.ok)).Verdict)
		})
	}
}

func TestConfidenceHoldsABaselineToTheWholeInterval(t *testing.T) {
	for cases, want := range map[int]scenario.Verdict{20: scenario.Inconclusive, 200: scenario.Pass} {
		held := baselineFrom(t, below(cases), numbered(cases), labtest.NoRegression(0.05))
		assert.Equal(t, want,
			evaluate(t, below(cases), numbered(cases), byOutput, append(held, labtest.Confidence(0.95))...).Verdict)
	}
}

func TestAGateHasOneAnswer(t *testing.T) {
	for name, report := range map[string]*labtest.Report{
		"confident": evaluate(t, below(9), numbered(9), byOutput,
			labtest.Confidence(0.95), labtest.Gate("score >= 0.5")),
		"with errors": evaluate(t, failingOn(0, 1, below(9)), numbered(10), byOutput),
		"stopped early": evaluate(t, below(900), numbered(900),
			byOutput, labtest.StopEarly(), labtest.Gate("score >= 0.5")),
	} {
		for _, rule := range []string{"score >= 0.9", "score >= 0.6",
			"score <= 0.8", "latency_min_ms < 1e9", "pass^1 > 0.5"} {
			own, _ := report.Gate(rule)
			embedded, _ := report.RunResult.Gate(rule)
			assert.Equal(t, own, embedded, "%s: %s", name, rule)
		}
		verdict, _ := report.RunResult.Gate("score >= 0.9")
		assert.Equal(t, scenario.Inconclusive, verdict, name)
	}
}

func TestAnAgentMayNotChangeItsInput(t *testing.T) {
	sorts := func(_ context.Context, list []int) (int, error) { slices.Sort(list); return list[0], nil }
	first := func(_ context.Context, list []int) (int, error) { return list[0], nil }
	lists := labtest.Dataset[[]int, int]{{Input: []int{3, 1}, Expected: 1}}
	c, err := labtest.EvaluateAll(t.Context(),
		map[string]labtest.Agent[[]int, int]{"a": sorts, "b": first}, lists, nil, labtest.Repeat(4))
	require.NoError(t, err)
	assert.ErrorContains(t, c.Reports["a"].Cases[0].Err, "the agent changed its input")
	assert.Equal(t, 0.0, c.Reports["b"].Mean, "it sees the list as it was")
	assert.Equal(t, []int{3, 1}, lists[0].Input)

	type order struct{ Items map[string]int }
	empties := func(_ context.Context, o *order) (int, error) { clear(o.Items); return 1, nil }
	report := evaluate(t, empties,
		labtest.Dataset[*order, int]{{Input: &order{map[string]int{"a": 1}}, Expected: 1}}, nil)
	assert.ErrorContains(t, report.Cases[0].Err, "the agent changed its input")
}

func TestATypedDatasetNeedsExpectedOutputs(t *testing.T) {
	zero := func(context.Context, string) (int, error) { return 0, nil }
	_, err := labtest.Evaluate(t.Context(), zero, labtest.Dataset[string, int]{{Input: "a"}, {Input: "b"}}, nil)
	assert.ErrorContains(t, err, "put it in Accepted")
	assert.Equal(t, scenario.Pass,
		evaluate(t, zero, labtest.Dataset[string, int]{{Input: "a", Accepted: []int{0}}}, nil).Verdict)
	assert.Equal(t, 0.5,
		evaluate(t, zero, labtest.Dataset[string, int]{{Input: "a"}, {Input: "b", Expected: 1}}, nil).Mean)
}

// wrapped passes on nothing but Score.
type wrapped struct{ inner score.Scorer }

func (w wrapped) Score(ctx context.Context, s score.Sample[any, any]) (score.Score, error) {
	return w.inner.Score(ctx, s)
}

func TestAWrapperChangesNoResult(t *testing.T) {
	same := func(t *testing.T, plain, inWrapper *labtest.Report) {
		t.Helper()
		assert.Equal(t, stable(plain), stable(inWrapper))
		assert.Equal(t, plain.VerdictNote, inWrapper.VerdictNote)
		assert.Equal(t, plain.Best, inWrapper.Best)
		for i, c := range plain.Cases {
			assert.Equal(t, []any{c.Expected, c.Reason}, []any{inWrapper.Cases[i].Expected, inWrapper.Cases[i].Reason})
		}
	}
	for name, c := range map[string]struct {
		scorer score.Scorer
		rule   string
	}{
		"Named":             {score.Named("exact", score.Exact()), "score.exact >= 0.4"},
		"Label":             {score.Label(), "recall[right] >= 0.4"},
		"a slice of a part": {score.Named("n", score.Regexp("right")), "score.n[kind=x] >= 0.4"},
	} {
		t.Run(name, func(t *testing.T) {
			cases := scripted("rrwe")
			for i := range cases {
				cases[i].Tags = map[string]string{"kind": "x"}
			}
			plain, inWrapper := evaluate(t, obey, cases, c.scorer,
				labtest.Gate(c.rule)), evaluate(t, obey, cases, wrapped{c.scorer}, labtest.Gate(c.rule))
			assert.Equal(t, scenario.Pass, plain.Verdict)
			dropTimes(plain, inWrapper)
			same(t, plain, inWrapper)
		})
	}
	t.Run("golden", func(t *testing.T) {
		t.Chdir(t.TempDir())
		t.Setenv("LABTEST_UPDATE", "1")
		assert.Contains(t, evaluate(t, obey, scripted("rr"),
			wrapped{golden.Scorer(t, nil, golden.File("g"))}).VerdictNote, "updated: ")
		t.Setenv("LABTEST_UPDATE", "")
		cases, scorer := scripted("rw"), golden.Scorer(t, nil, golden.File("g"))
		cases[1].Expected = "unused"
		plain, inWrapper := evaluate(t, obey, cases, scorer), evaluate(t, obey, cases, wrapped{scorer})
		assert.Equal(t, "right", inWrapper.Cases[1].Expected)
		same(t, plain, inWrapper)
	})
	t.Run("Converse", func(t *testing.T) {
		script := labtest.Conversations{{Input: labtest.Conversation{Turns: []labtest.Turn{{User: "r",
			Expected: "right"}, {User: "w", Expected: "right"}}}}}
		talk := labtest.Converse(obey)
		outer := func(ctx context.Context, c labtest.Conversation) (string, error) { return talk(ctx, c) }
		same(t, evaluate(t, talk, script, labtest.CheckTurns(nil)),
			evaluate(t, outer, script, wrapped{labtest.CheckTurns(nil)}))
		assert.ErrorContains(t, evaluate(t, outer, script, wrapped{score.Regexp(".")}).Cases[0].Err, "would ignore")
	})
}

func dropTimes(reports ...*labtest.Report) {
	for _, r := range reports {
		delete(r.Best, "latency_avg_ms")
		for _, p := range []string{"p50", "p95", "p99"} {
			delete(r.Best, "latency_"+p+"_ms")
		}
	}
}

func TestAScorerOfOnesOwnGivesPartsAndALabel(t *testing.T) {
	own := func(part float64) score.Scorer {
		return score.SampleFunc(func(_ context.Context, s score.Sample[string, string]) (score.Score, error) {
			return score.Score{
				Value: oneIf(s.Actual == s.Expected), Parts: map[string]float64{"tone": part},
				Label: &score.Classification{Expected: s.Expected, Actual: s.Actual},
			}, nil
		})
	}
	report := evaluate(t, obey, scripted("rrrw"), own(0.5), gates("score.tone >= 0.5", "accuracy >= 0.75")...)
	assert.Equal(t, scenario.Pass, report.Verdict, report.VerdictNote)
	report = evaluate(t, obey, scripted("r"), own(0.5), labtest.Gate("score.typo >= 0"))
	assert.Equal(t, scenario.Inconclusive, report.Verdict)
	assert.ErrorContains(t, evaluate(t, obey, scripted("r"), own(7)).Cases[0].Err, "tone: the scorer gave 7")
}

func TestAPartThatDoesNotApplyLeavesItsMean(t *testing.T) {
	only := func(name string) func(score.Sample[any, any]) bool {
		return func(s score.Sample[any, any]) bool { return s.Name == name }
	}
	first, second := score.When(only("c0"), score.Exact()), score.When(only("c1"), score.Exact())
	report := evaluate(t, obey, scripted("rwr"), score.All(score.Named("first", first), score.Named("second", second)))
	assert.Equal(t, []any{1, 1.0 / 3}, []any{report.Metrics["errors"], report.Mean})
	assert.ErrorContains(t, report.Cases[2].Err, "no scorer applies")
	report = evaluate(t, obey, scripted("rw"), score.All(score.Named("first", first), score.Named("second", second)))
	assert.Subset(t, report.Metrics, scenario.Metrics{"score.first": 1.0, "score.second": 0.0})
}

func TestStepsAreCounted(t *testing.T) {
	agent := func(ctx context.Context, i int) (float64, error) {
		for n := range i {
			trace.Tool(ctx, trace.ToolCall{Name: strconv.Itoa(n), Error: map[int]string{1: "no such order"}[n]})
		}
		if i == 3 {
			return 0, errDown
		}
		return 1, nil
	}
	report := evaluate(t, agent, numbered(3), byOutput, labtest.Gate("tool_calls <= 3"))
	assert.Equal(t, scenario.Pass, report.Verdict)
	assert.Equal(t, 1, report.Metrics["tool_errors"])
	assert.NotContains(t, report.Metrics, "model_calls", "none was seen")

	report = evaluate(t, agent, numbered(4), byOutput, gates("score >= 0.5", "tool_calls <= 100")...)
	assert.Equal(t, scenario.Inconclusive, report.Verdict, "the errored case might have gone on")
	assert.Len(t, report.Cases[3].Trace.Steps, 3)
}

func TestEvalOutputs(t *testing.T) {
	output := func(name, input, actual string) labtest.Output[string, string] {
		return labtest.Output[string, string]{Case: labtest.Case[string, string]{Name: name,
			Input: input, Expected: "a"}, Actual: actual}
	}
	eval := func(outputs labtest.Outputs[string, string], opts ...labtest.Option) (*labtest.Report, *quiet) {
		q := &quiet{TB: t}
		return labtest.EvalOutputs(q, outputs, nil, opts...), q
	}
	report, q := eval(labtest.Outputs[string, string]{output("", "q", "a"), output("", "q", "b")},
		labtest.Gate("score >= 0.5"))
	assert.Equal(t, []any{scenario.Pass, 2, false},
		[]any{report.Verdict, report.Count, q.failed}, "the same question twice is two cases")
	verdict, note := report.Gate("latency_p95_ms <= 100")
	assert.Equal(t, scenario.Inconclusive, verdict, note)

	report, _ = eval(labtest.Outputs[string, string]{output("x", "q", "a"),
		output("y", "r", "a"), output("x", "q", "b")})
	assert.Equal(t, "2 4 1", fmt.Sprint(report.Count, report.Metrics["calls"], report.Metrics["errors"]))

	_, q = eval(labtest.Outputs[string, string]{output("x", "q", "a"), output("x", "r", "a")})
	assert.Contains(t, q.fatal, "different inputs")
	_, q = eval(labtest.Outputs[string, string]{output("x", "q", "a")}, labtest.Repeat(2))
	assert.Contains(t, q.fatal, "EvalOutputs calls none")
	_, q = eval(nil)
	assert.Contains(t, q.fatal, "the dataset is empty")
}

func TestAFunctionHeedsConfidence(t *testing.T) {
	for bar, want := range map[float64]scenario.Verdict{0.9: scenario.Inconclusive, 0.6: scenario.Pass} {
		report := evaluate(t, below(10), numbered(10), byOutput, labtest.Confidence(0.95), labtest.Gate("score >= 0.5"),
			passIf(func(m scenario.Metrics) bool { return m.Float("score") >= bar }))
		assert.Equal(t, want, report.Verdict, report.VerdictNote)
	}
}

func TestAFunctionOnTheDifferenceSkipsTheReference(t *testing.T) {
	better := passIf(func(m scenario.Metrics) bool { return m.Float("diff") > 0 })
	assert.Equal(t, scenario.Pass, compareAll(t, agents{"a": below(5), "b": below(9)}, 10, better).Verdict)
	assert.Equal(t, scenario.Fail, compareAll(t, agents{"a": below(5), "b": below(4)}, 10, better).Verdict)
}

func TestMetricsAloneShowThatNothingCanPass(t *testing.T) {
	unrecorded := func(ctx context.Context, letter string) (string, error) {
		if letter == "e" {
			scope.From(ctx).Unrecorded(errDown)
		}
		return obey(ctx, letter)
	}
	for _, script := range []string{"rrrrp", "rrrre"} {
		verdict, note := scenario.RunResult{Metrics: evaluate(t, unrecorded,
			scripted(script), nil).Metrics}.Gate("score >= 0.5")
		assert.Equal(t, scenario.Inconclusive, verdict, note)
	}
}

func TestNoAgentsBaselineIsWrittenUnlessAllPass(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("LABTEST_UPDATE", "baseline")
	compareAll(t, agents{"a": below(9), "b": below(1)}, 10,
		labtest.Gate("score >= 0.5"), labtest.NoRegression(0), labtest.BaselineFile(filepath.Join(dir, "b.jsonl")))
	written, _ := os.ReadDir(dir)
	assert.Empty(t, written)
}

func TestAPartsIntervalIsNotDecidedEarly(t *testing.T) {
	rare := score.When(func(s score.Sample[any, any]) bool { return s.Input.(int) < 20 }, byOutput)
	report := evaluate(t, below(1000), numbered(1000), score.All(byOutput, score.Named("rare", rare)),
		labtest.Gate("score.rare >= 0.9"), labtest.Confidence(0.95), labtest.StopEarly())
	assert.Equal(t, scenario.Inconclusive, report.Verdict)
}
