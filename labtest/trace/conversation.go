package trace

import (
	"context"
	"slices"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

type conversationKey struct{}

type conversation struct {
	id    string
	turns []Turn
}

// WithHistory returns a context for the next turn of a conversation. Sessions
// and multi-turn evals call it; so can a server that hosts the same agent. The
// caller must not change the turns afterwards.
func WithHistory(ctx context.Context, id string, turns []Turn) context.Context {
	return context.WithValue(ctx, conversationKey{}, conversation{id, turns})
}

// History returns the earlier turns of the conversation that ctx belongs to,
// oldest first and without those that failed. Outside one it returns nil.
func History(ctx context.Context) []Turn {
	c, _ := ctx.Value(conversationKey{}).(conversation)
	return slices.Clone(c.turns)
}

// ConversationID returns a key under which an agent can keep state of its own.
// It is new for each session, cleared history, case and trial, and empty
// outside a conversation.
func ConversationID(ctx context.Context) string {
	c, _ := ctx.Value(conversationKey{}).(conversation)
	return c.id
}

// TurnEnd is how much a [Trace] held when a turn ended.
type TurnEnd struct{ ToolCalls, Documents int }

// During returns the steps, tool calls and documents of Turns[i] alone, with the
// transcript up to and including that turn.
func (t Trace) During(i int) Trace {
	part := Trace{Turns: slices.Clip(t.Turns[:i+1]), Steps: steps.During(t.Steps, i)}
	if i < len(t.TurnEnds) {
		var start TurnEnd
		if i > 0 {
			start = t.TurnEnds[i-1]
		}
		part.ToolCalls = slices.Clip(t.ToolCalls[start.ToolCalls:t.TurnEnds[i].ToolCalls])
		part.Documents = slices.Clip(t.Documents[start.Documents:t.TurnEnds[i].Documents])
	}
	return part
}
