// Package dialect reads the requests and replies of the model APIs into one
// neutral form, for the model clients, the recorder, capture and chat logs.
//
// It works on bytes and imports no net/http, so package labtest can use it. The
// caller limits the size of what it passes.
package dialect

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/call/journal"
)

// These parts of the neutral form are in package journal, since spans give them too.
type (
	// Message is one message of a conversation.
	Message = journal.Message
	// ToolCall is a model's request for a tool.
	ToolCall = journal.ToolCall
	// Usage is the tokens of one reply.
	Usage = journal.Tokens
)

// The roles of a [Message].
const (
	System    = journal.System
	User      = journal.User
	Assistant = journal.Assistant
	Tool      = journal.Tool
)

// API is one of the wire formats.
type API string

// The APIs that can be read.
const (
	Chat      API = "chat completions" // OpenAI's, and the servers that copy it
	Responses API = "responses"        // OpenAI's
	Anthropic API = "messages"
	Gemini    API = "generateContent"
)

// ForPath returns the API that is served at the path of a URL, or "". Another
// service may use the same path, which [ReadRequest] finds out.
func ForPath(path string) API {
	path = strings.TrimSuffix(path, "/")
	endsIn := func(suffix string) bool { return strings.HasSuffix(path, suffix) }
	switch {
	case endsIn("/chat/completions"):
		return Chat
	case endsIn("/responses"):
		return Responses
	case endsIn("/v1/messages"):
		return Anthropic
	case endsIn(":generateContent"), endsIn(":streamGenerateContent"):
		return Gemini
	case endsIn(":rawPredict"), endsIn(":streamRawPredict"): // Vertex AI
		if strings.Contains(path, "/publishers/anthropic/") {
			return Anthropic
		}
		return Chat
	}
	return ""
}

// ErrForeign says that the data is not what the API sends or takes.
var ErrForeign = errors.New("the data is of another API")

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func decode(data []byte, into any) error {
	if json.Unmarshal(data, into, lenient) != nil {
		return ErrForeign
	}
	return nil
}

// encode writes values that came from [decode], so it cannot fail.
func encode(v any) jsontext.Value {
	data, _ := json.Marshal(v, lenient, json.Deterministic(true))
	return data
}

// loose is a field that servers fill with either text or some other JSON value.
// It holds the text, or the value's JSON, or nothing for null.
type loose string

func (l *loose) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == '"' {
		token, err := d.ReadToken()
		if err == nil {
			*l = loose(token.String())
		}
		return err
	}
	value, err := d.ReadValue()
	if err == nil && value.Kind() != 'n' {
		*l = loose(compact(value))
	}
	return err
}

func compact(value jsontext.Value) string {
	value = value.Clone()
	_ = value.Compact(lenient) // it was read as JSON
	return string(value)
}

// filled reports whether a field holds something, and not one of the many ways
// in which servers write "nothing".
func filled[T loose | jsontext.Value](field T) bool {
	switch string(field) {
	case "", "null", "false", "0", `""`, "[]", "{}":
		return false
	}
	return true
}
