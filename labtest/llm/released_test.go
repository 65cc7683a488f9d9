package llm_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
)

// sentRequests returns a line for each of the requests that the first release
// could make. It uses only that release's API.
func sentRequests(t *testing.T) string {
	const schema = `{ "type": "object", "properties": {"z": {}, "a": {"description": "<é>"}} }`
	options := map[string][]llm.Option{
		"plain":  nil,
		"stream": {llm.Stream(), llm.MaxTokens(9), llm.Temperature(0), llm.Header("X-Team", "a")},
		"params": {
			llm.Stream(), llm.Param("stream_options", nil), llm.Param("max_completion_tokens", 9),
			llm.Param("output_config", map[string]any{"effort": "low", "n": 1 << 60}),
			llm.Param("response_format", map[string]string{"type": "json_object"}),
			llm.Param("tools", []struct{ Z, A int }{{1, 2}}), llm.Param("tool_choice", "required"),
		},
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(options)) {
		note := func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintln(&lines, name, r.Method, r.URL, r.Header, string(body))
			standin.Fixed(400, "")(w, r)
		}
		for _, p := range []provider{openAI, anthropic} {
			m := p.stubbed(note, append(options[name], llm.APIKey("key"))...)
			_, _ = m.Generate(t.Context(), llm.Request{})
			_, _ = m.Generate(t.Context(), llm.Request{System: "s", Schema: schema, Messages: []llm.Message{
				{Text: "a"}, {Role: llm.Assistant}, {Role: llm.User, Text: "<b> & \u2028 caf\xe9\n"},
			}})
			_, _ = llm.Agent(m, "")(t.Context(), "")
			_, _ = llm.AgentAs[struct{ A int }](m, "s", "")(t.Context(), "q")
		}
	}
	return lines.String()
}

// Users' recordings are found by their requests. The file was written by the
// first release, and is never to be rewritten.
func TestRequestsAreThoseOfTheFirstRelease(t *testing.T) {
	want, err := os.ReadFile("testdata/released-requests.txt")
	require.NoError(t, err)
	// Every release leaves an invalid byte to encoding/json, which since Go 1.27 does
	// not escape the character that replaces it. Recordings match either way.
	invalid, err := json.Marshal("\xff")
	require.NoError(t, err)
	onThisGo := strings.NewReplacer("\r\n", "\n", `\ufffd`, strings.Trim(string(invalid), `"`))
	assert.Equal(t, onThisGo.Replace(string(want)), sentRequests(t))
}
