package record

import (
	"unicode/utf8"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// SavedCase is a [Case] as the JSON report holds it.
type SavedCase struct {
	Case
	Lists
	// Exact holds, by field, the bytes of any text that is not valid UTF-8.
	Exact map[string][]byte `json:"exact_base64,omitempty"`
}

var textFields = [...]string{"name", "input", "expected", "actual", "reason", "error", "source"}

func (c *Case) texts() [len(textFields)]*string {
	return [...]*string{&c.Name, &c.Input, &c.Expected, &c.Actual, &c.Reason, &c.Error, &c.Source}
}

// Set makes s hold c.
func (s *SavedCase) Set(c Case) {
	turns := steps.Turns(c.Steps)
	*s = SavedCase{Case: c, Lists: Lists{steps.ToolCalls(c.Steps), steps.Documents(c.Steps), turns}}
	for i, text := range s.texts() {
		if !utf8.ValidString(*text) {
			if s.Exact == nil {
				s.Exact = map[string][]byte{}
			}
			s.Exact[textFields[i]] = []byte(*text)
		}
	}
}

// Restore completes the case after s has been read.
func (s *SavedCase) Restore() {
	s.adopt(s.Lists)
	for i, text := range s.texts() {
		if exact, ok := s.Exact[textFields[i]]; ok {
			*text = string(exact)
		}
	}
}

// Lists is a trace as three flat lists. The JSON report has them beside the steps,
// for its readers, and records of version 1 have nothing else.
type Lists struct {
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	Documents []Document `json:"documents,omitempty"`
	Turns     []Turn     `json:"turns,omitempty"`
}

// adopt makes steps of the lists, if the trace has none.
func (t *Trace) adopt(l Lists) {
	if t.Steps == nil {
		t.Steps = steps.FromLists(l.ToolCalls, l.Documents, l.Turns)
	}
}
