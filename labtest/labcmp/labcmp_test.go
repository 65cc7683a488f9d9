package labcmp_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/labcmp"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// printer stands in for a test, and keeps what would be printed.
type printer struct {
	log    string
	failed bool
}

func (p *printer) Log(args ...any) { p.log += fmt.Sprint(args...) }
func (p *printer) Fail()           { p.failed = true }
func (p *printer) FailNow()        { p.failed = true }

func TestComparisons(t *testing.T) {
	agent := func(_ context.Context, input string) (string, error) {
		if input == "" {
			return "", errors.New("overloaded")
		}
		return input, nil
	}
	report, err := labtest.Evaluate(t.Context(), agent,
		labtest.Cases{{Input: "a", Expected: "a"}, {Expected: "b"}}, nil)
	assert.NilError(t, err)
	above := func(bar float64) func(scenario.Metrics) bool {
		return func(m scenario.Metrics) bool { return m.Float("score") > bar }
	}

	assert.Check(t, labcmp.Passed(scenario.RunResult{Verdict: scenario.Pass}))
	assert.Check(t, labcmp.Verdict(report, scenario.Inconclusive))
	assert.Check(t, labcmp.Gate(report, "score >= 0.5"))
	assert.Check(t, labcmp.PassIf(report, above(0.4)))
	assert.Check(t, labcmp.Scores(score.Choice(), "B", "Answer: (b)"))
	assert.Check(t, labcmp.ScoresAtLeast(score.Levenshtein(), 0.75, "tea!", "tea?"))

	for name, c := range map[string]struct {
		comparison cmp.Comparison
		message    string
	}{
		"Passed": {labcmp.Passed(report), "the verdict is inconclusive, want pass"},
		"Gate":   {labcmp.Gate(report, "score < 0.9"), "INCONCLUSIVE"},
		"PassIf": {labcmp.PassIf(report, above(1)), "the function returned false"},
		"Scores": {labcmp.Scores(score.Choice(), "B", "C"), "chose C, expected B"},
		"ScoresAtLeast": {
			labcmp.ScoresAtLeast(score.Levenshtein(), 0.8, "tea!", "tea?"), "score 0.75, want at least 0.8",
		},
		"SampleScores": {
			labcmp.SampleScores(t.Context(), score.ToolsCalled("find"), 1, score.Sample[string, string]{}),
			"missing call find",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := new(printer)
			assert.Check(p, c.comparison)
			assert.Check(t, p.failed, c.message)
			assert.Check(t, cmp.Contains(p.log, c.message))
		})
	}
}

func Example() {
	t := new(printer) // a *testing.T in a test
	result := scenario.RunResult{Metrics: scenario.Metrics{"accuracy": 0.82}}

	assert.Check(t, labcmp.Scores(score.LastNumber(), "29", "It costs $29.00."))
	assert.Check(t, labcmp.Gate(result, "accuracy >= 0.85"))
	fmt.Println(t.log)
	// Output: assertion failed: FAIL: accuracy 0.82, want >= 0.85
}
