package llm_test

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func TestTextUsageAndCost(t *testing.T) {
	server := standin.Serve(t, standin.Says("Oslo, på <b>norsk</b>\n"))
	eachWay(t, func(t *testing.T, p provider, streamed bool) {
		got := call(t.Context(), p(server.URL, llm.Price(2e6, 1e6)))
		require.NoError(t, got.err)
		assert.Equal(t, "Oslo, på <b>norsk</b>\n", got.text)
		want := trace.Usage{TokensIn: 12, TokensOut: 7, TokensCached: 5, CostUSD: 31, HasTokens: true, HasCost: true}
		assert.Equal(t, want, got.trace.Usage)
		assert.Equal(t, streamed, !got.trace.FirstToken.IsZero())

		want.CostUSD, want.HasCost = 0, false
		assert.Equal(t, want, call(t.Context(), p(server.URL)).trace.Usage)
	})
}

func TestOneUnpricedModelMakesTheCostALowerBound(t *testing.T) {
	r := trace.Record(t.Context())
	for _, m := range []llm.Model{stubbed(standin.Says("a")), stubbed(standin.Says("b"), llm.Price(1, 1))} {
		_, err := llm.Agent(m, "")(r, "hi")
		require.NoError(t, err)
	}
	assert.True(t, r.Trace().Usage.Incomplete)
}

func completion(message, finish, usage string) string {
	return `{"choices":[{"message":` + message + `,"finish_reason":"` + finish + `"}],"usage":` + usage + `}`
}

func content(text string) string {
	return completion(`{"content":`+strconv.Quote(text)+`}`, "stop", "null")
}

func response(status string) string {
	return `{` + status + `,"usage":{"input_tokens":3,"output_tokens":4},
		"output":[{"type":"message","content":[{"type":"output_text","text":"a"}]}]}`
}

const (
	used       = `{"prompt_tokens":3,"completion_tokens":4}`
	textChunk  = `{"choices":[{"delta":{"content":"a"}}]}`
	finalChunk = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	start      = `{"type":"message_start","message":{"content":[],"usage":{"input_tokens":3,"output_tokens":1}}}`
	endTurn    = `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`
	textDelta  = `{"type":"content_block_delta","delta":{"type":"text_delta","text":"a"}}`
)

