// Package user has evals whose agent reads a prompt file and asks a model.
package user

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// server answers "right" in the place of the model named good, and "wrong" for any other.
type server struct{}

func (server) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	answer := map[bool]string{true: "right", false: "wrong"}[strings.Contains(string(body), `"good"`)]
	return &http.Response{StatusCode: 200, Header: http.Header{"Content-Type": {"application/json"}}, Request: r,
		Body: io.NopCloser(strings.NewReader(`{"choices":[{"message":{"content":"` + answer + `"},"finish_reason":"stop"}]}`))}, nil
}

func questions(n int) (cases labtest.Cases) {
	for i := range n {
		cases.Add(labtest.Case[string, string]{Name: fmt.Sprint("c", i),
			Input: fmt.Sprint("question ", i), Expected: "right"})
	}
	return cases
}

func model(name string, client *http.Client) labtest.Agent[string, string] {
	return llm.Agent(llm.OpenAI(name, llm.BaseURL("http://127.0.0.1:1/v1"), llm.HTTPClient(client)), "")
}

func TestReplayed(t *testing.T) {
	client := replay.Client(t, replay.Transport(server{}))
	labtest.Eval(t, model("good", client), questions(10+len(os.Getenv("MORE"))), nil,
		labtest.NoRegression(0.05), labtest.Gate("score >= 0.5"))
}

func TestModel(t *testing.T) {
	labtest.Eval(t, model(os.Getenv("WHICH"), &http.Client{Transport: server{}}), questions(3), nil)
}

func TestPrompt(t *testing.T) {
	prompt, _ := os.ReadFile("prompts/bot.txt")
	labtest.Eval(t, func(context.Context, string) (string, error) { return string(prompt), nil }, questions(3), nil)
}

func TestTalk(t *testing.T) {
	agent := labtest.Converse(func(ctx context.Context, said string) (string, error) {
		trace.Tool(ctx, trace.ToolCall{Name: said})
		return "ok", nil
	})
	script := labtest.Conversations{{Input: labtest.Conversation{Turns: []labtest.Turn{{User: "find"},
		{User: "refund"}}}}}
	report := labtest.Eval(t, agent, script, labtest.EveryTurn(score.Regexp("ok")))
	t.Log("second turn:", report.Cases[0].Trace.During(1).ToolCalls)
}

func TestLogs(t *testing.T) { labtest.EvalOutputs(t, labtest.LoadOutputs(t, "logs.csv"), nil) }
