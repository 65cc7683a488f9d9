package llm

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/labtest/media"
)

// A Model answers a request with text. It is called from many goroutines, and
// reports what it spent through package trace.
type Model interface {
	Generate(context.Context, Request) (string, error)
}

// Func makes a [Model] of a function, such as one that calls another SDK.
type Func func(context.Context, Request) (string, error)

// Generate calls f. It stops the run if f answers without having read the
// request's tools or media: a model that is offered no tool passes every check
// that a tool is not called, and a judge that is shown no image can only guess.
func (f Func) Generate(ctx context.Context, r Request) (string, error) {
	const advice = "or pass the Request on to a model of package llm"
	text, err := f(ctx, r)
	switch {
	case err != nil:
		return text, err
	case r.tools.overlooked():
		return "", abortRun(ctx, errors.New("llm: the model was never offered the tools: read Request.Tools, "+advice))
	case r.media.overlooked():
		return "", abortRun(ctx, errors.New("llm: the model was never shown the files: read Request.Media, "+advice))
	}
	return text, nil
}

// Request is a conversation for a model to continue.
type Request struct {
	System   string // the system prompt, if any
	Messages []Message
	// Schema, if set, is the text of a JSON Schema that the server is to hold
	// the answer to. Providers want every property required, and
	// "additionalProperties": false.
	Schema string

	tools *enclosed[Tool]
	media *enclosed[media.File]
}

// Tools returns the tools that an [Agent] offers, if any. A model runs those
// that it needs before it answers, with [Tool.Call].
func (r Request) Tools() []Tool { return r.tools.take() }

// Media returns the images and PDFs that go with the last message, before its text.
func (r Request) Media() []media.File { return r.media.take() }

// WithMedia returns a copy of r that has these files as its [Request.Media].
func (r Request) WithMedia(files ...media.File) Request {
	r.media = enclose(files)
	return r
}

// enclosed is a part of a request that a model of the user's own may know
// nothing of. It tells whether the model took it.
type enclosed[T any] struct {
	items []T
	taken atomic.Bool
}

func enclose[T any](items []T) *enclosed[T] {
	if len(items) == 0 {
		return nil
	}
	return &enclosed[T]{items: items}
}

func (e *enclosed[T]) take() []T {
	if e == nil {
		return nil
	}
	e.taken.Store(true)
	return e.items
}

func (e *enclosed[T]) overlooked() bool { return e != nil && !e.taken.Load() }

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
