// Package compose writes the requests of the model APIs, as package dialect
// reads their replies.
//
// Users' recordings are found by the body of a request, so what is written for
// a given [Request] must not change from one release to the next.
package compose

import (
	"encoding/json"
	"maps"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
	"github.com/golabtest/go-labtest/labtest/media"
)

type object = map[string]any

// Request is a request in the terms that the APIs have in common.
type Request struct {
	Model    string
	Params   map[string]any // further top-level fields; the token limit is max_tokens
	Stream   bool
	System   string
	Messages []Message
	Schema   string // valid JSON, or ""
	Tools    []Tool
	Avoid    Feature
}

// Message is one turn. Its media come before its text.
type Message struct {
	Role   string
	Text   string
	Media  []media.File
	Rounds []Round // of tool calls, which followed it
}

// Tool is a function that the model is offered.
type Tool struct {
	Name, Description string
	Schema            string // valid JSON
}

// Round is a reply that asked for tools, and what they gave back.
type Round struct {
	Turn    []jsontext.Value // see [dialect.Reply]
	Results []Result         // in the order of the tool calls
}

// Result is what one tool call gave back.
type Result struct {
	CallID  string
	Text    string
	Media   []media.File
	IsError bool
}

// Feature is a set of things that only some servers of chat completions take.
type Feature uint32

// The features, each with what is written in its place if it is avoided.
const (
	MaxTokens     Feature = 1 << iota // max_completion_tokens
	StreamOptions                     // nothing
	JSONSchema                        // json_object, and the schema in the system prompt
)

// Body returns the body of r for an API.
func Body(api dialect.API, r Request) ([]byte, error) {
	body := object{"model": r.Model}
	maps.Copy(body, r.Params)
	if r.Stream {
		body["stream"] = true
	}
	if n := len(r.Messages); n > 0 && len(r.Messages[n-1].Rounds) > 0 && forcesTool(body["tool_choice"]) {
		delete(body, "tool_choice") // or the model could never answer
	}
	switch api {
	case dialect.Anthropic:
		fillAnthropic(body, r)
	case dialect.Responses:
		fillResponses(body, r)
	default:
		fillChat(body, r)
	}
	return json.Marshal(body)
}

// Embeddings returns the body of a request to OpenAI's embeddings API.
func Embeddings(model string, params map[string]any, texts []string) ([]byte, error) {
	body := object{"model": model, "input": texts}
	maps.Copy(body, params)
	return json.Marshal(body)
}

// turn is a message as every API takes it.
type turn struct {
	Role    string `json:"role"`
	Content any    `json:"content"` // text, or a list of parts
}

// partWriter writes the parts of a message in the form of one API.
type partWriter struct {
	textType string
	file     func(media.File) object
}

// content returns plain text if it can, which is the form that all servers take.
func (w partWriter) content(text string, files []media.File) any {
	if len(files) == 0 {
		return text
	}
	var parts []object
	for _, f := range files {
		parts = append(parts, w.file(f))
	}
	if text != "" { // providers refuse an empty part
		parts = append(parts, object{"type": w.textType, "text": text})
	}
	return parts
}

func (w partWriter) appendTurns(list []any, messages []Message, appendRound func([]any, Round) []any) []any {
	for _, m := range messages {
		list = append(list, turn{m.Role, w.content(m.Text, m.Media)})
		for _, round := range m.Rounds {
			list = appendRound(list, round)
		}
	}
	return list
}

func appendRaw(list []any, values []jsontext.Value) []any {
	for _, value := range values {
		list = append(list, value)
	}
	return list
}

// addTools offers the tools after any that came as a parameter, such as the
// provider's own web search.
func addTools(body object, tools []Tool, write func(Tool) object) {
	if len(tools) == 0 {
		return
	}
	list := as[[]any](body["tools"])
	for _, t := range tools {
		list = append(list, write(t))
	}
	body["tools"] = list
}

// function is a tool as both of OpenAI's APIs describe it.
func function(t Tool) object {
	return object{"name": t.Name, "description": t.Description, "parameters": json.RawMessage(t.Schema)}
}

// setInside sets a field of an object in the body, and keeps the user's other fields.
func setInside(body object, outer, name string, value any) {
	fields := object{}
	maps.Copy(fields, as[object](body[outer]))
	fields[name] = value
	body[outer] = fields
}

func rename(body object, from, to string) {
	if value, set := body[from]; set {
		delete(body, from)
		if _, set := body[to]; !set {
			body[to] = value
		}
	}
}

func forcesTool(choice any) bool {
	word := as[string](choice)
	if fields := as[object](choice); fields != nil {
		word = as[string](fields["type"])
	}
	return word != "" && word != "auto" && word != "none" && word != "allowed_tools"
}

// as returns a user's value as JSON would read it into a T, or else the zero T.
func as[T any](value any) (converted T) {
	if data, err := json.Marshal(value); err == nil {
		_ = json.Unmarshal(data, &converted)
	}
	return converted
}

func isPDF(f media.File) bool { return f.Type() == "application/pdf" }

// pdfName is made up, because OpenAI takes no file without a name.
const pdfName = "document.pdf"

// errorText marks a failed tool call for the APIs that have no field for that.
func (r Result) errorText() string {
	if r.IsError {
		return "Error: " + r.Text
	}
	return r.Text
}
