package llm_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func ExampleOpenAI() {
	// A stand-in for a server such as Ollama, at http://localhost:11434/v1.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"message": {"content": "Oslo"}, "finish_reason": "stop"}],
			"usage": {"prompt_tokens": 20, "completion_tokens": 2}}`)
	}))
	defer server.Close()

	model := llm.OpenAI("llama3.2", llm.BaseURL(server.URL+"/v1"), llm.Temperature(0), llm.Price(1, 5))
	agent := llm.Agent(model, "Answer in one word.")

	ctx := trace.Record(context.Background()) // an eval does this for each case
	answer, err := agent(ctx, "What is the capital of Norway?")
	usage := ctx.Trace().Usage
	fmt.Println(answer, err)
	fmt.Printf("%d in, %d out, $%.5f\n", usage.TokensIn, usage.TokensOut, usage.CostUSD)
	// Output:
	// Oslo <nil>
	// 20 in, 2 out, $0.00003
}

func ExampleFunc() {
	model := llm.Func(func(ctx context.Context, r llm.Request) (string, error) {
		// Call any SDK here, and report what it spent.
		trace.Tokens(ctx, 3, 1)
		return strings.ToUpper(r.Messages[0].Text), nil
	})
	fmt.Println(llm.Agent(model, "")(context.Background(), "hello"))
	// Output: HELLO <nil>
}

func ExampleResponses() {
	server := httptest.NewServer(standin.Says("Oslo")) // in place of OpenAI
	defer server.Close()

	model := llm.Responses("gpt-5-mini", llm.BaseURL(server.URL+"/v1"), llm.MaxTokens(500))
	fmt.Println(llm.Agent(model, "Answer in one word.")(context.Background(), "What is the capital of Norway?"))
	// Output: Oslo <nil>
}

func ExampleNewTool() {
	// A stand-in for a model that looks the order up, and does so again if that fails.
	lookUp := standin.Calls("find_order", `{"id":"A7"}`)
	server := httptest.NewServer(standin.Script(lookUp, lookUp, standin.Reply{Text: "It has shipped."}))
	defer server.Close()

	type query struct {
		ID string `json:"id" jsonschema:"the number on the receipt"`
	}
	findOrder := llm.NewTool("find_order", "Gives the state of an order.",
		func(_ context.Context, q query) (string, error) { return q.ID + " has shipped", nil })
	flaky := findOrder.Failing(errors.New("the database is busy"), 1)
	agent := llm.Agent(llm.OpenAI("llama3.2", llm.BaseURL(server.URL+"/v1")), "You work at a help desk.", flaky)

	ctx := trace.Record(context.Background())
	fmt.Println(agent(ctx, "Where is order A7?"))
	for _, call := range ctx.Trace().ToolCalls {
		fmt.Println(call.Name, call.Arguments, call.Result+call.Error)
	}
	// Output:
	// It has shipped. <nil>
	// find_order {"id":"A7"} the database is busy
	// find_order {"id":"A7"} A7 has shipped
}

func ExampleAgentAs() {
	type Ticket struct {
		Urgent bool `json:"urgent"`
	}
	model := llm.Func(func(_ context.Context, r llm.Request) (string, error) {
		fmt.Println(r.Schema)
		return `{"urgent": true}`, nil
	})
	triage := llm.AgentAs[Ticket](model, "Triage the message.", llm.SchemaFromType)
	fmt.Println(triage(context.Background(), "The kettle is on fire."))
	// Output:
	// {"type":"object","properties":{"urgent":{"type":"boolean"}},"required":["urgent"],"additionalProperties":false}
	// {true} <nil>
}

func ExampleAgentOf() {
	type Question struct {
		Invoice media.File `json:"invoice"`
		Text    string     `json:"text"`
	}
	model := llm.Func(func(_ context.Context, r llm.Request) (string, error) {
		return r.Media()[0].Type() + " " + r.Messages[0].Text, nil
	})
	invoice, _ := media.New([]byte("%PDF-1.7 ..."))
	fmt.Println(llm.AgentOf[Question, string](model, "")(context.Background(), Question{invoice, "What is due?"}))
	// Output: application/pdf {"invoice":"[attached file 1]","text":"What is due?"} <nil>
}

func ExampleEmbeddings() {
	server := httptest.NewServer(http.HandlerFunc(standin.Embeddings)) // in place of Ollama
	defer server.Close()

	embedder := llm.Embeddings("nomic-embed-text", llm.BaseURL(server.URL+"/v1"))
	vectors, err := embedder.Embed(context.Background(), []string{"a kettle", "a toaster"})
	fmt.Println(len(vectors), len(vectors[0]), err)
	// Output: 2 64 <nil>
}
