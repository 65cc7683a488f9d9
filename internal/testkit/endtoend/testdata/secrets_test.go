package user

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/labassert"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

// texts returns texts that hold secrets. Each is labelled with the place that it
// is for, so that a leak names its source.
func texts(t *testing.T) (count int, text func(place string, i int) string) {
	data, err := os.ReadFile(os.Getenv("TEXTS"))
	require.NoError(t, err)
	var list []string
	require.NoError(t, json.Unmarshal(data, &list))
	return len(list), func(place string, i int) string {
		return strings.ReplaceAll(list[i], "PLACE", place)
	}
}

type server func(*http.Request) string

func (s server) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	fmt.Fprint(w, s(r))
	return w.Result(), nil
}

func post(ctx context.Context, c *http.Client, path, body string) (string, error) {
	req, _ := http.NewRequestWithContext(ctx, "POST", "http://127.0.0.1"+path, strings.NewReader(body))
	resp, err := c.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return string(reply), err
}

func TestEval(t *testing.T) {
	count, text := texts(t)
	var cases labtest.Cases
	index := map[string]int{}
	for i := range count {
		index[text("input", i)] = i
		c := labtest.Case[string, string]{
			Input: text("input", i), Expected: text("expected", i),
			Metadata: map[string]any{"note": text("metadata", i)},
		}
		if i%3 > 0 {
			c.Name = fmt.Sprint("c", i)
		}
		cases.Add(c)
	}
	client := replay.Client(t, replay.Transport(server(func(r *http.Request) string {
		var i int
		fmt.Sscanf(r.URL.Path, "/%d", &i)
		if !strings.HasSuffix(r.URL.Path, "/chat/completions") {
			return text("reply", i)
		}
		return `{"choices":[{"message":{"content":` + trace.Args(text("answer", i)) + `},"finish_reason":"stop"}]}`
	})))
	agent := func(ctx context.Context, input string) (string, error) {
		i := index[input]
		prompt := `{"model":"m","messages":[{"role":"user","content":` + trace.Args(text("prompt", i)) + `}]}`
		_, err1 := post(ctx, client, fmt.Sprint("/", i, "/tool"), text("request", i))
		_, err2 := post(ctx, client, fmt.Sprint("/", i, "/chat/completions"), prompt)
		trace.Tool(ctx, trace.ToolCall{Name: "a", Arguments: text("arguments", i), Result: text("result", i)})
		trace.Tool(ctx, trace.ToolCall{Name: "b", Error: text("toolerror", i)})
		trace.Retrieved(ctx, trace.Document{ID: "d", Text: text("document", i)})
		trace.Exchanged(ctx, trace.Turn{User: text("user", i), Agent: text("turn", i)})
		switch i % 5 {
		case 0:
			return "", errors.New(text("error", i))
		case 1:
			panic(text("panic", i))
		}
		return text("output", i), errors.Join(err1, err2)
	}
	scorer := score.SampleFunc(func(ctx context.Context, s score.Sample[string, string]) (score.Score, error) {
		i := index[s.Input]
		switch {
		case s.Actual != text("output", i):
			t.Error("the scorer did not see the real output")
		case i%5 == 2:
			return score.Score{}, errors.New(text("scorererror", i))
		}
		return score.Score{Reason: text("reason", i)}, nil
	})
	labtest.Eval(t, agent, cases, scorer)
}

// The built-in scorers quote, cut and compare what they are given.
func TestScorers(t *testing.T) {
	count, text := texts(t)
	for name, scorer := range map[string]score.Scorer{
		"equal": score.Equal(), "contains": score.Contains(), "json": score.JSONEqual(),
	} {
		t.Run(name, func(t *testing.T) {
			var cases labtest.Dataset[int, string]
			for i := range count {
				if expected := text("want"+name, i); json.Valid([]byte(expected)) {
					cases.Add(labtest.Case[int, string]{Name: fmt.Sprint("c", i), Input: i, Expected: expected})
				}
			}
			agent := func(_ context.Context, i int) (string, error) { return text("got"+name, i), nil }
			labtest.Eval(t, agent, cases, scorer)
		})
	}
}

func TestTyped(t *testing.T) {
	count, text := texts(t)
	decode := func(text string) (v map[string]any) {
		_ = json.Unmarshal([]byte(text), &v)
		return v
	}
	var cases labtest.Dataset[int, map[string]any]
	for i := range count {
		if v := decode(text("wanttyped", i)); v != nil {
			cases.Add(labtest.Case[int, map[string]any]{Name: fmt.Sprint("c", i), Input: i, Expected: v})
		}
	}
	agent := func(_ context.Context, i int) (map[string]any, error) { return decode(text("gottyped", i)), nil }
	labtest.Eval(t, agent, cases, score.Equal())
}

func TestSession(t *testing.T) {
	count, text := texts(t)
	for i := range count {
		session := labtest.NewSession("s", func(context.Context, string) (string, error) {
			if i%2 == 0 {
				return "", errors.New(text("sessionerror", i))
			}
			return text("sessionreply", i), nil
		})
		_, _ = session.Interact(t.Context(), text("sessionprompt", i))
		require.NoError(t, session.Save(fmt.Sprint("session", i, ".json")))
	}
}

func TestScenario(t *testing.T) {
	_, text := texts(t)
	for i := range 6 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			labtest.RunScenario(t, scenario.Func(func(context.Context, scenario.Folders) (scenario.RunResult, error) {
				if i%2 == 0 {
					return scenario.RunResult{}, errors.New(text("scenarioerror", i))
				}
				return scenario.RunResult{Verdict: scenario.Fail, VerdictNote: text("scenarionote", i)}, nil
			}))
		})
	}
}

func TestGolden(t *testing.T) {
	count, text := texts(t)
	for i := range count {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			golden.Assert(t, text("golden", i)+os.Getenv("LABTEST_UPDATE"))
		})
	}
}

func TestAssertions(t *testing.T) {
	count, text := texts(t)
	for i := range count {
		assert.False(t, labassert.Scores(t, score.Equal(), text("wantassert", i), text("gotassert", i)))
	}
}
