package trace

import "github.com/golabtest/go-labtest/internal/steps"

// Step is one thing that an agent did: a model call, a tool call, a retrieval or
// a span.
type Step = steps.Step

// FromSteps returns the trace that has these steps, with the lists that are read
// from them. Its Usage is left for the caller to set.
func FromSteps(list []Step) Trace {
	t := Trace{Steps: list}
	for _, call := range steps.ToolCalls(list) {
		t.ToolCalls = append(t.ToolCalls, ToolCall(call))
	}
	for _, document := range steps.Documents(list) {
		t.Documents = append(t.Documents, Document(document))
	}
	turns, ends := steps.Turns(list)
	for i := range turns {
		t.Turns, t.TurnEnds = append(t.Turns, Turn(turns[i])), append(t.TurnEnds, TurnEnd(ends[i]))
	}
	return t
}
