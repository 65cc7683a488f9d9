// Package standin is a stand-in for a model's server, for the project's tests.
// It speaks OpenAI's chat completions, Responses and embeddings, and Anthropic's
// messages, whole and streamed. The shapes follow the providers' API references
// as their Go SDKs state them, and compat/sdk checks that those SDKs read them.
// It shares no code with the clients that it tests.
package standin

import (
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
	return func(w http.ResponseWriter, r *http.Request) {
		hs[min(int(calls.Add(1)), len(hs))-1](w, r)
	}
}

// Says returns a model that always gives the same answer.
func Says(text string) http.HandlerFunc { return Model(func(string) string { return text }) }

// Counter returns a model that answers "reply 1", "reply 2" and so on.
func Counter() http.HandlerFunc {
	var calls atomic.Int64
	return Model(func(string) string { return fmt.Sprint("reply ", calls.Add(1)) })
}
