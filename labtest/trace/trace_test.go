package trace_test

import (
	"context"
	"fmt"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/trace"
)

func Example() {
	agent := func(ctx context.Context, city string) {
		trace.Tool(ctx, trace.ToolCall{Name: "forecast", Arguments: trace.Args(map[string]string{"city": city})})
		trace.Tokens(ctx, 120, 8)
	}

	agent(context.Background(), "Oslo") // in production: nothing is kept

	recorder := trace.Record(context.Background()) // as an eval does for each call
	agent(recorder, "Oslo")
	t := recorder.Trace()
	fmt.Println(t.ToolCalls[0].Name, t.ToolCalls[0].Arguments, t.Usage.TokensIn)
	// Output: forecast {"city":"Oslo"} 120
}

func TestReportsFromManyGoroutinesAddUp(t *testing.T) {
	r := trace.Record(t.Context())
	var wg sync.WaitGroup
	for range 50 {
		wg.Go(func() {
			ctx, cancel := context.WithCancel(r)
			defer cancel()
			trace.Tokens(ctx, 2, 1)
			trace.Cost(ctx, 0.5)
			trace.Retrieved(ctx, trace.Document{ID: "d"})
			own := trace.Record(ctx)
			trace.Tokens(own, 10, 0)
			assert.Equal(t, 10, own.Trace().Usage.TokensIn)
		})
	}
	wg.Wait()
	want := trace.Usage{TokensIn: 600, TokensOut: 50, CostUSD: 25, HasTokens: true, HasCost: true}
	assert.Equal(t, want, r.Trace().Usage)
	assert.Len(t, r.Trace().Documents, 50)
}

func TestNonsenseIsUnknownAndNeverLowersATotal(t *testing.T) {
	r := trace.Record(t.Context())
	trace.Cost(r, math.NaN())
	trace.Cost(r, -1)
	trace.Tokens(r, -5, 0)
	assert.Equal(t, trace.Usage{Incomplete: true}, r.Trace().Usage)
}

func ExampleSpan() {
	recorder := trace.Record(context.Background())

	ctx, end := trace.Span(recorder, "research")
	trace.Tool(ctx, trace.ToolCall{Name: "search"})
	end()

	for _, step := range recorder.Trace().Steps {
		fmt.Println(step.Kind, step.Name, step.Parent)
	}
	// Output:
	// span research -1
	// tool search 0
}

func TestDuringATurn(t *testing.T) {
	r := trace.Record(t.Context())
	ctx, end := trace.Span(r, "round the whole conversation")
	trace.Exchanged(ctx, trace.Turn{User: "hello"})
	trace.Tool(ctx, trace.ToolCall{Name: "refund"})
	trace.Exchanged(ctx, trace.Turn{User: "my money"})
	trace.Tool(ctx, trace.ToolCall{Name: "after the last turn"})
	end()

	recorded := r.Trace()
	ends := []trace.TurnEnd{{}, {ToolCalls: 1}}
	byHand := trace.Trace{ToolCalls: recorded.ToolCalls, Turns: recorded.Turns, TurnEnds: ends}
	for _, whole := range []trace.Trace{recorded, byHand} {
		assert.Empty(t, whole.During(0).ToolCalls)
		assert.Equal(t, []trace.ToolCall{{Name: "refund"}}, whole.During(1).ToolCalls)
	}
	assert.Len(t, recorded.During(1).Steps, 2)
}

// BenchmarkNoSteps is what an eval spends on the trace of an agent that reports nothing.
func BenchmarkNoSteps(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		r := trace.Record(b.Context())
		r.Trace()
		r.Trace()
	}
}

// A first token takes the outer trace off the short way that plain reports go.
func TestPlainReportsGiveTheSameStepsEitherWay(t *testing.T) {
	outer := trace.Record(t.Context())
	trace.FirstToken(outer)
	inner := trace.Record(outer)
	trace.Tool(inner, trace.ToolCall{Name: "search", Arguments: "{}", Result: "none", Error: "slow"})
	trace.Retrieved(inner, trace.Document{ID: "a"}, trace.Document{ID: "b"})
	trace.Cost(inner, 1)
	trace.Unpriced(inner)

	want, got := outer.Trace(), inner.Trace()
	want.FirstToken = got.FirstToken
	for i := range got.Steps {
		want.Steps[i].StartMS = got.Steps[i].StartMS // each counts from its own start
	}
	assert.Equal(t, want, got)
}
