package labtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// A Session is a conversation with an agent, kept as it goes. It needs no test.
// Make one with [NewSession]; it is safe for concurrent use.
type Session struct {
	name  string
	agent Agent[string, string]
	floor chan struct{} // held for a whole exchange

	mu      sync.Mutex
	id      string
	entries []Entry
	turns   []trace.Turn // what the agent is told; only ever appended to
}

// Entry is one exchange of a [Session].
type Entry struct {
	Timestamp time.Time `json:"timestamp"` // when the prompt was sent
	Prompt    string    `json:"prompt"`
	Response  string    `json:"response"`
	Error     string    `json:"error,omitempty"` // why the exchange failed
	// Metadata has latency_ms and, if the agent reported them to package trace,
	// tokens_in, tokens_out and cost_usd, each a float64, and tools, a []any of names.
	Metadata map[string]any `json:"metadata"`
}

// NewSession starts a conversation. The agent can read its earlier turns with
// [trace.History].
func NewSession(name string, agent Agent[string, string]) *Session {
	return &Session{name: name, agent: agent, floor: make(chan struct{}, 1), id: rand.Text()}
}

// Name returns the name that the session was given.
func (s *Session) Name() string { return s.name }

// Interact sends a prompt to the agent and records the exchange, even if it
// fails. Concurrent calls take turns, so that each sees all the earlier ones; a
// call whose context ends while it waits sends and records nothing.
func (s *Session) Interact(ctx context.Context, prompt string) (response string, err error) {
	if s.agent == nil {
		return "", errors.New("labtest: the session has no agent: pass one to NewSession")
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	select {
	case s.floor <- struct{}{}:
		defer func() { <-s.floor }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	s.mu.Lock()
	id, earlier := s.id, s.turns
	s.mu.Unlock()

	recorder, start := trace.Record(trace.WithHistory(ctx, id, earlier)), time.Now()
	defer func() {
		entry := Entry{Timestamp: start.Round(0), Prompt: prompt, Response: response,
			Metadata: entryMetadata(time.Since(start), recorder.Trace())}
		if err != nil {
			entry.Error = failureOfTurn(err)
		}
		s.keep(id, entry)
	}()
	err = errNoReturn // stands if the agent panics
	return s.agent(recorder, prompt)
}

var errNoReturn = errors.New("the agent panicked, or ended its goroutine")

// failureOfTurn is never empty, since that would read as success.
func failureOfTurn(err error) string { return cmp.Or(err.Error(), "the agent failed") }

func entryMetadata(took time.Duration, reported trace.Trace) map[string]any {
	m := map[string]any{"latency_ms": float64(took+reported.Replayed) / float64(time.Millisecond)}
	if u := reported.Usage; u.HasTokens {
		m["tokens_in"], m["tokens_out"] = float64(u.TokensIn), float64(u.TokensOut)
	}
	if reported.Usage.HasCost {
		m["cost_usd"] = reported.Usage.CostUSD
	}
	if len(reported.ToolCalls) > 0 {
		m["tools"] = convert(reported.ToolCalls, func(call trace.ToolCall) any { return call.Name })
	}
	return m
}

// keep adds an exchange, unless its conversation was cleared in the meantime.
func (s *Session) keep(id string, e Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id == s.id {
		s.add(e)
	}
}

func (s *Session) add(e Entry) {
	s.entries = append(s.entries, e)
	if e.Error == "" {
		s.turns = append(s.turns, trace.Turn{User: e.Prompt, Agent: e.Response})
	}
}

// History returns a copy of the exchanges, oldest first.
func (s *Session) History() []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return deep.Copy(s.entries)
}

// ClearHistory starts a new conversation. An exchange that is under way belongs
// to the old one, and is not kept.
func (s *Session) ClearHistory() { s.restart(nil) }

func (s *Session) restart(entries []Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.id, s.entries, s.turns = rand.Text(), nil, nil
	for _, e := range entries {
		s.add(e)
	}
}
