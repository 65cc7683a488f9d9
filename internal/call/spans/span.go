// Package spans reads what an agent did from its spans, in the GenAI and
// OpenInference conventions and in the keys of ADK, Genkit and OpenLLMetry.
//
// It needs no OpenTelemetry package, so it serves both the spans of a running
// agent and those in a file.
package spans

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Span is a span as plain data.
type Span struct {
	TraceID, ID, ParentID string
	Name                  string
	Start, End            time.Time // End is zero while it lasts
	Error                 string
	Attributes            Attributes
}

// Attributes holds each value as text, and one that is no string as its JSON.
type Attributes map[string]string

// first returns the value of the first of the keys that has one.
func (a Attributes) first(keys ...string) string {
	for _, key := range keys {
		if value := a[key]; value != "" && value != "<not specified>" { // ADK's word for none
			return value
		}
	}
	return ""
}

func (a Attributes) number(keys ...string) (float64, bool) {
	n, err := strconv.ParseFloat(a.first(keys...), 64)
	if err != nil || !(n >= 0 && n <= math.MaxInt32) {
		return 0, false
	}
	return n, true
}

// list undoes the flattening of a list into keys of the form prefix.N.rest.
func (a Attributes) list(prefix string) (list []Attributes) {
	prefix += "."
	items := map[int]Attributes{}
	for key, value := range a {
		rest, ok := strings.CutPrefix(key, prefix)
		if !ok {
			continue
		}
		number, rest, _ := strings.Cut(rest, ".")
		if i, err := strconv.Atoi(number); err == nil {
			if items[i] == nil {
				items[i] = Attributes{}
			}
			items[i][rest] = value
		}
	}
	for _, i := range slices.Sorted(maps.Keys(items)) {
		list = append(list, items[i])
	}
	return list
}

// The kinds of span that are more than a stretch of work, by the word of any convention.
var kinds = map[string]steps.Kind{
	"chat": steps.Model, "generate_content": steps.Model, "text_completion": steps.Model,
	"completion": steps.Model, "llm": steps.Model, "model": steps.Model,
	"execute_tool": steps.Tool, "tool": steps.Tool, "tool.v2": steps.Tool,
	"retrieval": steps.Retrieval, "retriever": steps.Retrieval,
}

// Report returns what the span says, without its Parent. Messages go into pool.
func (s *Span) Report(pool *journal.Pool) journal.Report {
	a := s.Attributes
	word := strings.ToLower(a.first(
		"gen_ai.operation.name", "openinference.span.kind", "genkit:metadata:subtype",
		"llm.request.type", "traceloop.span.kind"))
	if word == "" && a["gcp.vertex.agent.llm_request"] != "" && a["gen_ai.request.model"] != "" {
		word = "chat" // ADK's call_llm
	}
	r := journal.Report{
		Step:   steps.Step{Kind: cmp.Or(kinds[word], steps.Span), Name: s.Name, Error: s.Error},
		Source: journal.Spans, Start: journal.At(s.Start), End: journal.At(s.End),
		Agent: word == "invoke_agent" || word == "agent",
	}
	switch r.Kind {
	case steps.Model:
		s.readModelCall(&r, pool)
	case steps.Tool:
		s.readToolCall(&r)
	case steps.Retrieval:
		r.Documents = a.documents()
	case steps.Span:
	}
	return r
}

func (s *Span) readToolCall(r *journal.Report) {
	a := s.Attributes
	name := cmp.Or(a.first("gen_ai.tool.name", "tool.name", "genkit:name", "traceloop.entity.name"),
		strings.TrimPrefix(s.Name, "execute_tool "))
	if name == "(merged tools)" { // ADK's summary of the tool calls beside it
		r.Kind = steps.Span
		return
	}
	r.Name, r.CallID = name, a.first("gen_ai.tool.call.id", "tool.id", "tool_call.id")
	r.Arguments = a.first("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args",
		"input.value", "genkit:input", "traceloop.entity.input")
	r.Result = a.first("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response",
		"output.value", "traceloop.entity.output")
	if output := a["genkit:output"]; output != "" {
		var multipart struct{ Output loose }
		if a["genkit:metadata:subtype"] != "tool.v2" || !decode(output, &multipart) {
			decode(output, &multipart.Output)
		}
		r.Result = string(multipart.Output)
	}
	r.NoResult = r.Result == "" && r.Error == ""
}

func (a Attributes) documents() (documents []steps.Document) {
	for _, d := range a.list("retrieval.documents") {
		documents = append(documents, steps.Document{ID: d["document.id"], Text: d["document.content"]})
	}
	type document struct {
		ID       loose
		Content  parts
		Metadata struct{ ID loose }
	}
	var found struct{ Documents []document }
	if !decode(a["gen_ai.retrieval.documents"], &found.Documents) {
		decode(a["genkit:output"], &found)
	}
	for _, d := range found.Documents {
		documents = append(documents, steps.Document{ID: string(cmp.Or(d.ID, d.Metadata.ID)), Text: d.Content.text()})
	}
	return documents
}

// decode reports whether text is JSON that fits into.
func decode(text string, into any) bool {
	return text != "" && json.Unmarshal([]byte(text), into) == nil
}

// loose is a value that may be text or any other JSON. It holds the text, or the JSON.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(l))
	}
	*l = loose(data)
	return nil
}
