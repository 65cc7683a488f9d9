package trace

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Trace is what an agent reported during one call.
type Trace struct {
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
	CostUSD             float64
	HasTokens, HasCost  bool
	// Incomplete is set when part of the spending is unknown; see [Unmetered].
	Incomplete bool
}

// Tool reports a tool call.
func Tool(ctx context.Context, call ToolCall) {
	update(ctx, func(t *Trace) { t.ToolCalls = append(t.ToolCalls, call) })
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
	update(ctx, func(t *Trace) { t.Documents = append(t.Documents, docs...) })
}

// Exchanged reports one turn of a conversation.
func Exchanged(ctx context.Context, turn Turn) {
	update(ctx, func(t *Trace) {
		t.Turns = append(t.Turns, turn)
		t.TurnEnds = append(t.TurnEnds, TurnEnd{len(t.ToolCalls), len(t.Documents)})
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
