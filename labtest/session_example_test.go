package labtest_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// returnsDesk asks for an order number, and then refunds that order.
func returnsDesk(ctx context.Context, said string) (string, error) {
	if len(trace.History(ctx)) == 0 {
		return "What is the order number?", nil
	}
	trace.Tool(ctx, trace.ToolCall{Name: "refund", Arguments: trace.Args(said)})
	return "Order " + said + " is refunded.", nil
}

func ExampleSession() {
	writer := func(context.Context, string) (string, error) {
		return "Red bar in the night / one small change and then a breath / green at break of day", nil
	}
	session := labtest.NewSession("writing-test", writer)
	fmt.Println(session.Name())

	if _, err := session.Interact(context.Background(), "Write a haiku about testing."); err != nil {
		log.Fatal(err)
	}
	for _, entry := range session.History() {
		fmt.Println(entry.Timestamp.IsZero(), entry.Prompt, "->", entry.Response)
	}

	session.ClearHistory()
	fmt.Println(len(session.History()))
	// Output:
	// writing-test
	// false Write a haiku about testing. -> Red bar in the night / one small change and then a breath / green at break of day
	// 0
}

func ExampleSession_Chat() {
	typed := strings.NewReader("My kettle leaks.\nA-17\n/quit\n") // in a program, os.Stdin
	if err := labtest.NewSession("returns", returnsDesk).Chat(context.Background(), typed, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Chatting with returns. Type /help for the commands, Ctrl-D to leave.
	// user:  My kettle leaks.
	// agent: What is the order number?
	// user:  A-17
	// agent: Order A-17 is refunded.
	// user:  /quit
}

func ExampleConverse() {
	cases := labtest.Conversations{{Input: labtest.Conversation{Turns: []labtest.Turn{
		{User: "My kettle leaks.", Expected: "order number"},
		{User: "A-17", Expected: "A-17 is refunded", Tools: []string{"refund"}},
	}}}}
	report, err := labtest.Evaluate(context.Background(), labtest.Converse(returnsDesk), cases, labtest.CheckTurns(score.Contains()))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Agent, report.Verdict)
	// Output: returnsDesk pass
}

func ExampleSimulate() {
	customer := func(_ context.Context, heard string) (string, error) {
		switch {
		case strings.Contains(heard, "refunded"):
			return labtest.GoalMet, nil
		case strings.Contains(heard, "order number"):
			return "A-17", nil
		}
		return "Hello. " + heard, nil // what it hears first is its goal
	}
	cases := labtest.Conversations{{Input: labtest.Conversation{Goal: "I want my money back.", MaxTurns: 4}}}
	report, err := labtest.Evaluate(context.Background(), labtest.Simulate(returnsDesk, customer), cases, labtest.CheckTurns(nil))
	if err != nil {
		log.Fatal(err)
	}
	for _, turn := range report.Cases[0].Trace.Turns {
		fmt.Println(turn.User, "->", turn.Agent)
	}
	fmt.Println(report.Verdict)
	// Output:
	// Hello. I want my money back. -> What is the order number?
	// A-17 -> Order A-17 is refunded.
	// pass
}
