package llm_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/golabtest/go-labtest/labtest/llm"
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
