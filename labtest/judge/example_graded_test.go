package judge_test

import (
	"context"
	"fmt"

	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// inTurn takes the place of a model that is asked several times.
func inTurn(replies ...string) llm.Model {
	return llm.Func(func(context.Context, llm.Request) (reply string, _ error) {
		reply, replies = replies[0], replies[1:]
		return reply, nil
	})
}

func ExampleScale() {
	warmth := judge.Scale(standIn(`{"reason": "Polite, but curt.", "grade": 4}`), "How warm is the reply?")
	got, err := warmth.Score(context.Background(), score.Sample[any, any]{Input: "It leaks.", Actual: "Sorry."})
	fmt.Println(got.Value, err)
	// Output: 0.75 <nil>
}

func ExamplePairwise() {
	// The model is asked in both orders, so always picking the first is a tie.
	clearer := judge.Pairwise(standIn(`{"reason": "It came first.", "winner": "A"}`), "Which is clearer?")
	got, err := clearer.Score(context.Background(),
		score.Sample[any, any]{Input: "How long?", Expected: "Thirty days.", Actual: "A month or so."})
	fmt.Println(got.Value, err)
	// Output: 0.5 <nil>
}

func ExampleFaithfulness() {
	model := inTurn(
		`{"claims": ["Returns take 30 days.", "Returns are free."]}`,
		`{"verdicts": [{"claim": 1, "reason": "Stated.", "supported": true},
			{"claim": 2, "reason": "No price is given.", "supported": false}]}`)
	ctx := trace.Record(context.Background())
	trace.Retrieved(ctx, trace.Document{ID: "returns", Text: "Return any item within 30 days."})

	got, err := judge.Faithfulness(model).Score(context.Background(),
		score.Sample[any, any]{Input: "Can I return it?", Actual: "Within 30 days, for free.", Trace: ctx.Trace()})
	fmt.Println(got.Value, err)
	// Output: 0.5 <nil>
}
