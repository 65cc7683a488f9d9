// Package traces says how far a trace can be trusted, for the scorers and the
// judges that grade one.
package traces

import (
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Reported reports whether the agent was seen at work. Spans don't count: the
// turns of a conversation are there even if the agent drops its context.
func Reported(t trace.Trace) bool {
	return len(t.ToolCalls)+len(t.Documents) > 0 || t.Usage != trace.Usage{} ||
		slices.ContainsFunc(t.Steps, func(s trace.Step) bool { return s.Kind != steps.Span })
}

// Unreadable returns an error if a model's reply could not be read, so that the
// trace may lack tool calls.
func Unreadable(t trace.Trace) error {
	for i, s := range t.Steps {
		if s.Model != nil && s.Model.Unreadable {
			return fmt.Errorf("the reply of the model call at step %d could not be read, "+
				"so it is unknown which tools it asked for", i+1)
		}
	}
	return nil
}
