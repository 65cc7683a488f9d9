package score_test

import (
	"context"
	"fmt"

	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// printReasons grades one sample with each scorer.
func printReasons(sample score.Sample[any, any], scorers ...score.Scorer) {
	for _, s := range scorers {
		got, err := s.Score(context.Background(), sample)
		if err != nil {
			fmt.Println(err)
		}
		fmt.Printf("%.2f %q\n", got.Value, got.Reason)
	}
}

func Example_toolChecks() {
	ctx := trace.Record(context.Background()) // an eval does this, and captures the tool calls
	trace.Tool(ctx, trace.ToolCall{Name: "search", Arguments: "{}", Error: "timed out"})
	trace.Tool(ctx, trace.ToolCall{Name: "search", Arguments: "{}", Result: "order 7"})
	trace.Tool(ctx, trace.ToolCall{Name: "refund", Arguments: "{}", Result: "done"})

	printReasons(score.Sample[any, any]{Trace: ctx.Trace()},
		score.ToolsCalled("refund", "notify"),
		score.ToolsInOrder("search", "refund"),
		score.ToolsForbidden("delete_*"),
		score.NoToolErrors(),
		score.MaxToolCalls(2),
		score.MaxIdenticalCalls(2))
	// Output:
	// 0.50 "1 of 2 expected calls: missing call notify; the agent called search, search, refund"
	// 1.00 ""
	// 1.00 ""
	// 0.00 "search({}) ended in an error: timed out"
	// 0.00 "the agent made 3 tool calls, and the limit is 2: search, search, refund"
	// 1.00 ""
}

func Example_retrieval() {
	ctx := trace.Record(context.Background())
	trace.Retrieved(ctx, trace.Document{ID: "delivery"}, trace.Document{ID: "returns"})

	relevant := map[string]any{"articles": []string{"returns", "refunds"}} // a column of the dataset
	printReasons(score.Sample[any, any]{Metadata: relevant, Trace: ctx.Trace()},
		score.PrecisionAt(2, "articles"),
		score.RecallAt(2, "articles"),
		score.NDCGAt(2, "articles"),
		score.MRR("articles"))
	// Output:
	// 0.50 "found 1 of 2 relevant documents in the top 2, the first at rank 2; missing: refunds"
	// 0.50 "found 1 of 2 relevant documents in the top 2, the first at rank 2; missing: refunds"
	// 0.39 "found 1 of 2 relevant documents in the top 2, the first at rank 2; missing: refunds"
	// 0.50 "found 1 of 2 relevant documents in the top 2, the first at rank 2; missing: refunds"
}
