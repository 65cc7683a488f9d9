package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/labtest/trace"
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
	ErrTruncated = errors.New("the reply was truncated at the token limit")
	ErrRefused   = errors.New("the provider refused to answer")
)

// Agent returns an agent that puts each input to the model, under a system
// prompt that may be empty. In a session or a conversation it also sends the
// earlier turns that were answered.
func Agent(model Model, system string) func(context.Context, string) (string, error) {
	return func(ctx context.Context, input string) (string, error) {
		return ask(ctx, model, Request{System: system}, input)
	}
}

// AgentAs is [Agent] for structured output: the model is held to a JSON Schema
// (see [Request]), and its answer is decoded into O by encoding/json.
func AgentAs[O any](model Model, system, schema string) func(context.Context, string) (O, error) {
	return func(ctx context.Context, input string) (O, error) {
		var out O
		text, err := ask(ctx, model, Request{System: system, Schema: schema}, input)
		if err != nil {
			return out, err
		}
		if err := json.Unmarshal([]byte(text), &out); err != nil {
			return *new(O), fmt.Errorf("llm: the answer is no %T: %w: %s", out, err, excerpt(text))
		}
		return out, nil
	}
}

func ask(ctx context.Context, model Model, r Request, input string) (string, error) {
	if model == nil {
		return "", unworkable(ctx, errors.New("llm: the model is nil: make one with llm.OpenAI, llm.Anthropic or llm.Func"))
	}
	for _, turn := range trace.History(ctx) {
		if turn.Agent != "" { // providers refuse an empty message
			r.Messages = append(r.Messages, Message{User, turn.User}, Message{Assistant, turn.Agent})
		}
	}
	r.Messages = append(r.Messages, Message{User, input})
	return model.Generate(ctx, r)
}

// excerpt fits a server's text into an error. Mask credentials first: a clipped
// key would no longer be found.
func excerpt(text string) string { return safetext.Line(safetext.Clip(text, 600)) }
