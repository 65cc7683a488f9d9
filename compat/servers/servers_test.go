package servers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

// way is one client, whole or streamed, on one server.
type way struct {
	api      string
	url      string
	streamed bool
}

const chat, responses, messages = "chat", "responses", "messages"

// model allows one retry, since llama.cpp may close a connection that it said it would keep.
func (w way) model(name string, opts ...llm.Option) llm.Model {
	opts = append([]llm.Option{llm.BaseURL(w.url + "/v1"), llm.APIKey(""), llm.Retries(1)}, opts...)
	if w.streamed {
		opts = append(opts, llm.Stream())
	}
	switch w.api {
	case responses:
		return llm.Responses(name, opts...)
	case messages:
		return llm.Anthropic(name, append(opts, llm.BaseURL(w.url))...)
	}
	return llm.OpenAI(name, opts...)
}

func eachWay(t *testing.T, name, url string, test func(*testing.T, way)) {
	for _, api := range []string{chat, responses, messages} {
		for _, streamed := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/%s/streamed=%v", name, api, streamed), func(t *testing.T) {
				test(t, way{api, url, streamed})
			})
		}
	}
}

// long is 15,000 tokens for a model that has one for each byte.
var long = strings.Repeat("word ", 3000)

func TestLlamaCpp(t *testing.T) {
	url := startLlama(t)
	eachWay(t, "answer", url, testAnswer)
	eachWay(t, "token limit", url, testTokenLimit)
	eachWay(t, "schema", url, func(t *testing.T, w way) { testSchema(t, w, w.api == chat) })
	eachWay(t, "tool", url, func(t *testing.T, w way) {
		force := llm.Param("tool_choice", "required")
		if w.api == messages {
			force = llm.Param("tool_choice", map[string]string{"type": "any"})
		}
		// Left to itself, the model may answer or call the tool again.
		if err := testTool(t, w, force); !errors.Is(err, llm.ErrTooManySteps) {
			assert.NoError(t, err)
		}
	})
	eachWay(t, "long prompt", url, func(t *testing.T, w way) {
		_, err := llm.Agent(w.model("tiny"), "")(t.Context(), long)
		assert.ErrorContains(t, err, "exceeds the available context size")
	})
	eachWay(t, "full while it answered", url, func(t *testing.T, w way) {
		_, err := llm.Agent(w.model("tiny"), "")(t.Context(), long[:4096-24])
		assert.ErrorIs(t, err, llm.ErrTruncated)
	})
	t.Run("embeddings", func(t *testing.T) { testEmbeddings(t, url, "too large to process") })
}

func TestOllama(t *testing.T) {
	url := startOllama(t)
	eachWay(t, "answer", url, testAnswer)
	eachWay(t, "token limit", url, testTokenLimit)
	eachWay(t, "schema", url, func(t *testing.T, w way) { testSchema(t, w, w.api != messages) })
	eachWay(t, "tool", url, testOllamaTool)
	eachWay(t, "cut prompt", url, testCutPrompt)
	for name, tc := range map[string]struct {
		turns []int // in bytes
		want  string
	}{
		"long turn dropped":      {[]int{15000, 10, 10}, "the server cut the prompt to fit"},
		"short turn dropped":     {[]int{500, 10, 3700}, "the server cut the prompt to fit"},
		"full while it answered": {[]int{4096 - 22}, "the server cut the prompt while it answered"},
		"nearly full":            {[]int{500, 10, 3000}, "<nil>"},
	} {
		t.Run(name, func(t *testing.T) {
			var r llm.Request
			for i, size := range tc.turns {
				role := []llm.Role{llm.User, llm.Assistant}[i%2]
				r.Messages = append(r.Messages, llm.Message{Role: role, Text: long[:size]})
			}
			_, err := way{api: chat, url: url}.model("tiny").Generate(t.Context(), r)
			assert.Contains(t, fmt.Sprint(err), tc.want)
		})
	}
	t.Run("embeddings", func(t *testing.T) { testEmbeddings(t, url, "the server cut the text") })
	eachWay(t, "aborted reply", url, func(t *testing.T, w way) {
		dir := t.TempDir()
		t.Setenv("LABTEST_REPLAY", "record")
		model := w.model("loop", llm.Temperature(0), llm.HTTPClient(replay.Client(t, replay.Dir(dir))))
		_, err := llm.Agent(model, "")(t.Context(), "Hello")
		require.Error(t, err)
		assert.Regexp(t, "the server gave up on the reply|the stream ended before", err.Error())
		recordings, _ := os.ReadDir(dir)
		assert.Empty(t, recordings)
	})
}

type offline struct{ t *testing.T }

func (o offline) RoundTrip(*http.Request) (*http.Response, error) {
	o.t.Error("a replay reached for the server")
	return nil, errors.ErrUnsupported
}

// recordThenReplay runs f against the server and then without it, and requires one result.
func recordThenReplay[T any](t *testing.T, f func(llm.Option) T) T {
	dir := replay.Dir(t.TempDir())
	t.Setenv("LABTEST_REPLAY", "record")
	recorded := f(llm.HTTPClient(replay.Client(t, dir)))
	t.Setenv("LABTEST_REPLAY", "")
	require.Equal(t, recorded, f(llm.HTTPClient(replay.Client(t, dir, replay.Transport(offline{t})))))
	return recorded
}

