// Package trace lets an agent tell an eval what it did: the tools it called,
// the documents it retrieved, and the tokens and money it spent.
//
// Reports travel through the context that the agent was given:
//
//	func (b *Bot) Answer(ctx context.Context, question string) (string, error) {
//		docs := b.search(question)
//		trace.Retrieved(ctx, trace.Document{ID: docs[0].ID, Text: docs[0].Text})
//		...
//		trace.Tokens(ctx, usage.In, usage.Out)
//	}
//
// Scorers read the resulting [Trace], and gates read its totals as tokens_in,
// tokens_out and cost_usd.
//
// The package is meant for production code. It imports only the standard
// library, every function is safe for concurrent use, and outside an eval each
// does nothing.
package trace
