package score_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

// byPosition replaces each input with its index, since inputs repeat, and
// returns an agent that replays the recording at that index.
func byPosition(cases labtest.Cases, replay func(ctx context.Context, i int) string) labtest.Agent[string, string] {
	for i := range cases {
		cases[i].Input, cases[i].Name = strconv.Itoa(i), strconv.Itoa(i)
	}
	return func(ctx context.Context, input string) (string, error) {
		i, err := strconv.Atoi(input)
		return replay(ctx, i), err
	}
}

func TestPublishedBBHAccuracies(t *testing.T) {
	var published struct {
		Results []struct {
			Task, Mode string
			Correct    int
			Percent    float64 `json:"published_accuracy_percent"`
		}
	}
	data, err := os.ReadFile(testkit.Shared(t, "data", "bbh", "published.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &published))
	require.Len(t, published.Results, 6)

	scorers := map[string]score.Scorer{"direct": score.Exact(), "cot": score.After("So the answer is ", score.Exact())}
	for _, want := range published.Results {
		t.Run(want.Task+"."+want.Mode, func(t *testing.T) {
			recorded := sharedRows[struct{ Prediction string }](t, "bbh", want.Task+"."+want.Mode+".jsonl")
			cases := labtest.Load(t, testkit.Shared(t, "data", "bbh", want.Task+".json"))
			agent := byPosition(cases, func(_ context.Context, i int) string { return recorded[i].Prediction })
			gate := labtest.Gate(fmt.Sprintf("passed == %d", want.Correct))
			report := labtest.Eval(t, agent, cases, scorers[want.Mode], gate, labtest.Gate("score > 0"))
			assert.InDelta(t, want.Percent, 100*report.Metrics.Float("score"), 1e-9)

			if want.Task == "date_understanding" {
				// Choice needs no marker to find the same letters.
				labtest.Eval(t, agent, cases, score.Choice(), gate, labtest.Gate("score > 0"), labtest.Name("choice"))
			}
		})
	}
}

func TestToolScorersOnTauBench(t *testing.T) {
	type run struct {
		Expected []struct {
			Name   string
			Kwargs map[string]any
		} `json:"expected_actions"`
		Made []trace.ToolCall `json:"tool_calls"`
	}
	runs := sharedRows[run](t, "taubench", "gpt-4o-airline.jsonl")
	cases := labtest.Load(t, testkit.Shared(t, "data", "taubench", "gpt-4o-airline.jsonl"),
		labtest.Fields("instruction", ""))
	agent := byPosition(cases, func(ctx context.Context, i int) string {
		for _, call := range runs[i].Made {
			trace.Tool(ctx, call)
		}
		return ""
	})
	report := labtest.Eval(t, agent, cases, score.ToolCalls("expected_actions"), labtest.Gate("score > 0"))
	require.Len(t, report.Cases, 200)

	for i, r := range runs {
		// A second count, by other means: encoding/json writes maps in order.
		var made, unmet []string
		for _, call := range r.Made {
			var args map[string]any
			require.NoError(t, json.Unmarshal([]byte(call.Arguments), &args))
			made = append(made, call.Name+trace.Args(args))
		}
		for _, call := range r.Expected {
			if at := slices.Index(made, call.Name+trace.Args(call.Kwargs)); at >= 0 {
				made = slices.Delete(made, at, at+1)
			} else {
				unmet = append(unmet, call.Name)
			}
		}
		got := report.Cases[i]
		assert.InDelta(t, 1-float64(len(unmet))/float64(max(1, len(r.Expected))), got.Score, 1e-12, "line %d", i+1)
		for _, name := range unmet[:min(5, len(unmet))] {
			assert.Regexp(t, "missing call "+name+"|"+name+" was called with different arguments", got.Reason,
				"line %d", i+1)
		}
	}
	assert.Equal(t, "0 of 1 expected calls: book_reservation was called with different arguments "+
		"(nonfree_baggages: expected 0, got 1)", report.Cases[0].Reason)

	parts := labtest.Eval(t, agent, cases, score.All(
		score.Named("names", score.ToolCalls("expected_actions", score.IgnoreArguments())),
		score.Named("ordered", score.ToolCalls("expected_actions", score.InOrder())),
		score.Named("short", score.MaxToolCalls(10)),
		score.Named("alone", score.ToolsForbidden("transfer_to_human_agents")),
	), labtest.Gate("score.names > 0"), labtest.Name("parts")).Metrics
	var short, alone float64
	for _, r := range runs {
		if len(r.Made) <= 10 {
			short++
		}
		if !slices.ContainsFunc(r.Made, func(c trace.ToolCall) bool { return c.Name == "transfer_to_human_agents" }) {
			alone++
		}
	}
	assert.InDelta(t, short/200, parts.Float("score.short"), 1e-12)
	assert.InDelta(t, alone/200, parts.Float("score.alone"), 1e-12)
	assert.Greater(t, parts.Float("score.names"), report.Metrics.Float("score"))
	assert.LessOrEqual(t, parts.Float("score.ordered"), report.Metrics.Float("score"))
}

func TestScorersAddMetrics(t *testing.T) {
	echo := func(_ context.Context, input string) (string, error) { return input, nil }
	letters := labtest.Cases{{Input: "B", Expected: "B"}, {Input: "C", Expected: "B"},
		{Input: "no idea", Expected: "B"}}
	labtest.Eval(t, echo, letters, score.Choice(), labtest.Gate("unreadable == 1"), labtest.Gate("score > 0.3"))

	labels := labtest.Cases{{Input: "spam", Expected: "spam"}, {Input: "Spam", Expected: "ham"},
		{Input: "ham", Expected: "ham"}}
	labtest.Eval(t, echo, labels, score.IgnoreCase(score.Label()), labtest.Name("labels"),
		labtest.Gate("precision[spam] == 0.5"), labtest.Gate("recall[ham] == 0.5"), labtest.Gate("macro_f1 > 0.66"))
}

func TestMisuseStopsBeforeTheAgent(t *testing.T) {
	for name, c := range map[string]struct {
		scorer score.Scorer
		want   string
	}{
		"no expected text": {score.Not(score.Contains()), "the expected text is empty"},
		"a bad pattern":    {score.Regexp("("), "missing closing )"},
		"no metadata":      {score.ToolCalls("calls"), "gives no \"calls\""},
		"another type":     {score.Func(func(_, _ int) float64 { return 1 }), "takes the output as int"},
	} {
		t.Run(name, func(t *testing.T) {
			agent := func(context.Context, string) (string, error) {
				t.Error("the agent was called")
				return "", nil
			}
			_, err := labtest.Evaluate(t.Context(), agent,
				labtest.Cases{{Input: "a", Expected: "1"}, {Input: "b"}}, c.scorer)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestARunWithNoTraceAtAllIsInconclusive(t *testing.T) {
	cases := labtest.Cases{{Input: "greet"}, {Input: "order"}}
	for name, c := range map[string]struct {
		report func(context.Context)
		want   scenario.Verdict
	}{
		"a dropped context": {func(context.Context) {
			trace.Tool(context.Background(),
				trace.ToolCall{Name: "refund"})
		}, scenario.Inconclusive},
		"another tool": {func(ctx context.Context) { trace.Tool(ctx, trace.ToolCall{Name: "find"}) },
			scenario.Pass},
		"only tokens": {func(ctx context.Context) { trace.Tokens(ctx, 5, 1) }, scenario.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			agent := func(ctx context.Context, input string) (string, error) {
				if input == "order" {
					c.report(ctx)
				}
				return "Done.", nil
			}
			for _, scorer := range []score.Scorer{score.ToolsForbidden("refund"), score.MaxToolCalls(1),
				score.Not(score.ToolsCalled("refund"))} {
				for _, opts := range [][]labtest.Option{nil, {labtest.Gate("score >= 0.5")}} {
					report, err := labtest.Evaluate(t.Context(), agent, cases, scorer, opts...)
					require.NoError(t, err)
					assert.Equal(t, c.want, report.Verdict, report.VerdictNote)
					assert.Equal(t, c.want == scenario.Inconclusive,
						strings.Contains(report.VerdictNote, "dropped its context"))
				}
			}
		})
	}
}

func TestAFunctionNeverPassesOnAMissingExpectedOutput(t *testing.T) {
	agent := func(context.Context, string) (string, error) { return "no idea", nil }
	verdict := func(f func(expected, actual string) bool) scenario.Verdict {
		report, err := labtest.Evaluate(t.Context(), agent, labtest.Cases{{Input: "q"}},
			score.Func(func(expected, actual string) float64 {
				return map[bool]float64{true: 1}[f(expected, actual)]
			}))
		require.NoError(t, err)
		return report.Verdict
	}
	assert.Equal(t, scenario.Inconclusive,
		verdict(func(expected, actual string) bool { return strings.Contains(actual, expected) }))
	assert.Equal(t, scenario.Pass, verdict(func(_, actual string) bool { return len(actual) < 10 }))
}

func TestMetadataKeysAreMatchedAsColumnsAre(t *testing.T) {
	got, err := score.ToolCalls("expected_calls").Score(t.Context(), score.Sample[any, any]{
		Metadata: map[string]any{"Expected Calls": "find"},
		Trace:    trace.Trace{ToolCalls: []trace.ToolCall{{Name: "find"}}},
	})
	require.NoError(t, err)
	assert.Equal(t, 1.0, got.Value)
}
