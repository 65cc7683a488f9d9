// Package user stores a file of each kind, or with STORE unset reads them back.
package user

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

var storing = os.Getenv("STORE") != ""

type server struct{}

func (server) RoundTrip(r *http.Request) (*http.Response, error) {
	if !storing {
		panic("a recording was not used")
	}
	const reply = `{"choices":[{"message":{"content":"{\"reason\":\"fine\",\"pass\":true}"},"finish_reason":"stop"}],` +
		`"usage":{"prompt_tokens":9,"completion_tokens":4}}`
	header := http.Header{"Content-Type": {"application/json"}}
	return &http.Response{StatusCode: 200, Header: header, Request: r, Body: io.NopCloser(strings.NewReader(reply))}, nil
}

func shout(ctx context.Context, said string) (string, error) {
	trace.Tool(ctx, trace.ToolCall{Name: "upper", Arguments: trace.Args(said), Result: "ok"})
	trace.Retrieved(ctx, trace.Document{ID: "style", Text: "Use capitals."})
	return strings.ToUpper(said), nil
}

func TestSession(t *testing.T) {
	s := labtest.NewSession("shout", shout)
	if storing {
		s.Interact(t.Context(), "hello")
		s.Interact(t.Context(), "größe 2")
		for _, err := range []error{s.Save("history.json"), s.Dataset().Save("cases.jsonl"), s.Script().Save("script.json")} {
			if err != nil {
				t.Fatal(err)
			}
		}
	} else if err := s.Restore("history.json"); err != nil {
		t.Fatal(err)
	}
	golden.Assert(t, s.Transcript())
}

func TestGolden(t *testing.T) {
	labtest.Eval(t, shout, labtest.Load(t, "cases.jsonl"), golden.Scorer(t, nil))
}

func TestJudged(t *testing.T) {
	model := llm.OpenAI("m", llm.BaseURL("http://127.0.0.1:1/v1"), llm.HTTPClient(replay.Client(t, replay.Transport(server{}))))
	labtest.Eval(t, shout, labtest.Load(t, "cases.jsonl"), score.All(score.Exact(), judge.Rubric(model, "It is loud.")),
		labtest.NoRegression(0), labtest.Repeat(2))
}

func TestConversation(t *testing.T) {
	labtest.Eval(t, labtest.Converse(shout), labtest.LoadAs[labtest.Conversation, string](t, "script.json"), labtest.CheckTurns(nil))
}
