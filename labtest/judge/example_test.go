package judge_test

import (
	"context"
	"fmt"

	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

// standIn takes the place of a model such as llm.OpenAI("gpt-4o-mini").
func standIn(reply string) llm.Model {
	return llm.Func(func(context.Context, llm.Request) (string, error) { return reply, nil })
}

func ExampleRubric() {
	model := standIn(`{"reason": "It names no next step.", "pass": false}`)
	helpful := judge.Rubric(model, "Is polite and names a next step.")

	// An eval makes this call for each case.
	got, err := helpful.Score(context.Background(), score.Sample[any, any]{Input: "My kettle leaks.", Actual: "Sorry to hear it."})
	fmt.Println(got.Value, got.Reason, err)
	// Output: 0 It names no next step. <nil>
}

func ExampleMajority() {
	panel := judge.Majority(
		judge.Factual(standIn(`{"reason": "A month is about 30 days.", "pass": true}`)),
		judge.Factual(standIn(`{"reason": "Not every month has 30 days.", "pass": false}`)),
		judge.Factual(standIn(`{"reason": "Close enough.", "pass": true}`)),
	)
	got, err := panel.Score(context.Background(), score.Sample[any, any]{Input: "How long are returns open?", Expected: "30 days", Actual: "A month."})
	fmt.Println(got.Value, got.Reason, err)
	// Output: 1 the judges gave 1, 0, 1: A month is about 30 days. <nil>
}

func ExampleReplyError() {
	_, err := judge.Relevance(standIn("Looks good to me!")).Score(context.Background(), score.Sample[any, any]{Input: "Hi", Actual: "Hello"})
	fmt.Println(err)
	// Output: judge.Relevance: no verdict in 3 replies: it holds no JSON object with "pass"; the last was: Looks good to me!
}
