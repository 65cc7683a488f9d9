package replay_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
)

// exampleT stands in for the *testing.T of a test called TestCapital.
type exampleT struct{ testing.TB }

func (exampleT) Name() string   { return "TestCapital" }
func (exampleT) Helper()        {}
func (exampleT) Cleanup(func()) {}

func ExampleClient() {
	var t testing.TB = exampleT{}
	model := llm.OpenAI("stand-in", llm.BaseURL("http://127.0.0.1:11434/v1"), llm.HTTPClient(replay.Client(t)))
	agent := llm.Agent(model, "Answer in one word.")

	// This request is in testdata/replay, so no server is needed.
	fmt.Println(agent(context.Background(), "What is the capital of Norway?"))

	_, err := agent(context.Background(), "What is the capital of Sweden?")
	fmt.Println(errors.Is(err, replay.ErrMiss))
	// Output:
	// Oslo <nil>
	// true
}
