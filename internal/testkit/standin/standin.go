// Package standin is a stand-in for a model's server, for the project's tests.
// It speaks OpenAI's chat completions and Anthropic's messages, whole and
// streamed. The shapes follow the providers' API references as their Go SDKs
// state them, and compat/sdk checks that those SDKs read them.
package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// The usage that every reply reports. TokensIn includes TokensCached, which
// Anthropic's replies count apart.
const (
	TokensIn     = 12
	TokensCached = 5
	TokensOut    = 7
)

type object = map[string]any

// Server is a stand-in on loopback.
type Server struct {
	URL   string // the base URL for Anthropic; OpenAI's adds /v1
	calls atomic.Int64
}

// Calls returns how many requests have arrived.
func (s *Server) Calls() int { return int(s.calls.Load()) }

// Serve starts a server that runs h until the test ends.
func Serve(tb testing.TB, h http.HandlerFunc) *Server {
	s := new(Server)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		h(w, r)
	}))
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Transport runs a handler with no network, as a synctest bubble needs.
type Transport http.HandlerFunc

// RoundTrip implements [http.RoundTripper].
func (t Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	t(w, r)
	return w.Result(), nil
}

// Fixed returns a handler that always sends the same reply, with headers given
// as names and values. A body that starts like an event stream is sent as one.
func Fixed(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if strings.HasPrefix(body, "data:") || strings.HasPrefix(body, "event:") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// Sequence returns a handler that uses each of hs in turn, and then the last for ever.
func Sequence(hs ...http.HandlerFunc) http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) { hs[min(int(calls.Add(1)), len(hs))-1](w, r) }
}

// Says returns a model that always gives the same answer.
func Says(text string) http.HandlerFunc { return Model(func(string) string { return text }) }

// Counter returns a model that answers "reply 1", "reply 2" and so on.
func Counter() http.HandlerFunc {
	var calls atomic.Int64
	return Model(func(string) string { return fmt.Sprint("reply ", calls.Add(1)) })
}

// Model returns a handler that answers the last message of each request.
func Model(answer func(prompt string) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var req struct {
			Model     string
			Stream    bool
			MaxTokens int `json:"max_tokens"`
			Options   struct {
				Usage bool `json:"include_usage"`
			} `json:"stream_options"`
			Messages []struct{ Content json.RawMessage }
		}
		anthropic := r.URL.Path == "/v1/messages"
		switch err := json.NewDecoder(r.Body).Decode(&req); {
		case !anthropic && r.URL.Path != "/v1/chat/completions":
			http.NotFound(w, r)
			return
		case err != nil, req.Model == "", len(req.Messages) == 0,
			anthropic && (req.MaxTokens == 0 || r.Header.Get("Anthropic-Version") == ""):
			Fixed(400, `{"type":"error","error":{"type":"invalid_request_error","message":"a required field is missing"}}`)(w, r)
			return
		}
		prompt := make([]struct{ Text string }, 1)
		if content := req.Messages[len(req.Messages)-1].Content; json.Unmarshal(content, &prompt[0].Text) != nil {
			_ = json.Unmarshal(content, &prompt)
		}
		out := reply{w, req.Model, answer(prompt[0].Text)}
		switch {
		case anthropic && req.Stream:
			out.messageEvents()
		case anthropic:
			out.whole(out.message([]object{{"type": "text", "text": out.text}}, "end_turn", TokensOut))
		case req.Stream:
			out.chunks(req.Options.Usage)
		default:
			message := object{"role": "assistant", "content": out.text, "refusal": nil}
			out.whole(out.completion("chat.completion", chatUsage, object{"index": 0, "message": message, "finish_reason": "stop"}))
		}
	}
}

type reply struct {
	w           http.ResponseWriter
	model, text string
}

func (r reply) whole(body object) {
	r.w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(r.w).Encode(body)
}

func (r reply) event(body object) {
	r.w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	if name, named := body["type"]; named {
		fmt.Fprintf(r.w, "event: %s\n", name)
	}
	data, _ := json.Marshal(body)
	fmt.Fprintf(r.w, "data: %s\n\n", data)
	_ = http.NewResponseController(r.w).Flush()
}

var chatUsage = object{
	"prompt_tokens": TokensIn, "completion_tokens": TokensOut, "total_tokens": TokensIn + TokensOut,
	"prompt_tokens_details": object{"cached_tokens": TokensCached},
}

func (r reply) completion(kind string, usage any, choices ...object) object {
	return object{"id": "chatcmpl-1", "object": kind, "created": 1, "model": r.model, "choices": append([]object{}, choices...), "usage": usage}
}

func (r reply) chunks(withUsage bool) {
	chunk := func(delta object, finish any) {
		r.event(r.completion("chat.completion.chunk", nil, object{"index": 0, "delta": delta, "finish_reason": finish}))
	}
	chunk(object{"role": "assistant", "content": ""}, nil)
	for word := range strings.SplitAfterSeq(r.text, " ") {
		chunk(object{"content": word}, nil)
	}
	chunk(object{}, "stop")
	if withUsage {
		r.event(r.completion("chat.completion.chunk", chatUsage))
	}
	fmt.Fprint(r.w, "data: [DONE]\n\n")
}

func (r reply) message(content []object, stop any, out int) object {
	return object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": r.model, "content": content, "stop_reason": stop,
		"usage": object{"input_tokens": TokensIn - TokensCached, "cache_read_input_tokens": TokensCached, "output_tokens": out},
	}
}

func (r reply) messageEvents() {
	r.event(object{"type": "message_start", "message": r.message([]object{}, nil, 1)})
	r.event(object{"type": "content_block_start", "index": 0, "content_block": object{"type": "text", "text": ""}})
	r.event(object{"type": "ping"})
	for word := range strings.SplitAfterSeq(r.text, " ") {
		r.event(object{"type": "content_block_delta", "index": 0, "delta": object{"type": "text_delta", "text": word}})
	}
	r.event(object{"type": "content_block_stop", "index": 0})
	r.event(object{"type": "message_delta", "delta": object{"stop_reason": "end_turn"}, "usage": object{"output_tokens": TokensOut}})
	r.event(object{"type": "message_stop"})
}
