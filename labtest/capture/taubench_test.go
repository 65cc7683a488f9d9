package capture_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest/internal/observe"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// tauBench returns the messages of each conversation, as a JSON array.
func tauBench(tb testing.TB) (logs []json.RawMessage) {
	f, err := os.Open(testkit.Shared(tb, "data", "taubench", "conversations.jsonl"))
	require.NoError(tb, err)
	defer f.Close()
	for lines := json.NewDecoder(f); lines.More(); {
		var line struct{ Messages json.RawMessage }
		require.NoError(tb, lines.Decode(&line))
		logs = append(logs, line.Messages)
	}
	return logs
}

// overHTTP returns a function that has a real server give the reply to the request.
func overHTTP(tb testing.TB) func(ctx context.Context, request, reply string) error {
	var replies sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		reply, _ := replies.LoadAndDelete(r.URL.RawQuery)
		_, _ = io.WriteString(w, reply.(string))
	}))
	tb.Cleanup(server.Close)
	return func(ctx context.Context, request, reply string) error {
		id := rand.Text()
		replies.Store(id, reply)
		_, err := post(ctx, nil, server.URL+"/v1/chat/completions?"+id, request)
		return err
	}
}

func TestTauBenchHeldAgain(t *testing.T) {
	send := overHTTP(t)
	counts := map[string]int{}
	for _, log := range tauBench(t) {
		var raw []json.RawMessage
		var plain []struct {
			Role, Content string
			ToolCalls     []struct {
				Function struct{ Name, Arguments string }
			} `json:"tool_calls"`
		}
		require.NoError(t, json.Unmarshal(log, &raw))
		require.NoError(t, json.Unmarshal(log, &plain))
		var want []trace.ToolCall // here each result directly follows its tool call
		for i, m := range plain {
			for j, c := range m.ToolCalls {
				f := c.Function
				want = append(want, trace.ToolCall{Name: f.Name, Arguments: f.Arguments, Result: plain[i+1+j].Content})
				if last := &want[len(want)-1]; strings.HasPrefix(last.Result, "Error") {
					last.Error = last.Result
				}
			}
		}

		messages, err := dialect.ReadMessages(log)
		require.NoError(t, err)
		require.Equal(t, want, trace.FromSteps(observe.Transcript(messages)).ToolCalls, "read as a log")

		r := trace.Record(t.Context())
		require.NoError(t, hold(r, raw, send))
		if plain[len(plain)-1].Role == "tool" { // no request carries that result
			want[len(want)-1].Result, want[len(want)-1].Error = "", ""
		}
		got := r.Trace()
		require.Equal(t, want, got.ToolCalls)
		for _, s := range got.Steps {
			counts[string(s.Kind)]++
			if s.NoResult {
				counts["no result"]++
			}
			if s.Model != nil && s.Model.Continues > 0 {
				for _, m := range s.Model.Messages {
					require.Equal(t, "user", m.Role, "only the user's words are new")
				}
			}
		}
	}
	assert.Equal(t, map[string]int{"model": 1381, "tool": 621, "no result": 20}, counts)
}
