// Package trace is what an agent did in one call: a tree of timed steps, with
// the tokens and money it spent.
//
// Package capture reads model calls and tool calls off the wire, so most agents
// need report nothing. What no model sees, an agent can report through the
// context that it was given:
//
//	func (b *Bot) Answer(ctx context.Context, question string) (string, error) {
//		ctx, end := trace.Span(ctx, "answer")
//		defer end()
//		docs := b.search(question)
//		trace.Retrieved(ctx, trace.Document{ID: docs[0].ID, Text: docs[0].Text})
//		...
//	}
//
// Scorers read the resulting [Trace], and gates read its totals, such as
// tool_calls, tokens_in and cost_usd.
//
// The package is meant for production code. It depends only on the standard
// library, every function is safe for concurrent use, and outside an eval each
// does nothing.
package trace