var replies = map[string]struct {
	p         provider
	body      string
	text, err string
	tokens    int // 0 for unknown
}{
	"null content at the limit": {
		openAI, completion(`{"content":null,"reasoning_content":"hm"}`, "length", used),
		"", "truncated", 7,
	},
	"part at the limit": {openAI, completion(`{"content":"Os"}`, "length", used), "Os", "truncated", 7},
	"reasoning beside":  {openAI, completion(`{"content":"a","reasoning":"hm"}`, "stop", used), "a", "", 7},
	"reasoning alone": {
		openAI, completion(`{"content":"","reasoning_content":"hm"}`, "stop", used),
		"", "no answer", 7,
	},
	"reasoning inline":          {openAI, content("\n<think>b?</think>\n\na"), "a", "", 0},
	"reasoning with no opening": {openAI, content("b?\n</think>\n\na"), "a", "", 0},
	"reasoning that runs on":    {openAI, content("Maybe b.</think>a"), "a", "", 0},
	"a closing tag as subject": {
		openAI, content("End it with </think> or `</think>`."),
		"End it with </think> or `</think>`.", "", 0,
	},
	"a closing tag in JSON": {openAI, content(`{"reason":"b</think>"}`), `{"reason":"b</think>"}`, "", 0},
	"null content": {
		openAI, completion(`{"content":null,"tool_calls":[{}]}`, "stop", used),
		"", "holds no text", 7,
	},
	"context window full": {openAI, completion(`{"content":"Os"}`, "model_length", used), "Os", "truncated", 7},
	"server out of breath": {
		openAI, completion(`{"content":"Os"}`, "insufficient_system_resource", used),
		"Os", "gave up", 7,
	},
	"reasoning only in the total": {
		openAI, completion(`{"content":"a"}`, "stop",
			`{"prompt_tokens":3,"completion_tokens":4,"total_tokens":900}`),
		"a", "", 900,
	},
	"text for no tokens": {
		openAI, completion(`{"content":"a"}`, "stop", `{"prompt_tokens":3,"completion_tokens":0}`),
		"a", "", 0,
	},
	"an error that is none": {
		openAI, `{"error":"","choices":[{"message":{"content":"a"},"finish_reason":"stop"}]}`,
		"a", "", 0,
	},
	"reasoning never closed": {openAI, content("<think>a"), "", "no answer", 0},
	"tags as the subject": {
		openAI, content("Use <think> and\n</think>\nso."),
		"Use <think> and\n</think>\nso.", "", 0,
	},
	"content in parts": {
		openAI, completion(`{"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"a"}]}`, "stop", used),
		"a", "", 7,
	},
	"empty answer": {openAI, content(""), "", "", 0},
	"refusal": {
		openAI, completion(`{"content":null,"refusal":"No."}`, "stop", used),
		"", "refused to answer: No.", 7,
	},
	"filtered": {openAI, completion(`{"content":""}`, "content_filter", used), "", "refused", 7},
	"tool call": {
		openAI, completion(`{"content":null}`, "tool_calls", used),
		"", "asked for a tool", 7,
	},
	"usage of zero": {
		openAI, completion(`{"content":"a"}`, "stop", `{"prompt_tokens":0,"completion_tokens":0}`),
		"a", "", 0,
	},
	"half the usage": {openAI, completion(`{"content":"a"}`, "stop", `{"prompt_tokens":3}`), "a", "", 0},
	"no choices":     {openAI, `{"choices":[]}`, "", "is the base URL right?", 0},
	"a page":         {openAI, `<html>Sign in`, "", "<html>Sign in", 0},
	"too deep":       {openAI, `{"x":` + strings.Repeat("[", 20_000), "", "not what this API sends", 0},
	"usage in a last chunk": {
		openAI, events(textChunk, finalChunk, `{"choices":[],"usage":`+used+`}`, "[DONE]"),
		"a", "", 7,
	},
	"stream with no usage": {openAI, events(textChunk, finalChunk, "[DONE]"), "a", "", 0},
	"stream with no DONE":  {openAI, events(textChunk, finalChunk), "a", "", 0},
	"CRLF and comments": {
		openAI, strings.ReplaceAll(events(textChunk+"\n\n: ping", finalChunk)+"data:[DONE]", "\n", "\r\n"),
		"a", "", 0,
	},
	"second choice": {
		openAI, events(textChunk, `{"choices":[{"index":1,"delta":{"content":"b"}}]}`, finalChunk),
		"a", "", 0,
	},
	"stream cut":             {openAI, events(textChunk), "", "stream ended before", 0},
	"stream cut in an event": {openAI, events(textChunk) + `data: {"cho`, "", "stream ended before", 0},
	"stream of nothing":      {openAI, events("[DONE]"), "", "not what this API sends", 0},
	"error in a stream":      {openAI, events(textChunk, `{"error":{"message":"boom"}}`), "", "boom", 0},

	"aborted by Ollama": {
		openAI, `{"choices":[{"message":{"content":"aaa"},"finish_reason":null}]}`,
		"aaa", "gave up", 0,
	},
	"aborted in a stream": {openAI, events(textChunk, "[DONE]"), "a", "gave up", 0},
	"recitation": {
		openAI, completion(`{"content":"a"}`, "content_filter: RECITATION", used),
		"a", "refused to answer (content_filter: RECITATION)", 7,
	},
	"repetition": {
		openAI, completion(`{"content":"aaa"}`, "repetition", used),
		"aaa", `ending it with "repetition"`, 7,
	},
	"Groq's error": {
		openAI, events(textChunk,
			`{"choices":[{"delta":{},"finish_reason":"stop"}],"x_groq":{"error":"over capacity"}}`),
		"", "over capacity", 0,
	},
	"tool call that ends in stop": {
		openAI, events(`{"choices":[{"delta":{"tool_calls":[{"id":"1","function":{"name":"f"}}]}}]}`, finalChunk),
		"", "asked for a tool", 0,
	},
	"Gemini's thought": {openAI, content("<thought>b?</thought>a"), "a", "", 0},

	"responses limit": {
		responses, response(`"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}`),
		"a", "truncated", 7,
	},
	"responses filter": {
		responses, response(`"status":"incomplete","incomplete_details":{"reason":"content_filter"}`),
		"a", "refused", 7,
	},
	"responses failed": {
		responses, response(`"status":"failed","error":{"code":"oops","message":"boom"}`),
		"", "boom", 7,
	},
	"responses queued": {responses, response(`"status":"queued"`), "a", "gave up", 7},
	"responses cut": {
		responses, events(`{"type":"response.output_text.delta","delta":"a"}`),
		"", "stream ended before", 0,
	},
	"responses aborted": {
		responses, strings.NewReplacer(":3", ":0", ":4", ":0").Replace(response(`"status":"completed"`)),
		"a", "gave up", 0,
	},
	"responses foreign": {responses, content("a"), "", "is the base URL right?", 0},

	"anthropic aborted": {anthropic, `{"content":[{"type":"text","text":"aaa"}]}`, "aaa", "gave up", 0},
	"anthropic aborted in a stream": {
		anthropic, events(start, textDelta, `{"type":"message_stop"}`),
		"a", "gave up", 0,
	},
	"anthropic empty": {anthropic, `{"content":null,"stop_reason":"end_turn"}`, "", "", 0},
	"anthropic blocks": {
		anthropic, `{"content":[{"type":"thinking","thinking":"hm"},
			{"type":"text","text":"a"},{"type":"text","text":"b"}],"stop_reason":"end_turn"}`,
		"ab", "", 0,
	},
	"anthropic limit": {
		anthropic, `{"content":[],"stop_reason":"max_tokens","usage":{"input_tokens":1,
			"cache_creation_input_tokens":2,"cache_read_input_tokens":null,"output_tokens":4}}`,
		"", "truncated", 7,
	},
	"anthropic refusal": {anthropic, `{"content":[],"stop_reason":"refusal"}`, "", "refused", 0},
	"anthropic foreign": {anthropic, content("a"), "", "is the base URL right?", 0},
	"anthropic cut":     {anthropic, events(start, textDelta), "", "stream ended before", 0},
	"anthropic no total": {
		anthropic, events(start, textDelta, `{"type":"future"}`, endTurn, `{"type":"message_stop"}`),
		"a", "", 0,
	},
	"anthropic error": {
		anthropic, events(start, textDelta) + "event: error\n" +
			events(`{"type":"error","error":{"type":"overloaded_error","message":"busy"}}`),
		"", "(overloaded_error): busy", 0,
	},
}

