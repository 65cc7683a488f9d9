package labtest_test

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// gsm8kScores returns an agent that gives the publishers' label of each recorded answer.
func gsm8kScores(t *testing.T, variant string) labtest.Agent[int, float64] {
	rows := labtest.LoadAs[string, bool](t, testkit.Shared(t, "data", "gsm8k", "answers_"+variant+".jsonl"),
		labtest.Fields("question", "is_correct"))
	return scoring(func(_ context.Context, i int) float64 { return oneIf(rows[i].Expected) })
}

func TestGSM8KComparison(t *testing.T) {
	small, large := gsm8kScores(t, "6b_finetuning"), gsm8kScores(t, "175b_verification")
	var want struct {
		T struct{ Difference, Low, High float64 } `json:"paired_t"`
		P float64                                 `json:"mcnemar_exact_p"`
	}
	data, err := os.ReadFile(testkit.Shared(t, "data", "stats", "gsm8k_paired.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &want))

	m := compareAll(t, agents{"6b": small, "175b": large}, 1319, labtest.Reference("6b")).Reports["175b"].Metrics
	assert.Subset(t, m, scenario.Metrics{"wins": 499, "losses": 43})
	assert.InDelta(t, want.T.Difference, m["diff"], 1e-9)
	// On this many cases the interval holds Student's, and is hardly wider.
	assert.InDelta(t, want.T.Low-0.001, m["diff_low"], 0.001)
	assert.InDelta(t, want.T.High+0.001, m["diff_high"], 0.001)
	assert.InEpsilon(t, want.P, m["p"], 1e-9)

	_, judge := regression(t)
	judge(true, small, numbered(1319), 0.02)
	report := judge(false, large, numbered(1319), 0.02)
	assert.Equal(t, scenario.Pass, report.Verdict)
	assert.Contains(t, report.VerdictNote, "+0.3457 [+0.3149, +0.3751]")
	assert.Contains(t, report.String(), "broken (43)")
	judge(true, large, numbered(1319), 0.02)
	assert.Equal(t, scenario.Fail, judge(false, small, numbered(1319), 0.02).Verdict)
}

func TestGSM8KStopsEarly(t *testing.T) {
	large, cases := gsm8kScores(t, "175b_verification"), numbered(1319)
	var made []int64
	for seed := range uint64(200) {
		var calls atomic.Int64
		evaluate(t, func(ctx context.Context, i int) (float64, error) { calls.Add(1); return large(ctx, i) },
			cases, byOutput, labtest.Gate("score >= 0.45"), labtest.StopEarly(), labtest.Seed(seed))
		made = append(made, calls.Load())
	}
	slices.Sort(made)
	t.Logf("median of %d calls", made[100])
	assert.LessOrEqual(t, 6*made[100], int64(1319))
}

func TestTauBenchPassK(t *testing.T) {
	type attempt struct {
		Task  int `json:"task_id"`
		Trial int `json:"trial"`
	}
	file, err := os.Open(testkit.Shared(t, "data", "taubench", "gpt-4o-airline.jsonl"))
	require.NoError(t, err)
	defer file.Close()
	rewards := map[attempt]float64{}
	for rows := json.NewDecoder(file); rows.More(); {
		var row struct {
			attempt
			Reward float64
		}
		require.NoError(t, rows.Decode(&row))
		rewards[row.attempt] = row.Reward
	}
	m := evaluate(t,
		scoring(func(ctx context.Context, i int) float64 { return rewards[attempt{i, labtest.Trial(ctx)}] }),
		numbered(50), byOutput, labtest.Repeat(4)).Metrics
	assert.Equal(t, 50, m["cases"])
	for name, want := range map[string]float64{"pass^1": 0.420, "pass^2": 0.273,
		"pass^3": 0.220, "pass^4": 0.200, "pass@2": 0.567, "pass@3": 0.660, "pass@4": 0.720} {
		assert.InDelta(t, want, m[name], 0.0005, name)
	}
}

// classify returns the report of an agent that gives actual[i], or errs on "!".
func classify(t *testing.T, expected, actual []string, opts ...labtest.Option) *labtest.Report {
	var cases labtest.Dataset[int, string]
	for i, label := range expected {
		cases.Add(labtest.Case[int, string]{Input: i, Expected: label})
	}
	return evaluate(t, func(_ context.Context, i int) (string, error) {
		if actual[i] == "!" {
			return "", errDown
		}
		return actual[i], nil
	}, cases, score.Label(), opts...)
}

func TestClassificationMatchesTheReference(t *testing.T) {
	for _, c := range testkit.Vectors[struct {
		Expected, Actual, Labels []string
		Precision, Recall, F1    []float64
		Accuracy                 float64
		MacroPrecision           float64 `json:"macro_precision"`
		MacroRecall              float64 `json:"macro_recall"`
		MacroF1                  float64 `json:"macro_f1"`
	}](t, "classification.json") {
		want := map[string]float64{"accuracy": c.Accuracy, "macro_precision": c.MacroPrecision,
			"macro_recall": c.MacroRecall, "macro_f1": c.MacroF1}
		for i, label := range c.Labels {
			want["precision["+label+"]"], want["recall["+label+"]"], want["f1["+label+"]"] = c.Precision[i], c.Recall[i], c.F1[i]
		}
		m := classify(t, c.Expected, c.Actual).Metrics
		for name, x := range want {
			assert.InDelta(t, x, m.Float(name), 1e-9, name)
		}
	}
	for _, c := range testkit.Vectors[struct {
		A, B  []string
		Kappa *float64
	}](t, "cohen_kappa.json") {
		if m := classify(t, c.A, c.B).Metrics; c.Kappa == nil {
			assert.NotContains(t, m, "kappa")
		} else {
			assert.InDelta(t, *c.Kappa, m["kappa"], 1e-9)
		}
	}
}

func TestErrorsNeverFlatterAClassifier(t *testing.T) {
	expected, actual := []string{"spam", "spam", "ham", "ham"}, []string{"spam", "spam", "ham", "!"}
	for rule, want := range map[string]scenario.Verdict{
		"precision[spam] >= 0.9": scenario.Inconclusive, "precision[spam] >= 0.6": scenario.Pass,
		"recall[spam] == 1": scenario.Inconclusive, // it does not count the error, which is in a ham
		"macro_f1 >= 0.8":   scenario.Inconclusive, "kappa >= 0.55": scenario.Inconclusive,
	} {
		assert.Equal(t, want, classify(t, expected, actual, labtest.Gate(rule)).Verdict, rule)
	}
}
