package llm_test

import (
	"context"
	"errors"
	"testing"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func TestToolCallsAreScoredAsTheyWereAskedFor(t *testing.T) {
	tool := func(name string, err error) llm.Tool {
		return llm.NewTool(name, "Does it.", func(ctx context.Context, _ struct{}) (string, error) {
			trace.Tool(ctx, trace.ToolCall{Name: name, Result: "started"})
			return "ok", err
		})
	}
	verify, refund := standin.Calls("verify", "{}"), standin.Calls("refund", "{}")
	both := standin.Calls("verify", "{}", "refund", "{}")
	inOrder := score.NeverBefore("refund", "verify")
	for name, row := range map[string]struct {
		replies []standin.Reply
		scorer  score.Scorer
		want    float64
	}{
		"one after the other":           {[]standin.Reply{verify, refund}, inOrder, 1},
		"in one reply":                  {[]standin.Reply{both}, inOrder, 0},
		"in one reply, verified before": {[]standin.Reply{verify, both}, inOrder, 1},
		"an error after a hand report":  {[]standin.Reply{standin.Calls("crash", "{}")}, score.NoToolErrors(), 0},
	} {
		t.Run(name, func(t *testing.T) {
			server := standin.Serve(t, standin.Script(append(row.replies, standin.Reply{Text: "done"})...))
			agent := llm.Agent(llm.OpenAI("m", llm.BaseURL(server.URL+"/v1"), llm.APIKey("k")), "",
				tool("verify", nil), tool("refund", nil), tool("crash", errors.New("boom")))
			recorder := trace.Record(t.Context())
			if _, err := agent(recorder, "go"); err != nil {
				t.Fatal(err)
			}
			got, err := row.scorer.Score(t.Context(), score.Sample[any, any]{Trace: recorder.Trace()})
			if err != nil || got.Value != row.want {
				t.Errorf("got %+v, %v; want %v", got, err, row.want)
			}
		})
	}
}

func TestAnErrorInsideAChoiceIsNoAnswer(t *testing.T) {
	for inside, answers := range map[string]bool{`null`: true, `{"code":502,"message":"upstream died"}`: false} {
		server := standin.Serve(t, standin.Fixed(200, `{"choices":[{"message":{"content":"Half"},`+
			`"finish_reason":"stop","error":`+inside+`}]}`))
		model := llm.OpenAI("m", llm.BaseURL(server.URL+"/v1"), llm.APIKey("k"), llm.Retries(0))
		if _, err := llm.Agent(model, "")(t.Context(), "go"); (err == nil) != answers {
			t.Errorf("%s: the error is %v", inside, err)
		}
	}
}

func TestALaterStopHidesNoBadEndingOfAStream(t *testing.T) {
	for earlier, answers := range map[string]bool{
		`"finish_reason":null`: true, `"finish_reason":"null"`: true, `"finish_reason":"stop"`: true,
		`"finish_reason":"length"`: false, `"finish_reason":"abort"`: false, `"error":{"code":502}`: false,
	} {
		server := standin.Serve(t, standin.Fixed(200,
			`data: {"choices":[{"delta":{"content":"Half"},`+earlier+"}]}\n\n"+
				`data: {"choices":[{"delta":{},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n"))
		model := llm.OpenAI("m", llm.BaseURL(server.URL+"/v1"), llm.APIKey("k"), llm.Retries(0), llm.Stream())
		if _, err := llm.Agent(model, "")(t.Context(), "go"); (err == nil) != answers {
			t.Errorf("%s: the error is %v", earlier, err)
		}
	}
}

func TestAnErrorWithNoDataLineIsNoAnswer(t *testing.T) {
	for name, row := range map[string]struct {
		between string
		answers bool
	}{
		"a bare error":         {`{"error":{"message":"upstream died"}}`, false},
		"an empty error event": {"event: error", false},
		"a comment":            {": no error so far", true},
	} {
		t.Run(name, func(t *testing.T) {
			server := standin.Serve(t, standin.Fixed(200,
				`data: {"choices":[{"delta":{"content":"Half"}}]}`+"\n\n"+row.between+"\n\n"+
					`data: {"choices":[{"delta":{},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n"))
			model := llm.OpenAI("m", llm.BaseURL(server.URL+"/v1"), llm.APIKey("k"), llm.Retries(0), llm.Stream())
			_, err := llm.Agent(model, "")(t.Context(), "go")
			if (err == nil) != row.answers {
				t.Errorf("the error is %v", err)
			}
		})
	}
}

func TestAGatewaysStopHidesNoBadEnding(t *testing.T) {
	for native, answers := range map[string]bool{
		"STOP": true, "its_own_word": true, "MAX_TOKENS": false, "MALFORMED_FUNCTION_CALL": false,
	} {
		server := standin.Serve(t, standin.Fixed(200, `{"choices":[{"message":{"content":"Half"},`+
			`"finish_reason":"stop","native_finish_reason":"`+native+`"}]}`))
		model := llm.OpenAI("m", llm.BaseURL(server.URL+"/v1"), llm.APIKey("k"), llm.Retries(0))
		if _, err := llm.Agent(model, "")(t.Context(), "go"); (err == nil) != answers {
			t.Errorf("%s: the error is %v", native, err)
		}
	}
}
