package llm_test

import (
	"context"
	"fmt"
	"net/http/httptest"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
)

func ExampleAnthropic() {
	server := httptest.NewServer(standin.Says("Oslo")) // a stand-in for Anthropic's
	defer server.Close()

	// Without these options, it reads ANTHROPIC_BASE_URL and ANTHROPIC_API_KEY.
	model := llm.Anthropic("claude-haiku-4-5", llm.BaseURL(server.URL), llm.APIKey("none"))
	fmt.Println(llm.Agent(model, "Answer in one word.")(context.Background(), "What is the capital of Norway?"))
	// Output: Oslo <nil>
}