func TestReplies(t *testing.T) {
	for name, tc := range replies {
		t.Run(name, func(t *testing.T) {
			got := call(t.Context(), tc.p.stubbed(standin.Fixed(200, tc.body), llm.Retries(0)))
			assert.Equal(t, tc.text, got.text)
			if tc.err == "" {
				assert.NoError(t, got.err)
			} else {
				assert.ErrorContains(t, got.err, tc.err)
			}
			if tc.err == "truncated" {
				assert.ErrorIs(t, got.err, llm.ErrTruncated)
			}
			usage := got.trace.Usage
			assert.Equal(t, tc.tokens, usage.TokensIn+usage.TokensOut)
			assert.Equal(t, tc.tokens > 0, usage.HasTokens)
			assert.Equal(t, tc.tokens == 0, usage.Incomplete)
			assert.False(t, got.stopsRun)
		})
	}
}

func TestAReplyThatUsedEveryTokenIsTruncated(t *testing.T) {
	completed := standin.Fixed(200, response(`"status":"completed"`))
	for _, limit := range []llm.Option{llm.MaxTokens(4), llm.Param("max_output_tokens", 4)} {
		assert.ErrorIs(t, call(t.Context(), provider(responses).stubbed(completed, limit)).err, llm.ErrTruncated)
	}
	assert.NoError(t, call(t.Context(), provider(responses).stubbed(completed, llm.MaxTokens(5))).err)
}

func TestEndlessReplyIsRefused(t *testing.T) {
	for kind, want := range map[string]string{"application/json": "16 MiB", "text/event-stream": "64 MiB"} {
		server := standin.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			comment := ":" + strings.Repeat("x", 1<<16) + "\n\n"
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, comment)
			}
		})
		assert.ErrorContains(t, call(t.Context(), openAI(server.URL)).err, want)
		assert.Equal(t, 1, server.Calls())
	}
}

// FuzzReply reads any body, whole or as an event stream, with each client.
func FuzzReply(f *testing.F) {
	for _, tc := range replies {
		if len(tc.body) < 1000 {
			f.Add(tc.body)
		}
	}
	f.Fuzz(func(t *testing.T, body string) {
		const key = "sk-1234-abcd"
		for _, p := range []provider{openAI, responses, anthropic} {
			h := standin.Fixed(200, strings.ReplaceAll(body, "hm", key))
			got := call(t.Context(), p.stubbed(h, llm.Retries(0), llm.APIKey(key)))
			assert.NotContains(t, got.text, key)
			if usage := got.trace.Usage; got.err == nil {
				assert.NotEqual(t, usage.HasTokens, usage.Incomplete, "usage is either known or marked unknown")
			} else {
				assert.NotContains(t, got.err.Error(), key)
				assert.NotContains(t, got.err.Error(), "\x1b")
				assert.True(t, utf8.ValidString(got.err.Error()))
			}
		}
	})
}
