package dialect

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// content is what a message holds: nothing, text, one part or a list of parts.
type content []part

func (c *content) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	switch d.PeekKind() {
	case 'n':
		return d.SkipValue()
	case '[':
		return json.UnmarshalDecode(d, (*[]part)(c))
	}
	*c = make(content, 1)
	return json.UnmarshalDecode(d, &(*c)[0])
}

// part is a piece of content in any of the APIs. Their fields do not clash, so
// one reader serves them all, and a log need not say whose form it has.
type part struct {
	Type     string `json:"type"`
	Text     loose  `json:"text"`
	Refusal  string `json:"refusal"`
	Thinking loose  `json:"thinking"`

	// Anthropic's tool calls and results.
	ID        loose          `json:"id"`
	Name      string         `json:"name"`
	Input     loose          `json:"input"`
	ToolUseID loose          `json:"tool_use_id"`
	Content   jsontext.Value `json:"content"`
	IsError   bool           `json:"is_error"`

	// Gemini's parts have no type, and their names may be in snake case.
	Thought          bool            `json:"thought"`
	FunctionCall     *geminiFunction `json:"functionCall,case:ignore"`
	FunctionResponse *geminiFunction `json:"functionResponse,case:ignore"`
	ExecutableCode   loose           `json:"executableCode,case:ignore"`
	CodeResult       loose           `json:"codeExecutionResult,case:ignore"`
	InlineData       *struct{}       `json:"inlineData,case:ignore"`
	FileData         *struct{}       `json:"fileData,case:ignore"`

	ToolUse *struct{} `json:"toolUse"` // Bedrock's, which is not read
}

type geminiFunction struct {
	ID       loose  `json:"id"`
	Name     string `json:"name"`
	Args     loose  `json:"args"`
	Response loose  `json:"response"`
}

func (p *part) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == '"' {
		p.Type = "text"
		return json.UnmarshalDecode(d, &p.Text)
	}
	type fields part // without this method
	return json.UnmarshalDecode(d, (*fields)(p))
}

func (p *part) isReasoning() bool {
	switch p.Type {
	case "thinking", "redacted_thinking", "reasoning", "reasoning_text", "summary_text":
		return true
	}
	return p.Thought
}

func (p *part) isText() bool {
	switch p.Type {
	case "text", "input_text", "output_text":
		return true
	}
	return p.Type == "" && p.Text != "" && !p.Thought
}

// addTo adds the part to a reply, if it is words.
func (p *part) addTo(into *gathered) {
	switch {
	case p.isText():
		into.addText(string(p.Text))
	case p.isReasoning():
		into.addReasoning(string(cmp.Or(p.Thinking, p.Text)))
	default:
		into.refusal.WriteString(p.Refusal)
	}
}

func (p *part) toolCall() (ToolCall, bool) {
	switch {
	case p.FunctionCall != nil:
		f := p.FunctionCall
		return ToolCall{ID: string(f.ID), Name: f.Name, Arguments: string(f.Args)}, true
	case p.ExecutableCode != "":
		return ToolCall{Name: "code_execution", Arguments: string(p.ExecutableCode), Server: true}, true
	case strings.HasSuffix(p.Type, "tool_use"): // also server_tool_use and mcp_tool_use
		call := ToolCall{ID: string(p.ID), Name: p.Name, Arguments: string(p.Input)}
		call.Server = p.Type != "tool_use"
		return call, true
	}
	return ToolCall{}, false
}

// toolResult returns the part as a message of the role tool, if it is a result.
func (p *part) toolResult() (Message, bool) {
	m := Message{Role: Tool}
	switch {
	case p.FunctionResponse != nil:
		f := p.FunctionResponse
		m.CallID, m.Name, m.Text = string(f.ID), f.Name, string(f.Response)
	case p.CodeResult != "":
		m.Text = string(p.CodeResult)
	case strings.HasSuffix(p.Type, "tool_result"):
		m.CallID, m.Text, m.IsError = string(p.ToolUseID), resultText(p.Content), p.IsError
	default:
		return Message{}, false
	}
	return m, true
}

// isForeign reports whether the part holds words or a tool call in a form that is not read.
func (p *part) isForeign() bool {
	_, isCall := p.toolCall()
	if _, isResult := p.toolResult(); isCall || isResult {
		return false
	}
	return p.ToolUse != nil || p.isText() && p.Text == "" && len(p.Content) > 0 ||
		strings.HasPrefix(p.Type, "tool") || strings.HasPrefix(p.Type, "function")
}

// label stands for a part that is no text, such as an image, whose data is not kept.
func (p *part) label() string {
	switch {
	case strings.Contains(p.Type, "image"):
		return "[image]"
	case strings.Contains(p.Type, "audio"):
		return "[audio]"
	case strings.Contains(p.Type, "file"), p.Type == "document", p.InlineData != nil, p.FileData != nil:
		return "[file]"
	}
	return ""
}

// resultText returns what a tool gave back: its text, or else its JSON.
func resultText(value jsontext.Value) string {
	var parts content
	if len(value) == 0 || value.Kind() == 'n' {
		return ""
	}
	if value.Kind() == '{' || decode(value, &parts) != nil || len(parts) == 0 {
		return compact(value)
	}
	texts := make([]string, len(parts))
	for i := range parts {
		if p := &parts[i]; p.Type != "" && p.isText() {
			texts[i] = string(p.Text)
		} else if texts[i] = p.label(); texts[i] == "" {
			return compact(value)
		}
	}
	return strings.Join(texts, "\n")
}

// callList is the tool calls among the parts of one turn.
type callList struct {
	calls    []ToolCall
	onServer map[string]int // by id, the latest that the provider ran
}

// add takes a part that is a tool call, or the result of one that the provider
// ran, and reports whether it was either.
func (l *callList) add(p *part) bool {
	if call, ok := p.toolCall(); ok {
		if call.Server {
			if l.onServer == nil {
				l.onServer = map[string]int{}
			}
			l.onServer[call.ID] = len(l.calls)
		}
		l.calls = append(l.calls, call)
		return true
	}
	if l.onServer == nil {
		return false
	}
	result, ok := p.toolResult()
	at, asked := l.onServer[result.CallID]
	switch {
	case !ok || !asked:
		return false
	case result.IsError:
		l.calls[at].Error = result.Text
	default:
		l.calls[at].Result = result.Text
	}
	return true
}
