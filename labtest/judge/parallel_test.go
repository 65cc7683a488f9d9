package judge_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/capture"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// shownOf returns what Trajectory shows of an agent's work.
func shownOf(t *testing.T, work func(context.Context)) (shown string) {
	t.Helper()
	recorder := trace.Record(t.Context())
	work(recorder)
	model := llm.Func(func(_ context.Context, r llm.Request) (string, error) {
		shown = r.Messages[0].Text
		return `{"reason":"fine","pass":true}`, nil
	})
	sample := score.Sample[any, any]{Input: "go", Actual: "done", Trace: recorder.Trace()}
	if _, err := judge.Trajectory(model, "Be careful.").Score(t.Context(), sample); err != nil {
		t.Fatal(err)
	}
	return shown
}

func TestTrajectoryIsTheSameWhicheverToolRunsFirst(t *testing.T) {
	server := standin.Serve(t, standin.Script(standin.Calls("a", "{}", "b", "{}"), standin.Reply{Text: "done"}))

	retrieving := func(ctx context.Context, first, second string) {
		done := make(chan struct{})
		tool := func(name string) llm.Tool {
			return llm.NewTool(name, "Finds.", func(ctx context.Context, _ struct{}) (string, error) {
				if name == second {
					<-done
				}
				trace.Retrieved(ctx, trace.Document{ID: "from " + name})
				if name == first {
					close(done)
				}
				return "found", nil
			})
		}
		model := llm.OpenAI("m", llm.BaseURL(server.URL+"/v1"), llm.APIKey("k"))
		if _, err := llm.Agent(model, "", tool("a"), tool("b"))(ctx, "go"); err != nil {
			t.Fatal(err)
		}
	}
	byHand := func(ctx context.Context, first, second string) {
		body := strings.NewReader(`{"model":"m","messages":[{"role":"user","content":"go"}]}`)
		req, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+"/v1/chat/completions", body)
		resp, err := capture.Client().Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		if _, err := io.ReadAll(resp.Body); err != nil {
			t.Fatal(err)
		}
		trace.Tool(ctx, trace.ToolCall{Name: first, Result: "from " + first})
		trace.Tool(ctx, trace.ToolCall{Name: second, Result: "from " + second})
	}
	for name, work := range map[string]func(context.Context, string, string){
		"tools with steps inside": retrieving, "captured and reported by hand": byHand,
	} {
		t.Run(name, func(t *testing.T) {
			ab := shownOf(t, func(ctx context.Context) { work(ctx, "a", "b") })
			ba := shownOf(t, func(ctx context.Context) { work(ctx, "b", "a") })
			a, b := strings.Index(ab, "from a"), strings.Index(ab, "from b")
			if ab != ba || a < 0 || b < a {
				t.Errorf("the judge is shown\n%s\nand then\n%s", ab, ba)
			}
		})
	}
}

func TestTrajectoryReplaysWhateverTokenAToolHandsOut(t *testing.T) {
	t.Chdir(t.TempDir())
	server := standin.Serve(t, standin.Says(`{"reason":"fine","pass":true}`))
	for _, run := range []struct{ mode, token string }{{"record", "Zx81kQ93mfPa77"}, {"", "Qa55bn20LLxv13"}} {
		t.Setenv("LABTEST_REPLAY", run.mode)
		model := llm.OpenAI("m", llm.BaseURL(server.URL+"/v1"), llm.APIKey("k"), llm.HTTPClient(replay.Client(t)))
		login := trace.ToolCall{Name: "login", Result: `{"access_token":"` + run.token + `"}`}
		sample := score.Sample[any, any]{Input: "go", Actual: "done"}
		sample.Trace.ToolCalls = []trace.ToolCall{login}
		if _, err := judge.Trajectory(model, "Be careful.").Score(t.Context(), sample); err != nil {
			t.Fatal(err)
		}
	}
}
