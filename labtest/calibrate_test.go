package labtest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

// calibrationTB keeps what would have failed the test.
type calibrationTB struct {
	testing.TB
	complaints string
}

func (c *calibrationTB) Error(args ...any) { c.complaints += fmt.Sprint(args...) }
func (c *calibrationTB) Fatalf(format string, args ...any) {
	c.complaints += fmt.Sprintf(format, args...)
}

// scoreAsWritten gives each output the score that it spells.
var scoreAsWritten = score.SampleFunc(func(_ context.Context, s score.Sample[int, string]) (score.Score, error) {
	value, err := strconv.ParseFloat(s.Actual, 64)
	return score.Score{Value: value, Reason: "as written"}, err
})

// labelledOutputs makes, for each {output, label}, that many cases.
func labelledOutputs(counts map[[2]string]int) (d labtest.Labelled[int, string]) {
	for pair, n := range counts {
		for range n {
			d.Add(labtest.Case[labtest.Graded[int, string], string]{Input: labtest.Graded[int, string]{Input: len(d),
				Output: pair[0]}, Expected: pair[1]})
		}
	}
	return d
}

func TestCalibrateMeasuresAgreement(t *testing.T) {
	// They agree on 35 of 50, and would on 25 by chance: kappa is 10/25.
	dataset := labelledOutputs(map[[2]string]int{{"1", "pass"}: 20,
		{"0", " Yes"}: 5, {"1", "FALSE"}: 10, {"0.75", "fail"}: 15})
	r := labtest.Calibrate(t, scoreAsWritten, dataset, labtest.Gate("kappa >= 0.39"))
	for metric, want := range map[string]float64{"accuracy": 0.7,
		"kappa": 0.4, "recall[fail]": 0.6, "precision[pass]": 2.0 / 3} {
		assert.InDelta(t, want, r.Metrics.Float(metric), 1e-12, metric)
	}
	disagreements := map[string]int{}
	for i, c := range r.Cases {
		assert.Equal(t, dataset[i].Input, c.Input)
		if !c.Passed {
			disagreements[fmt.Sprint(c.Expected, ", ", c.Actual)]++
		}
	}
	assert.Equal(t, map[string]int{"pass, fail (score 0): as written": 5, "fail, pass (score 1): as written": 10},
		disagreements)

	lenient := labtest.Calibrate(t, scoreAsWritten, dataset, labtest.PassThreshold(0.75), labtest.Advisory())
	assert.InDelta(t, 0.4, lenient.Metrics.Float("accuracy"), 1e-12)
	assert.Equal(t, scenario.Fail, lenient.Verdict, "with no gate, every label must be met")
}

func TestCalibrateFailsAJudgeThatPassesEverything(t *testing.T) {
	tb := &calibrationTB{TB: t}
	r := labtest.Calibrate(tb, scoreAsWritten, labelledOutputs(map[[2]string]int{{"1", "pass"}: 19, {"1", "fail"}: 1}),
		labtest.Gate("accuracy >= 0.9"), labtest.Gate("kappa >= 0.5"))
	assert.Equal(t, scenario.Fail, r.Verdict)
	assert.Contains(t, tb.complaints, "the judge says pass, and the label fail")
}

func TestCalibrateNeverTakesAnErrorForAVerdict(t *testing.T) {
	r := labtest.Calibrate(t, scoreAsWritten,
		labelledOutputs(map[[2]string]int{{"1", "pass"}: 2, {"0", "fail"}: 2,
			{"unreadable", "fail"}: 3, {"NaN", "fail"}: 3}),
		labtest.Gate("kappa >= 0.9"), labtest.Advisory())
	assert.Equal(t, scenario.Inconclusive, r.Verdict)
	assert.Equal(t, 6.0, r.Metrics.Float("errors"))
}

func TestCalibrateRefusesMisuse(t *testing.T) {
	model := llm.Func(func(context.Context, llm.Request) (string, error) {
		t.Error("the model was called")
		return "", errors.ErrUnsupported
	})
	for name, c := range map[string]struct {
		scorer score.Scorer
		pair   [2]string
		want   string
	}{
		"no judge":         {nil, [2]string{"a", "pass"}, "is nil"},
		"an unknown label": {judge.Relevance(model), [2]string{"a", "maybe"}, `the label is "maybe"`},
		"a blank label":    {judge.Relevance(model), [2]string{"a", ""}, `the label is ""`},
		"no output":        {judge.Relevance(model), [2]string{"", "pass"}, "no case has an output"},
		"no reference":     {judge.Factual(model), [2]string{"a", "pass"}, "no expected answer"},
	} {
		t.Run(name, func(t *testing.T) {
			tb := &calibrationTB{TB: t}
			labtest.Calibrate(tb, c.scorer, labelledOutputs(map[[2]string]int{c.pair: 1}))
			assert.Contains(t, tb.complaints, c.want)
		})
	}
}

func TestLoadLabelledShowsTheScorerAllButTheLabel(t *testing.T) {
	write := func(name, text string) string {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		return path
	}
	for name, text := range map[string]string{
		"a.csv":   "name,Input,Output,Reference,Documents,Label,note\nn,q,7,r,\"[\"\"d\"\"]\",TRUE,x\n",
		"a.jsonl": `{"name":"n","input":"q","output":"7","reference":"r","documents":["d"],"label":true,"note":"x"}`,
		"b.jsonl": `{"name":"n","prompt":"q","output":"7","reference":"r","documents":["d"],"label":1,"note":"x"}`,
		"b.csv":   "name,Question,output,reference,documents,label,note\nn,q,7,r,\"[\"\"d\"\"]\",yes,x\n",
		"a.json":  `[{"name":"n","input":{"input":"q","output":"7","reference":"r","documents":["d"]},"label":"pass","note":"x"}]`,
		"a.yaml":  "- {name: n, input: q, output: 7, reference: r, documents: [d], label: pass, note: x}",
	} {
		var seen score.Sample[string, string]
		labtest.Calibrate(t,
			score.SampleFunc(func(_ context.Context, s score.Sample[string, string]) (score.Score, error) {
				seen = s
				return score.Score{Value: 1}, nil
			}), labtest.LoadLabelled(t, write(name, text)))
		assert.Equal(t, score.Sample[string, string]{
			Name: "n", Input: "q", Actual: "7", Expected: "r", Metadata: map[string]any{"note": "x"},
			Trace: trace.Trace{Documents: []trace.Document{{Text: "d"}}},
		}, seen, name)
	}

	tb := &calibrationTB{TB: t}
	labtest.LoadLabelled(tb, write("b.csv", "input,output,expected,label\nq,a,r,pass\n"))
	assert.Contains(t, tb.complaints, `rename the column "expected"`)
	labtest.LoadLabelled(tb, write("c.csv", "query,output,label\nq,a,pass\n"))
	assert.Contains(t, tb.complaints, "no row has an input")
	labtest.LoadLabelled(tb, write("d.csv", "prompt,question,output,label\np,q,a,pass\n"))
	assert.Contains(t, tb.complaints, "d.csv:2: more than one")
}
