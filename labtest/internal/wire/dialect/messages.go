package dialect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// ReadMessages reads a JSON array of messages in the form of any of the APIs,
// as a chat log holds them. An error names the message at fault. A form that
// would lose words or a tool call is refused, since a scorer would find no fault.
func ReadMessages(array []byte) ([]Message, error) {
	var values []jsontext.Value
	if decode(array, &values) != nil {
		return nil, errors.New("the messages are not a list")
	}
	var c conversation
	called := false
	for i, value := range values {
		var e entry
		err := decode(value, &e)
		if err != nil {
			err = errors.New("is not a message in OpenAI's, Anthropic's or Gemini's form")
		} else if e.Role == "" && e.Type == "" && e.Parts == nil {
			err = errors.New(`has no "role"`)
		} else if e.isForeign() {
			err = errors.New("has words or a tool call in a form that is not OpenAI's, Anthropic's or Gemini's")
		} else {
			from := max(0, len(c)-1) // an item of Responses adds to the last message
			err = c.add(&e)
			for _, m := range c[from:] {
				if called = called || len(m.ToolCalls) > 0; m.Role == Tool && !called {
					err = errors.New("is the result of a tool call that no message before it holds")
				}
			}
		}
		if err != nil {
			return nil, fmt.Errorf("message %d %w", i+1, err)
		}
	}
	return c, nil
}

// entry is a message of any of the APIs, or an item of Responses.
type entry struct {
	end int // its offset in the request

	Role    string         `json:"role"`
	Content jsontext.Value `json:"content"`
	Parts   content        `json:"parts"`
	Refusal string         `json:"refusal"`

	ToolCalls    []chatCall    `json:"tool_calls,case:ignore"`
	FunctionCall *chatFunction `json:"function_call"`
	ToolCallID   loose         `json:"tool_call_id,case:ignore"`
	Name         string        `json:"name"`
	Status       loose         `json:"status"` // of a result, as LangChain writes it

	Type      string         `json:"type"`
	ID        loose          `json:"id"`
	CallID    loose          `json:"call_id"`
	Summary   content        `json:"summary"`
	Arguments loose          `json:"arguments"`
	Input     loose          `json:"input"`
	Action    loose          `json:"action"`
	Operation loose          `json:"operation"`
	Code      loose          `json:"code"`
	Queries   jsontext.Value `json:"queries"`
	Output    jsontext.Value `json:"output"`
	Error     loose          `json:"error"`
}

func (e *entry) parts() (content, error) {
	if len(e.Content) == 0 {
		return e.Parts, nil
	}
	var parts content
	err := decode(e.Content, &parts)
	return parts, err
}

// isForeign reports whether the entry holds words or a tool call in a form that is not read.
func (e *entry) isForeign() bool {
	if e.Role == "" && roles[e.Type] != "" && len(e.Content) == 0 && e.Parts == nil {
		return true
	}
	if slices.ContainsFunc(e.ToolCalls, func(c chatCall) bool { return c.neutral().Name == "" }) {
		return true
	}
	if roles[cmp.Or(e.Role, e.Type)] == Tool || e.Content.Kind() == '"' { // a result may be any JSON
		return false
	}
	parts, _ := e.parts() // add says what is wrong with them
	return slices.ContainsFunc(parts, func(p part) bool { return p.isForeign() })
}

// toolCall reads an item of Responses. Each kind of tool has its own type, and
// only those that the client must run have a call_id.
func (e *entry) toolCall() (ToolCall, bool) {
	kind, ok := strings.CutSuffix(e.Type, "_call")
	if !ok {
		return ToolCall{}, false
	}
	call := ToolCall{
		ID: string(cmp.Or(e.CallID, e.ID)), Name: cmp.Or(e.Name, kind),
		Arguments: string(cmp.Or(e.Arguments, e.Input, e.Action, e.Operation)),
		Server:    e.CallID == "" && kind != "function",
		Result:    resultText(e.Output), Error: string(e.Error),
	}
	if e.Code != "" {
		call.Arguments = string(encode(map[string]loose{"code": e.Code}))
	} else if filled(e.Queries) {
		call.Arguments = string(encode(map[string]jsontext.Value{"queries": e.Queries}))
	}
	return call, true
}

var roles = map[string]string{
	"system": System, "developer": System,
	"user": User, "human": User, "": User,
	"assistant": Assistant, "model": Assistant, "ai": Assistant,
	"tool": Tool, "function": Tool,
}

type conversation []Message

func (c *conversation) add(e *entry) error {
	if call, ok := e.toolCall(); ok {
		if n := len(*c); n == 0 || (*c)[n-1].Role != Assistant {
			*c = append(*c, Message{Role: Assistant})
		}
		last := &(*c)[len(*c)-1]
		last.ToolCalls = append(last.ToolCalls, call)
		return nil
	}
	if strings.HasSuffix(e.Type, "_call_output") {
		*c = append(*c, Message{Role: Tool, CallID: string(e.CallID), Text: resultText(e.Output)})
		return nil
	}
	name := e.Role
	if name == "" && e.Type != "message" {
		name = e.Type // as LangChain writes the role
	}
	role, known := roles[strings.ToLower(name)]
	switch {
	case !known && e.Role == "":
		return nil // reasoning, or a reference to an item that the server keeps
	case !known:
		return fmt.Errorf("has the role %q, which is not system, user, assistant or tool", e.Role)
	case role == Tool && e.Parts == nil:
		*c = append(*c, Message{
			Role: Tool, CallID: string(e.ToolCallID), Name: e.Name,
			Text: resultText(e.Content), IsError: e.Status == "error",
		})
		return nil
	}
	parts, err := e.parts()
	if err != nil {
		return errors.New("has content that is neither text nor a list of parts")
	}
	if e.FunctionCall != nil && len(e.ToolCalls) == 0 {
		e.ToolCalls = []chatCall{{Function: *e.FunctionCall}}
	}
	if e.Refusal != "" || len(parts) == 0 {
		parts = append(parts, part{Type: "refusal", Refusal: e.Refusal})
	}
	c.addParts(role, parts)
	last := &(*c)[len(*c)-1]
	for _, call := range e.ToolCalls {
		last.ToolCalls = append(last.ToolCalls, call.neutral())
	}
	return nil
}

// addParts adds the results among the parts, and then the message that the others make.
func (c *conversation) addParts(role string, parts content) {
	var list callList
	var texts []string
	results := 0
	for i := range parts {
		p := &parts[i]
		if list.add(p) || p.isReasoning() {
			continue
		}
		if result, ok := p.toolResult(); ok {
			*c = append(*c, result)
			results++
		} else if text := cmp.Or(string(p.Text), p.Refusal, p.label()); text != "" {
			texts = append(texts, text)
		}
	}
	if results == len(parts) {
		return
	}
	separator := "\n"
	if role == Assistant {
		separator = "" // as in the reply that it repeats, whose parts may end inside a word
	}
	*c = append(*c, Message{Role: role, Text: strings.Join(texts, separator), ToolCalls: list.calls})
}
