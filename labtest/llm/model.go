package llm

import (
	"context"
	"errors"

	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/labtest/media"
)

// A Model answers a request with text. It is called from many goroutines, and
// reports what it spent through package trace.
type Model interface {
	Generate(context.Context, Request) (string, error)
}

// Func makes a [Model] of a function, such as one that calls another SDK.
type Func func(context.Context, Request) (string, error)

// Generate calls f.
func (f Func) Generate(ctx context.Context, r Request) (string, error) { return f(ctx, r) }

// Request is a conversation for a model to continue.
type Request struct {
	System   string // the system prompt, if any
	Messages []Message
	// Schema, if set, is the text of a JSON Schema that the server is to hold
	// the answer to. Providers want every property required, and
	// "additionalProperties": false.
	Schema string
	// Media is the images and PDFs that go with the last message, before its text.
	Media []media.File

	offer *offer
}

// Tools returns the tools that an [Agent] offers, if any. A model runs those
// that it needs before it answers, with [Tool.Call]. The agent fails if its
// model never looks at them, since a model that was offered no tool would pass
// every check that a tool is not called.
func (r Request) Tools() []Tool {
	if r.offer == nil {
		return nil
	}
	r.offer.seen.Store(true)
	return r.offer.tools
}

// Message is one turn of a conversation.
type Message struct {
	Role Role
	Text string
}

// Role says who wrote a message. The empty Role is [User].
type Role string

// The two sides of a conversation.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Errors for replies that hold no whole answer. Generate returns them wrapped,
// together with whatever text did arrive.
var (
	ErrTruncated    = errors.New("the reply was truncated at the token limit")
	ErrRefused      = errors.New("the provider refused to answer")
	ErrTooManySteps = errors.New("the model kept calling tools")
)

func excerpt(text string) string { return safetext.Line(safetext.Clip(text, 600)) }
