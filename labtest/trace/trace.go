package trace

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/golabtest/go-labtest/internal/call/journal"
)

// Trace is what an agent reported during one call.
type Trace struct {
	Steps     []Step     // in order of start; the four lists below are read from them
	ToolCalls []ToolCall // in order of start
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

func report(ctx context.Context, step Step) {
	if journal.From(ctx) != nil {
		now := journal.Now()
		journal.Add(ctx, &journal.Report{Step: step, Start: now, End: now})
	}
}

// Span starts a named stretch of the agent's work, which lasts until end is
// called. The steps made with the returned context are its children.
func Span(ctx context.Context, name string) (inside context.Context, end func()) {
	inside, span := journal.Begin(ctx, journal.Report{Step: Step{Kind: SpanStep, Name: name}})
	if span == nil {
		return ctx, func() {}
	}
	return inside, func() { span.Finish(func(*journal.Report) {}) }
}

// Tool reports a tool call that is over. If the same call is also captured or
// has a span, it counts once, and what is reported here comes first.
func Tool(ctx context.Context, call ToolCall) {
	report(ctx, Step{
		Kind: ToolStep, Name: call.Name, Arguments: call.Arguments, Result: call.Result, Error: call.Error,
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
	if len(docs) == 0 || journal.From(ctx) == nil {
		return
	}
	documents := make([]StepDocument, len(docs))
	for i, d := range docs {
		documents[i] = StepDocument(d)
	}
	report(ctx, Step{Kind: RetrievalStep, Name: "retrieval", Documents: documents})
}

// Exchanged reports one turn of a conversation, once it is over. The steps since
// the turn before become its children.
func Exchanged(ctx context.Context, turn Turn) {
	report(ctx, Step{Kind: SpanStep, Name: "turn", Turn: new(StepTurn(turn))})
}

// Tokens adds to the tokens that the call sent and received. A negative count
// is treated as [Unmetered].
//
// An agent that reports tokens must report all that it spends outside package
// llm, since those that were captured or are in spans are then not added.
func Tokens(ctx context.Context, in, out int) {
	if in < 0 || out < 0 {
		Unmetered(ctx)
		return
	}
	journal.Spend(ctx, func(s *journal.Spending) {
		s.TokensIn += in
		s.TokensOut += out
		s.HasTokens = true
	})
}

// Cost adds to what the call cost, in US dollars. An amount that is negative
// or not finite is treated as [Unmetered]. Like [Tokens], it takes the place of
// what was captured.
func Cost(ctx context.Context, usd float64) {
	const most = 1e15 // keeps every total finite
	if !(usd >= 0 && usd <= most) {
		Unmetered(ctx)
		return
	}
	journal.Spend(ctx, func(s *journal.Spending) {
		s.CostUSD += usd
		s.HasCost = true
	})
}

// Unmetered reports a model call whose usage is unknown. The run's totals are
// then lower bounds, and a gate that caps them does not pass.
func Unmetered(ctx context.Context) {
	journal.Spend(ctx, func(s *journal.Spending) { s.Incomplete = true })
}

// Unpriced reports a model call whose tokens are known but whose price is not.
// It counts as [Unmetered] only if some other part of the call reports a [Cost].
func Unpriced(ctx context.Context) {
	journal.Spend(ctx, func(s *journal.Spending) { s.Unpriced = true })
}

// FirstToken reports that the first token has just arrived. Only the first
// report of a call counts.
func FirstToken(ctx context.Context) {
	journal.FirstToken(ctx)
}

// Replayed reports that work which first took d was served from a recording or
// a cache. The time counts as latency, and the run is marked as replayed.
func Replayed(ctx context.Context, d time.Duration) {
	journal.Replayed(ctx, max(d, 1))
}
