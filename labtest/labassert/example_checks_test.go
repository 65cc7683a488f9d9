package labassert_test

import (
	"fmt"

	"github.com/golabtest/go-labtest/labtest/labassert"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// silentT stands in for the *testing.T of a test, and drops its failures.
type silentT struct{}

func (silentT) Errorf(string, ...any) {}

func ExamplePassed() {
	var t silentT
	result := scenario.NewBuilder().Set("refusals", 2).Gate("refusals == 0").Finalize()
	few := func(m scenario.Metrics) bool { return m.Float("refusals") < 5 }

	fmt.Println(labassert.Passed(t, result))
	fmt.Println(labassert.Verdict(t, result, scenario.Fail))
	fmt.Println(labassert.PassIf(t, result, few))
	// Output:
	// false
	// true
	// true
}

func ExampleScoresAtLeast() {
	var t silentT
	fmt.Println(labassert.ScoresAtLeast(t, score.TokenF1(), 0.5, "within 30 days", "30 days"))
	// Output: true
}

func ExampleSampleScores() {
	var t silentT
	sample := score.Sample[string, string]{Expected: "30 days", Accepted: []string{"a month"}, Actual: "a month"}
	fmt.Println(labassert.SampleScores(t, score.Exact(), 1, sample))
	// Output: true
}