func testAnswer(t *testing.T, w way) {
	text := recordThenReplay(t, func(client llm.Option) string {
		ctx := trace.Record(t.Context())
		text, err := llm.Agent(w.model("tiny", client), "Be brief.")(ctx, "Hello")
		require.NoError(t, err)
		got := ctx.Trace()
		assert.Greater(t, got.Usage.TokensIn, len("Be brief.Hello"))
		assert.Equal(t, len(text)+1, got.Usage.TokensOut, "a token for each letter, and one that ends the reply")
		assert.False(t, got.Usage.Incomplete)
		assert.Equal(t, w.streamed, !got.FirstToken.IsZero())
		return text
	})
	assert.NotEmpty(t, text)
}

func testTokenLimit(t *testing.T, w way) {
	_, err := llm.Agent(w.model("tiny", llm.MaxTokens(2)), "Be brief.")(t.Context(), "Hello")
	assert.ErrorIs(t, err, llm.ErrTruncated)
}

type flag struct {
	On bool `json:"on"`
}

func testSchema(t *testing.T, w way, honoured bool) {
	_, err := llm.AgentAs[flag](w.model("tiny"), "", llm.SchemaFromType)(t.Context(), "Hello")
	if honoured {
		assert.NoError(t, err)
	} else {
		assert.ErrorContains(t, err, "the server ignored the schema")
	}
}

var set = llm.NewTool("set", "Sets the flag.", func(context.Context, flag) (string, error) { return "done", nil })

// testTool returns how the agent ended, once the server has taken a tool's result.
func testTool(t *testing.T, w way, force llm.Option) (ended error) {
	calls := recordThenReplay(t, func(client llm.Option) []trace.ToolCall {
		ctx := trace.Record(t.Context())
		_, ended = llm.Agent(w.model("tiny", client, force, llm.MaxSteps(2)), "", set)(ctx, "Hello")
		return ctx.Trace().ToolCalls
	})
	require.NotEmpty(t, calls, "the agent ended with: %v", ended)
	assert.Equal(t, []string{"set", "done"}, []string{calls[0].Name, calls[0].Result})
	assert.Regexp(t, `^\{\s*"on"\s*:\s*(true|false)\s*\}$`, calls[0].Arguments)
	return ended
}

// Ollama ignores tool_choice, so a schema forces text that it reads as a tool call.
func testOllamaTool(t *testing.T, w way) {
	format := map[string]any{"name": "call", "schema": json.RawMessage(`{"type": "object",
		"properties": {"name": {"const": "set"}, "arguments": ` + set.Schema + `}, "required": ["name", "arguments"]}`)}
	switch w.api {
	case chat:
		force := llm.Param("response_format", map[string]any{"type": "json_schema", "json_schema": format})
		assert.ErrorIs(t, testTool(t, w, force), llm.ErrTooManySteps)
	case responses:
		format["type"] = "json_schema"
		assert.ErrorIs(t, testTool(t, w, llm.Param("text", map[string]any{"format": format})), llm.ErrTooManySteps)
	case messages: // ignores a schema too, so all that can be seen is that it takes the tool
		ctx := trace.Record(t.Context())
		_, err := llm.Agent(w.model("tiny"), "", set)(ctx, "Hello")
		assert.NoError(t, err)
		assert.Greater(t, ctx.Trace().Usage.TokensIn, 100)
	}
}

func testCutPrompt(t *testing.T, w way) {
	echo := func(_ context.Context, input string) (string, error) { return input, nil }
	why := recordThenReplay(t, func(client llm.Option) string {
		grader := judge.Rubric(w.model("tiny", client), "It is polite.", judge.Structured())
		report, err := labtest.Evaluate(t.Context(), echo, labtest.Cases{{Input: long[:5000]}}, grader)
		require.NoError(t, err)
		assert.Equal(t, scenario.Inconclusive, report.Verdict)
		return fmt.Sprint(report.Cases[0].Err)
	})
	assert.Contains(t, why, "the server cut the prompt to fit its context, and read only 4096 tokens")
}

func testEmbeddings(t *testing.T, url, tooLong string) {
	embedder := func(opts ...llm.Option) llm.Embedder {
		return llm.Embeddings("tiny", append(opts, llm.BaseURL(url+"/v1"), llm.APIKey(""), llm.Retries(1))...)
	}
	vectors := recordThenReplay(t, func(client llm.Option) [][]float64 {
		ctx := trace.Record(t.Context())
		vectors, err := embedder(client).Embed(ctx, []string{"kettle", "toaster", long[:300], "kettle"})
		require.NoError(t, err)
		assert.Greater(t, ctx.Trace().Usage.TokensIn, 300)
		return vectors
	})
	require.Len(t, vectors[0], 64)
	assert.InDeltaSlice(t, vectors[0], vectors[3], 1e-3)
	assert.False(t, slices.Equal(vectors[0], vectors[1]))

	_, err := embedder().Embed(t.Context(), []string{"kettle", long})
	assert.ErrorContains(t, err, tooLong)
}
