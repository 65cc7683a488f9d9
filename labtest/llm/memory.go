package llm

import (
	"context"
	"sync"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/internal/wire/compose"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// memory keeps the tool calls of each turn of a conversation. The history that
// an agent is given has only the words, and a model that has forgotten what its
// tools said is not the model that users will meet.
type memory struct {
	rounds sync.Map // of []compose.Round, by turnKey
}

type turnKey struct {
	conversation, system, said string
	message                    int
}

func keyOf(ctx context.Context, r compose.Request, message int) turnKey {
	return turnKey{trace.ConversationID(ctx), r.System, r.Messages[message].Text, message}
}

// recall puts their tool calls back into the earlier turns of r.
func (m *memory) recall(ctx context.Context, r compose.Request) {
	for i := range len(r.Messages) - 1 {
		if rounds, ok := m.rounds.Load(keyOf(ctx, r, i)); ok {
			r.Messages[i].Rounds = rounds.([]compose.Round)
		}
	}
}

// keep remembers the tool calls of the last turn of r, until the case ends.
func (m *memory) keep(ctx context.Context, r compose.Request) {
	last := len(r.Messages) - 1
	key := keyOf(ctx, r, last)
	if key.conversation == "" {
		return
	}
	m.rounds.Store(key, r.Messages[last].Rounds)
	if call := scope.From(ctx); call != nil {
		context.AfterFunc(call, func() { m.rounds.Delete(key) })
	}
}
