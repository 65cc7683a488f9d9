package audit

import (
	"context"
	"sync/atomic"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// watched is the user's scorer. It learns what that reads, and keeps it from writing.
type watched struct {
	inner score.Scorer
	// checked, if it is set, is given each case with the answers that the scorer expects.
	checked func(score.Sample[any, any])
	open    bool // some scorer is the user's own, and so tells nothing of what it reads
	probing bool // try to find that out, where it gives less than 1

	readTrace atomic.Bool
	accepting atomic.Bool // it took outputs for new golden files, and compared nothing
}

// Check implements [score.Checker].
func (w *watched) Check(ctx context.Context, s score.Sample[any, any]) error {
	if err := score.Check(ctx, w.inner, s); err != nil || w.checked == nil {
		return err
	}
	scope.Declare(ctx, func(d *scope.Declared) {
		if w.open = d.Open; d.Expected != nil {
			s.Expected, s.Accepted, s.NoExpected = d.Expected, nil, false
		}
	})
	w.checked(s)
	return nil
}

// Score implements [score.Scorer].
func (w *watched) Score(ctx context.Context, s score.Sample[any, any]) (score.Score, error) {
	defer scope.From(ctx).Note(func(n *scope.Notes) {
		if n.Traced != nil {
			w.readTrace.Store(true)
		}
		if n.Updates != nil {
			n.Updates = nil
			w.accepting.Store(true)
		}
	})
	got, err := w.inner.Score(ctx, s)
	if w.probing && w.open && (err != nil || got.Value < 1) {
		s.Trace = withDecoy(s.Trace)
		again, errAgain := w.inner.Score(ctx, s)
		if again.Value != got.Value || again.Reason != got.Reason || (err == nil) != (errAgain == nil) {
			w.readTrace.Store(true)
		}
	}
	return got, err
}

// withDecoy returns the trace of an agent that did something. A scorer that then
// answers otherwise reads the trace.
func withDecoy(t trace.Trace) trace.Trace {
	decoy := trace.Record(context.Background())
	trace.Tool(decoy, trace.ToolCall{Name: "audit", Arguments: "{}"})
	trace.Retrieved(decoy, trace.Document{ID: "audit", Text: "audit"})
	trace.Tokens(decoy, 1, 1)
	for _, turn := range t.Turns {
		trace.Exchanged(decoy, turn)
	}
	return decoy.Trace()
}
