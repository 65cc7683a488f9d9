package capture_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/capture"
	"github.com/golabtest/go-labtest/labtest/trace"
)

const (
	chatURL = "http://model.test/v1/chat/completions"
	stream  = "text/event-stream"
)

// serve is a transport that stands for a server.
type serve func(*http.Request) (*http.Response, error)

func (s serve) RoundTrip(r *http.Request) (*http.Response, error) { return s(r) }

func answer(status int, contentType, body string) serve {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{
			StatusCode: status, Header: http.Header{"Content-Type": {contentType}},
			Body: io.NopCloser(strings.NewReader(body)),
		}, nil
	}
}

func ok(body string) serve { return answer(http.StatusOK, "application/json", body) }

// post makes a captured request, and returns the body that the agent got.
func post(ctx context.Context, server http.RoundTripper, url, body string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	resp, err := (&http.Client{Transport: capture.Transport(server)}).Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	got, err := io.ReadAll(resp.Body)
	return string(got), err
}

// chat holds one exchange of chat completions, of 10 tokens in and 2 out.
func chat(tb testing.TB, ctx context.Context, reply string, messages ...string) {
	_, err := post(ctx, ok(completion(reply)), chatURL, request(messages...))
	require.NoError(tb, err)
}

func request(messages ...string) string {
	return `{"model":"m","tools":[{"function":{"name":"find"}}],"messages":[` + strings.Join(messages, ",") + `]}`
}

func completion(message string) string {
	return `{"choices":[{"message":` + message + `,"finish_reason":"stop"}],
		"usage":{"prompt_tokens":10,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4}}}`
}

func says(role, text string) string { return fmt.Sprintf(`{"role":%q,"content":%q}`, role, text) }

func call(id, name, arguments string) string {
	return fmt.Sprintf(`{"id":%q,"function":{"name":%q,"arguments":%q}}`, id, name, arguments)
}

func asks(calls ...string) string {
	return `{"role":"assistant","tool_calls":[` + strings.Join(calls, ",") + `]}`
}

func result(id, text string) string {
	return fmt.Sprintf(`{"role":"tool","tool_call_id":%q,"content":%q}`, id, text)
}

var (
	question = says("user", "q")
	done     = says("assistant", "done")
	find     = asks(call("1", "find", `{"n":1}`))
)

// outline gives each step as its kind and name, after a dot for each ancestor.
func outline(t trace.Trace) (lines []string) {
	for _, s := range t.Steps {
		line := string(s.Kind) + " " + s.Name
		for p := s.Parent; p != trace.NoParent; p = t.Steps[p].Parent {
			line = "." + line
		}
		lines = append(lines, line)
	}
	return lines
}

// hold holds a logged conversation again, with the history in each request.
func hold(
	ctx context.Context, messages []json.RawMessage, send func(ctx context.Context, request, reply string) error,
) error {
	var history []string
	for _, m := range messages {
		if bytes.Contains(m, []byte(`"role":"assistant"`)) || bytes.Contains(m, []byte(`"role": "assistant"`)) {
			if err := send(ctx, request(history...), completion(string(m))); err != nil {
				return err
			}
		}
		history = append(history, string(m))
	}
	return nil
}
