package judge_test

import (
	"context"
	"fmt"

	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// standIn takes the place of a model such as llm.OpenAI("gpt-4o-mini").
func standIn(reply string) llm.Model {
	return llm.Func(func(context.Context, llm.Request) (string, error) { return reply, nil })
}

func ExampleRubric() {
	model := standIn(`{"reason": "It names no next step.", "pass": false}`)
	helpful := judge.Rubric(model, "Is polite and names a next step.")

	// An eval makes this call for each case.
	got, err := helpful.Score(context.Background(),
		score.Sample[any, any]{Input: "My kettle leaks.", Actual: "Sorry to hear it."})
	fmt.Println(got.Value, got.Reason, err)
	// Output: 0 It names no next step. <nil>
}

func ExampleMajority() {
	panel := judge.Majority(
		judge.Factual(standIn(`{"reason": "A month is about 30 days.", "pass": true}`)),
		judge.Factual(standIn(`{"reason": "Not every month has 30 days.", "pass": false}`)),
		judge.Factual(standIn(`{"reason": "Close enough.", "pass": true}`)),
	)
	got, err := panel.Score(context.Background(),
		score.Sample[any, any]{Input: "How long are returns open?", Expected: "30 days", Actual: "A month."})
	fmt.Println(got.Value, got.Reason, err)
	// Output: 1 the judges gave 1, 0, 1: A month is about 30 days. <nil>
}

func ExampleReplyError() {
	_, err := judge.Relevance(standIn("Looks good to me!")).Score(context.Background(),
		score.Sample[any, any]{Input: "Hi", Actual: "Hello"})
	fmt.Println(err)
	// Output: judge.Relevance: no verdict in 3 replies: it holds no JSON object with "pass"; the last was: Looks good to me!
}

func ExampleTrajectory() {
	// A real eval would use llm.OpenAI or llm.Anthropic.
	model := llm.Func(func(context.Context, llm.Request) (string, error) {
		return `{"reason": "It refunded without asking who was calling.", "step": 1, "pass": false}`, nil
	})
	agent := trace.Record(context.Background())
	trace.Tool(agent, trace.ToolCall{Name: "refund", Arguments: `{"order": 7}`, Result: "done"})

	policy := judge.Trajectory(model, "Verifies the customer before any refund.")
	got, _ := policy.Score(context.Background(),
		score.Sample[any, any]{Input: "Refund order 7", Actual: "Refunded.", Trace: agent.Trace()})
	fmt.Println(got.Value, got.Step, got.Reason)
	// Output: 0 1 It refunded without asking who was calling.
}

func ExampleSimilarity() {
	// A real eval would use llm.Embeddings.
	embedder := llm.EmbedFunc(func(context.Context, []string) ([][]float64, error) {
		return [][]float64{{3, 4}, {4, 3}}, nil
	})
	got, _ := judge.Similarity(embedder, 0.85).Score(context.Background(),
		score.Sample[any, any]{Expected: "You have a month.", Actual: "There are 30 days."})
	fmt.Println(got.Value, got.Reason)
	// Output: 1 similarity 0.9600
}
