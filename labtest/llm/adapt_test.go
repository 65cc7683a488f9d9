package llm_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
)

// picky refuses each of three things that the client sends by default.
func picky(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	has := func(text string) bool { return bytes.Contains(body, []byte(text)) }
	switch {
	case has(`"max_tokens"`):
		failure(400, "", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")(w, r)
	case has(`"stream_options"`):
		standin.Fixed(422, `{"detail":[{"type":"extra_forbidden","loc":["body","stream_options"]}]}`)(w, r)
	case has(`"json_schema"`):
		failure(400, "invalid_request_error", "This response_format type is unavailable now")(w, r)
	case has(`"max_completion_tokens":9`) && has(`"json_object"`) && has(`whether it cannot wait`):
		standin.Says(`{"urgent":true,"tags":[],"count":1}`)(w, r)
	default:
		failure(400, "", "something was lost")(w, r)
	}
}

func askPicky(t *testing.T, url string, opts ...llm.Option) {
	agent := llm.AgentOf[string, ticket](openAI(url, append(opts, llm.MaxTokens(9), llm.Stream())...), "")
	for _, input := range []string{"first", "second"} {
		got, err := agent(t.Context(), input)
		require.NoError(t, err)
		assert.True(t, got.Urgent)
	}
}

func TestTheClientLearnsWhatAServerLacks(t *testing.T) {
	server := standin.Serve(t, picky)
	askPicky(t, server.URL)
	assert.Equal(t, 3+2, server.Calls(), "each thing is refused once")
}

func TestWhatWasLearntWhileRecordingIsNotNeededToReplay(t *testing.T) {
	server, dir := standin.Serve(t, picky), replay.Dir(t.TempDir())
	for _, mode := range []string{"record", ""} {
		t.Setenv("LABTEST_REPLAY", mode)
		askPicky(t, server.URL, llm.HTTPClient(replay.Client(t, dir)))
		assert.Equal(t, 5, server.Calls())
	}
}

func TestOtherRefusalsAreNotWorkedAround(t *testing.T) {
	for name, message := range map[string]string{
		"a faulty schema":     "Invalid schema for response_format 'answer': 'oneOf' is not supported",
		"too high a limit":    "'max_tokens' or 'max_completion_tokens' is too large",
		"what was never sent": "Unknown parameter: 'stream_options'",
	} {
		t.Run(name, func(t *testing.T) {
			server := standin.Serve(t, failure(400, "", message))
			_, err := llm.AgentOf[string, ticket](openAI(server.URL, llm.MaxTokens(9)), "")(t.Context(), "hi")
			assert.ErrorContains(t, err, message)
			assert.Equal(t, 1, server.Calls())
		})
	}
}

// counting is a server that counts a token for each word, up to its context.
func counting(fingerprint string, context int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		tokens := bytes.Count(body, []byte("abc ")) + bytes.Count(body, []byte(" the"))
		fmt.Fprintf(w, `{"system_fingerprint":%q,"usage":{"prompt_tokens":%d,"completion_tokens":50},
			"choices":[{"message":{"content":"ok"},"finish_reason":"stop"}]}`, fingerprint, min(tokens, context))
	}
}

func TestAPromptThatTheServerCutIsAnError(t *testing.T) {
	for name, tc := range map[string]struct {
		fingerprint     string
		context, prompt int
		cut             bool
		requests        int
	}{
		"the default context":       {"fp_ollama", 4096, 4100, true, 2},
		"a context in thousands":    {"fp_ollama", 8000, 8100, true, 2},
		"an odd context":            {"fp_ollama", 3333, 9000, true, 2},
		"behind a gateway":          {"", 4096, 9000, true, 2},
		"a round count by accident": {"fp_ollama", 8192, 4096, false, 2},
		"full while it answered":    {"fp_ollama", 4096, 4090, true, 2},
		"room for the answer":       {"fp_ollama", 8192, 4090, false, 2},
		"a prompt that fits":        {"fp_ollama", 4096, 4001, false, 1},
	} {
		t.Run(name, func(t *testing.T) {
			server := standin.Serve(t, counting(tc.fingerprint, tc.context))
			got := callWith(t.Context(), llm.Agent(openAI(server.URL), ""), strings.Repeat("abc ", tc.prompt))
			if tc.cut {
				assert.ErrorContains(t, got.err, "the server cut the prompt")
				assert.Empty(t, got.text)
			} else {
				assert.NoError(t, got.err)
			}
			assert.Equal(t, tc.requests, server.Calls())
			assert.Equal(t, min(tc.prompt, tc.context), got.trace.Usage.TokensIn, "the test is not the agent's")
		})
	}
}
