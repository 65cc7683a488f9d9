package trace_test

import (
	"context"
	"fmt"
	"time"

	"github.com/golabtest/go-labtest/labtest/trace"
)

func ExampleRetrieved() {
	ctx := trace.Record(context.Background()) // an eval does this for each case
	trace.Retrieved(ctx, trace.Document{ID: "returns", Text: "Within 30 days."})

	// The steps are the whole of a trace: the lists are read from them.
	again := trace.FromSteps(ctx.Trace().Steps)
	fmt.Println(again.Documents)
	// Output: [{returns Within 30 days.}]
}

// An agent whose model calls cannot be captured reports what they spent.
func ExampleCost() {
	ctx := trace.Record(context.Background())
	trace.FirstToken(ctx)
	trace.Tokens(ctx, 420, 12)
	trace.Cost(ctx, 0.0003)
	trace.Replayed(ctx, 2*time.Second) // the reply came from a cache, and first took this long

	got := ctx.Trace()
	fmt.Println(got.Usage.TokensIn, got.Usage.CostUSD, got.Replayed)
	// Output: 420 0.0003 2s
}

func ExampleUnmetered() {
	for _, unknown := range []func(context.Context){trace.Unmetered, trace.Unpriced} {
		ctx := trace.Record(context.Background())
		trace.Cost(ctx, 0.0003)
		unknown(ctx) // a second model call, with no usage or with no price
		fmt.Println("the total is only a lower bound:", ctx.Trace().Usage.Incomplete)
	}
	// Output:
	// the total is only a lower bound: true
	// the total is only a lower bound: true
}

// A server can give an agent its history as a session or a multi-turn eval does.
func ExampleWithHistory() {
	earlier := []trace.Turn{{User: "My kettle leaks.", Agent: "What is the order number?"}}
	ctx := trace.WithHistory(context.Background(), "chat-7", earlier)
	fmt.Println(trace.ConversationID(ctx), trace.History(ctx)[0].Agent)
	// Output: chat-7 What is the order number?
}

func ExampleExchanged() {
	ctx := trace.Record(context.Background())
	trace.Exchanged(ctx, trace.Turn{User: "My kettle leaks.", Agent: "What is the order number?"})
	trace.Tool(ctx, trace.ToolCall{Name: "refund"})
	trace.Exchanged(ctx, trace.Turn{User: "A-17", Agent: "It is refunded."})

	got := ctx.Trace()
	fmt.Println(len(got.During(0).ToolCalls), len(got.During(1).ToolCalls))
	// Output: 0 1
}
