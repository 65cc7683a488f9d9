package journal

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Source is who made a [Report].
type Source uint8

// The sources of a report.
const (
	ByHand Source = iota // the agent, through package trace
	Client               // package llm, which makes its own model calls and runs its own tools
	Wire                 // the model traffic
	Spans                // a tracing library
)

// Report is what one source knows of one event.
type Report struct {
	// Step is without its times and its Model. Its Parent is an earlier report.
	// With no Kind, the report gives no step.
	steps.Step
	Source Source
	// The times are on the clock of [Now], and 0 where unknown.
	Start, End, FirstToken time.Duration

	CallID string // the model's id for a tool call
	Agent  bool   // the span is the whole work of an agent
	Call   *Call  // for a model call; not changed once reported
}

// Report implements [Reporter], for an event that is over.
func (r *Report) Report() Report { return *r }

// Call is a request to a model, with its reply.
type Call struct {
	Messages []*Message // the whole request, from one [Pool]
	Tools    []string
	Previous string // the ID of a reply that Messages continues

	ID, Model string   // as the reply gives them
	Reply     *Message // nil if there is none
	Reasoning string
	Finish    string
	// Unreadable is set if a reply came and its tool calls are not known, and
	// OtherAPI too if that is because no reply of its API can be read.
	Unreadable, OtherAPI bool

	Tokens Tokens
	Billed bool     // the model may have run, so tokens that are unknown are missing from the total
	Price  *Price   // in place of the run's price for the model
	Cost   *float64 // as the source gives it, for a model with no price
}

// Tokens is the usage of one model call.
type Tokens struct {
	In           int // with those read from a cache or written to one
	Out          int // with reasoning
	Cached       int
	CacheWritten int
	Known        bool
}

// The roles of a [Message].
const (
	System    = "system"
	User      = "user"
	Assistant = "assistant"
	Tool      = "tool"
)

// Message is one message of a conversation. Each result of a tool is a message
// of its own, whatever the API. Reasoning is left out, and an image or a file
// is a word in brackets.
type Message struct {
	Role      string
	Text      string
	ToolCalls []ToolCall // of the assistant

	// For the result of a tool call.
	CallID, Name string // either may be empty
	IsError      bool
}

// ToolCall is a model's request for a tool.
type ToolCall struct {
	ID        string // may be empty, and may repeat in a conversation
	Name      string
	Arguments string // JSON, unless the model failed to write that
	// Server marks a tool that the provider ran itself, such as a web search.
	// Only such a call can come with a Result or an Error.
	Server        bool
	Result, Error string
}

// A Pool keeps one copy of each message, so that equal messages have equal
// pointers. The zero Pool is ready, and safe for concurrent use.
type Pool struct {
	// Latest is for a reader of requests, which repeat each other, to keep its last one.
	Latest atomic.Value

	mu   sync.Mutex
	kept map[messageKey][]*Message
}

type messageKey struct {
	role, text, callID, name string
	isError                  bool
	firstCall                ToolCall
}

// Keep returns the pool's copies of the messages.
func (p *Pool) Keep(messages []Message) []*Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.kept == nil {
		p.kept = map[messageKey][]*Message{}
	}
	list := make([]*Message, len(messages))
	for i := range messages {
		m := &messages[i]
		key := messageKey{role: m.Role, text: m.Text, callID: m.CallID, name: m.Name, isError: m.IsError}
		if len(m.ToolCalls) > 0 {
			key.firstCall = m.ToolCalls[0]
		}
		alike := p.kept[key]
		at := slices.IndexFunc(alike, func(kept *Message) bool { return slices.Equal(kept.ToolCalls, m.ToolCalls) })
		if at < 0 {
			at, alike = len(alike), append(alike, new(*m))
			p.kept[key] = alike
		}
		list[i] = alike[at]
	}
	return list
}

// Timed is a report that starts when it is made and ends later.
type Timed struct {
	mu     sync.Mutex
	report Report
}

// Begin notes an event that starts now, and returns the context for the events
// inside it. Outside an eval it returns ctx and nil.
func Begin(ctx context.Context, r Report) (context.Context, *Timed) {
	if From(ctx) == nil {
		return ctx, nil
	}
	r.Start = Now()
	t := &Timed{report: r}
	return Add(ctx, t).Within(ctx), t
}

// Finish ends the event, with any change to its report. Only the first call counts.
func (t *Timed) Finish(change func(*Report)) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.report.End == 0 {
		t.report.End = Now()
		change(&t.report)
	}
}

// Report implements [Reporter].
func (t *Timed) Report() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.report
}
