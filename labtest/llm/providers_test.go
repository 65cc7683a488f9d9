package llm_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
	"github.com/golabtest/go-labtest/labtest/llm"
)

// exchange is a request that another client sent to a provider, and the reply.
type exchange struct {
	Source      string
	Tags        []string
	Request     string `json:"request_body"`
	ContentType string `json:"content_type"`
	Response    string `json:"response_body"`
}

// toolConversations returns the pairs of exchanges whose second brings tools' results.
func toolConversations(t *testing.T, file string) (pairs [][2]exchange) {
	data, err := os.ReadFile(testkit.Shared(t, "data", "providers", file))
	require.NoError(t, err)
	var last exchange
	for line := range bytes.Lines(data) {
		var e exchange
		require.NoError(t, json.Unmarshal(line, &e))
		if e.Source == last.Source && slices.Contains(e.Tags, "tool_result") {
			pairs = append(pairs, [2]exchange{last, e})
		}
		last = e
	}
	return pairs
}

func TestRecordedToolConversationsRunThroughTheLoop(t *testing.T) {
	for file, tc := range map[string]struct {
		p     provider
		api   dialect.API
		count int
	}{
		"openai_chat.jsonl":        {openAI, dialect.Chat, 7},
		"openai_responses.jsonl":   {responses, dialect.Responses, 6},
		"anthropic_messages.jsonl": {anthropic, dialect.Anthropic, 5},
	} {
		pairs := toolConversations(t, file)
		require.Len(t, pairs, tc.count, file)
		for _, pair := range pairs {
			t.Run(file+"/"+path.Base(pair[0].Source), func(t *testing.T) { holdAgain(t, tc.p, tc.api, pair) })
		}
	}
}

// holdAgain has the loop meet the provider's replies, and compares its second
// request with the one that the provider really took.
func holdAgain(t *testing.T, p provider, api dialect.API, pair [2]exchange) {
	theirs := toolTraffic(t, api, pair[1].Request)
	results := map[string]string{}
	first, err := dialect.ReadRequest(api, []byte(pair[0].Request))
	require.NoError(t, err)
	var tools []llm.Tool
	for _, name := range first.Tools {
		tools = append(tools, llm.NewTool(name, "", func(context.Context, json.RawMessage) (string, error) {
			return results[name], nil
		}))
	}
	for _, result := range theirs {
		results[cmp.Or(result.Name, first.Tools[0])] = result.Result
	}
	var stored struct{ Conversation string }
	require.NoError(t, json.Unmarshal([]byte(pair[0].Request), &stored))
	var opts []llm.Option
	if stored.Conversation != "" {
		opts = append(opts, llm.Param("conversation", stored.Conversation))
	}

	var sent []string
	got := call(t.Context(), p.stubbed(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		e := pair[len(sent)]
		sent = append(sent, string(body))
		standin.Fixed(200, e.Response, "Content-Type", e.ContentType)(w, r)
	}, opts...), tools...)
	require.NoError(t, got.err)
	require.Len(t, sent, 2)
	assert.NotEmpty(t, got.text)
	assert.False(t, got.trace.Usage.Incomplete)
	assert.Len(t, got.trace.ToolCalls, len(theirs))

	ours := toolTraffic(t, api, sent[1])
	if strings.Contains(pair[0].Source, "without_id") { // each client makes one up
		assert.NotEmpty(t, ours[0].ID)
		ours[0].ID = theirs[0].ID
	}
	assert.Equal(t, theirs, ours)
	for _, field := range reasoningFields.FindAllStringSubmatch(pair[1].Request, -1) {
		assert.Contains(t, sent[1], field[1], "reasoning that was sent back")
	}
}

var reasoningFields = regexp.MustCompile(`"(?:signature|thinking|reasoning_content)":\s*"([\w +/=]{20,})`)

// toolTraffic returns each result in a request, with the tool call that has its id.
func toolTraffic(t *testing.T, api dialect.API, body string) (traffic []dialect.ToolCall) {
	request, err := dialect.ReadRequest(api, []byte(body))
	require.NoError(t, err)
	asked := map[string]dialect.ToolCall{}
	for _, m := range request.Messages {
		for _, c := range m.ToolCalls {
			c.Arguments = strings.ReplaceAll(c.Arguments, " ", "")
			asked[c.ID] = c
		}
		if m.Role == dialect.Tool {
			c := asked[m.CallID]
			c.ID, c.Result = m.CallID, m.Text
			traffic = append(traffic, c)
		}
	}
	require.NotEmpty(t, traffic)
	return traffic
}
