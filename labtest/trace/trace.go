package trace

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/golabtest/go-labtest/internal/steps"
)

// Trace is what an agent reported during one call.
type Trace struct {
	Steps     []Step     // in order of start; the four lists below are read from them
	ToolCalls []ToolCall // in the order reported
	Documents []Document // in the order reported, best first
	Turns     []Turn     // the transcript, if the call was a conversation
	TurnEnds  []TurnEnd  // one for each turn; see [Trace.During]
	Usage     Usage
	// FirstToken is when the first token arrived, or zero. It includes the
	// Replayed time that had passed by then.
	FirstToken time.Time
	// Replayed is how long the work that was served from recordings first took.
	Replayed time.Duration
}

// ToolCall is one use of a tool.
type ToolCall struct {
	Name      string
	Arguments string // JSON; see [Args]
	Result    string
	Error     string
}

// Document is one retrieved document.
type Document struct {
	ID   string
	Text string
}

// Turn is one exchange of a conversation.
type Turn struct {
	User  string
	Agent string
	Error string
}

// Usage is what a call spent. A count means nothing unless its flag is set:
// unknown is not zero.
type Usage struct {
	TokensIn, TokensOut int
	TokensCached        int // the part of TokensIn that was read from a cache
	CostUSD             float64
	HasTokens, HasCost  bool
	// Incomplete is set when part of the spending is unknown; see [Unmetered].
	Incomplete bool
}

// Tool reports a tool call.
func Tool(ctx context.Context, call ToolCall) {
	update(ctx, func(t *Trace) {
		t.Steps = append(t.Steps, steps.FromLists([]steps.ToolCall{steps.ToolCall(call)}, nil, nil)...)
	})
}

// Args renders a tool's arguments as JSON, for [ToolCall.Arguments]. A value
// that JSON cannot hold is rendered by package fmt.
func Args(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		return fmt.Sprintf("%+v", v)
	}
	return string(text)
}

// Retrieved reports documents that the agent retrieved, best first.
func Retrieved(ctx context.Context, docs ...Document) {
	var documents []steps.Document
	for _, d := range docs {
		documents = append(documents, steps.Document(d))
	}
	update(ctx, func(t *Trace) { t.Steps = append(t.Steps, steps.FromLists(nil, documents, nil)...) })
}

// Exchanged reports one turn of a conversation.
func Exchanged(ctx context.Context, turn Turn) {
	update(ctx, func(t *Trace) {
		// The turn adopts the steps since the last one.
		at := len(t.Steps)
		for at > 0 && t.Steps[at-1].Parent == steps.NoParent && t.Steps[at-1].Turn == nil {
			at--
		}
		t.Steps = slices.Insert(t.Steps, at, steps.FromLists(nil, nil, []steps.Turn{steps.Turn(turn)})...)
		for i := at + 1; i < len(t.Steps); i++ {
			t.Steps[i].Parent = at
		}
	})
}

// Tokens adds to the tokens that the call sent and received. A negative count
// is treated as [Unmetered].
func Tokens(ctx context.Context, in, out int) {
	if in < 0 || out < 0 {
		Unmetered(ctx)
		return
	}
	update(ctx, func(t *Trace) {
		t.Usage.TokensIn += in
		t.Usage.TokensOut += out
		t.Usage.HasTokens = true
	})
}

// Cost adds to what the call cost, in US dollars. An amount that is negative
// or not finite is treated as [Unmetered].
func Cost(ctx context.Context, usd float64) {
	const most = 1e15 // keeps every total finite
	if !(usd >= 0 && usd <= most) {
		Unmetered(ctx)
		return
	}
	update(ctx, func(t *Trace) {
		t.Usage.CostUSD += usd
		t.Usage.HasCost = true
	})
}

// Unmetered reports a model call whose usage is unknown. The run's totals are
// then lower bounds, and a gate that caps them does not pass.
func Unmetered(ctx context.Context) {
	update(ctx, func(t *Trace) { t.Usage.Incomplete = true })
}

// Unpriced reports a model call whose tokens are known but whose price is not.
// It counts as [Unmetered] only if some other part of the call reports a [Cost].
func Unpriced(ctx context.Context) {
	eachRecorder(ctx, func(r *Recorder) { r.unpriced = true })
}

// FirstToken reports that the first token has just arrived. Only the first
// report of a call counts.
func FirstToken(ctx context.Context) {
	update(ctx, func(t *Trace) {
		if t.FirstToken.IsZero() {
			t.FirstToken = time.Now().Add(t.Replayed)
		}
	})
}

// Replayed reports that work which first took d was served from a recording or
// a cache. The time counts as latency, and the run is marked as replayed.
func Replayed(ctx context.Context, d time.Duration) {
	update(ctx, func(t *Trace) { t.Replayed += max(d, 1) })
}
