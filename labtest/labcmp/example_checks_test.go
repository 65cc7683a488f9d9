package labcmp_test

import (
	"context"
	"fmt"

	"gotest.tools/v3/assert"

	"github.com/golabtest/go-labtest/labtest/labcmp"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// silentT stands in for the *testing.T of a test, and drops its failures.
type silentT struct{}

func (silentT) Log(...any) {}
func (silentT) Fail()      {}
func (silentT) FailNow()   {}

func ExamplePassed() {
	var t silentT
	result := scenario.NewBuilder().Set("refusals", 2).Gate("refusals == 0").Finalize()
	few := func(m scenario.Metrics) bool { return m.Float("refusals") < 5 }

	fmt.Println(assert.Check(t, labcmp.Passed(result)))
	fmt.Println(assert.Check(t, labcmp.Verdict(result, scenario.Fail)))
	fmt.Println(assert.Check(t, labcmp.PassIf(result, few)))
	// Output:
	// false
	// true
	// true
}

func ExampleScoresAtLeast() {
	var t silentT
	fmt.Println(assert.Check(t, labcmp.ScoresAtLeast(score.TokenF1(), 0.5, "within 30 days", "30 days")))
	// Output: true
}

func ExampleSampleScores() {
	var t silentT
	sample := score.Sample[string, string]{Expected: "30 days", Accepted: []string{"a month"}, Actual: "a month"}
	fmt.Println(assert.Check(t, labcmp.SampleScores(context.Background(), score.Exact(), 1, sample)))
	// Output: true
}
