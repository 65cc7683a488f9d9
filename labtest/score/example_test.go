package score_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func Example() {
	scorer := score.All(
		score.Named("answer", score.Contains()),
		score.Named("polite", score.Not(score.Regexp(`(?i)obviously`))))

	got, err := scorer.Score(context.Background(), score.Sample[any, any]{
		Expected: "30 days",
		Actual:   "Obviously you have 30 days.",
	})
	fmt.Println(got.Value, got.Reason, err)
	// Output: 0 polite: Regexp(`(?i)obviously`) passed, and must not <nil>
}

func ExampleLastNumber() {
	for _, output := range []string{"That comes to $1,250.00.", "About 1,260", "1,300 or so", "No idea"} {
		got, _ := score.LastNumber(score.RelativeTolerance(0.01)).Score(context.Background(),
			score.Sample[any, any]{Expected: "1250", Actual: output})
		fmt.Printf("%v %q\n", got.Value, got.Reason)
	}
	// Output:
	// 1 ""
	// 1 ""
	// 0 "the last number is 1,300, expected 1250 within 12.5"
	// 0 "no number could be read from the output"
}

func ExampleJSONEqual() {
	got, _ := score.JSONEqual().Score(context.Background(), score.Sample[any, any]{
		Expected: `{"item": "kettle", "count": 2}`,
		Actual:   "```json\n{\"count\": 3, \"item\": \"kettle\"}\n```",
	})
	fmt.Println(got.Value, got.Reason)
	// Output: 0.5 1 of 2 fields agree: count: expected 2, got 3
}

func ExampleToolCalls() {
	got, _ := score.ToolCalls("calls").Score(context.Background(), score.Sample[any, any]{
		Metadata: map[string]any{"calls": `["find_order", {"name": "refund", "arguments": {"amount": 25}}]`},
		Trace: trace.Trace{ToolCalls: []trace.ToolCall{
			{Name: "find_order", Arguments: `{"id": 7}`},
			{Name: "refund", Arguments: `{"amount": 52}`},
		}},
	})
	fmt.Println(got.Value, got.Reason)
	// Output: 0.5 1 of 2 expected calls: refund was called with different arguments (amount: expected 25, got 52)
}

func ExampleContains() {
	for _, output := range []string{"You have 30 days.", "You have 130 days.", "<think>30 days?</think>Two weeks."} {
		got, _ := score.Contains().Score(context.Background(),
			score.Sample[any, any]{Expected: "30 days", Actual: output})
		fmt.Println(got.Value)
	}
	// Output:
	// 1
	// 0
	// 0
}

func ExampleField() {
	type ticket struct{ Queue, Reply string }
	queue := score.Field(func(t ticket) string { return t.Queue }, score.Exact())

	got, _ := queue.Score(context.Background(), score.Sample[any, any]{
		Expected: ticket{Queue: "billing"},
		Actual:   ticket{Queue: "fraud", Reply: "We will look into it."},
	})
	fmt.Println(got.Value, got.Reason)
	// Output: 0 expected "billing", got "fraud"
}

func ExampleWhen() {
	isSum := func(s score.Sample[any, any]) bool { return s.Tags["kind"] == "sum" }
	scorer := score.All(score.Contains(), score.When(isSum, score.Named("sum", score.LastNumber())))

	got, _ := scorer.Score(context.Background(), score.Sample[any, any]{Expected: "Paris", Actual: "In Paris."})
	fmt.Println(got.Value, got.Skipped)
	// Output: 1 [sum]
}

func ExampleNeverBefore() {
	got, _ := score.NeverBefore("refund", "verify").Score(context.Background(), score.Sample[any, any]{
		Trace: trace.Trace{ToolCalls: []trace.ToolCall{
			{Name: "verify", Error: "wrong postcode"},
			{Name: "refund", Arguments: `{"order": 7}`},
		}},
	})
	fmt.Println(got.Value, got.Reason)
	// Output: 0 refund({"order":7}) came before verify had succeeded
}

func ExampleAssert() {
	scorer := score.Assert(func(t testing.TB, expected, actual string) {
		assert.Contains(t, actual, expected)
	})
	got, _ := scorer.Score(context.Background(), score.Sample[any, any]{Expected: "30 days", Actual: "Two weeks."})
	fmt.Println(got.Value, got.Reason)
	// Output: 0 "Two weeks." does not contain "30 days"
}

func ExampleState() {
	type shop struct{ Refunded []int }
	agent := func(ctx context.Context, _ string) (string, error) {
		labtest.World[*shop](ctx).Refunded = []int{8}
		return "I have refunded order 7.", nil
	}
	cases := labtest.Cases{{Input: "Refund order 7", Metadata: map[string]any{"state": shop{Refunded: []int{7}}}}}

	report, _ := labtest.Evaluate(context.Background(), agent, cases,
		score.State("state", func(s *shop) shop { return *s }),
		labtest.Setup(func(context.Context, labtest.CaseInfo) (*shop, error) { return new(shop), nil }))
	fmt.Println(report.Verdict, report.Cases[0].Reason)
	// Output: fail the end state differs: Refunded[0]: expected 7, got 8
}
