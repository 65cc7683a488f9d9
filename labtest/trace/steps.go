package trace

import (
	"slices"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Step is one thing that an agent did: a model call, a tool call, a retrieval or
// a span.
type Step = steps.Step

// The types of a [Step]'s fields.
type (
	// StepKind says what a step is.
	StepKind = steps.Kind
	// ModelCall is what a model call added to its conversation, and the reply.
	ModelCall = steps.ModelCall
	// Message is one message of a [ModelCall].
	Message = steps.Message
	// StepToolCall is a [ToolCall] as a [Message] holds it.
	StepToolCall = steps.ToolCall
	// StepDocument is a [Document] as a step holds it.
	StepDocument = steps.Document
	// StepTurn is a [Turn] as a step holds it.
	StepTurn = steps.Turn
	// StepUsage is a [Usage] as a [ModelCall] holds it.
	StepUsage = steps.Usage
)

// The kinds of step.
const (
	ModelStep     = steps.Model     // one request to a model, with its reply
	ToolStep      = steps.Tool      // one use of a tool
	RetrievalStep = steps.Retrieval // one search for documents
	SpanStep      = steps.Span      // a stretch of work, or a turn of a conversation
)

// NoParent is the Parent of a step at the top of the tree.
const NoParent = steps.NoParent

// FromSteps returns the trace that has these steps, with the lists that are read
// from them. Its Usage is left for the caller to set.
func FromSteps(list []Step) Trace {
	t := Trace{Steps: list}
	turnAt := NoParent
	for i := range list {
		s := &list[i]
		if s.Kind == ToolStep {
			t.ToolCalls = append(t.ToolCalls, ToolCall{s.Name, s.Arguments, s.Result, s.Error})
		}
		t.Documents = slices.Grow(t.Documents, len(s.Documents))
		for _, document := range s.Documents {
			t.Documents = append(t.Documents, Document(document))
		}
		// A turn comes before its own steps, and ends with the last of them.
		end := TurnEnd{len(t.ToolCalls), len(t.Documents)}
		if s.Turn != nil {
			t.Turns, t.TurnEnds, turnAt = append(t.Turns, Turn(*s.Turn)), append(t.TurnEnds, end), i
		} else if turnAt != NoParent && s.Parent >= turnAt {
			t.TurnEnds[len(t.TurnEnds)-1] = end
		}
	}
	return t
}
