package llm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// OpenAI returns a model on any server with OpenAI's chat completions API. It
// reads OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_ORG_ID and OPENAI_PROJECT_ID.
func OpenAI(model string, opts ...Option) Model {
	c := &client{
		dialect:     chat{},
		model:       model,
		keyVariable: "OPENAI_API_KEY",
		key:         os.Getenv("OPENAI_API_KEY"),
		base:        cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1"),
	}
	return c.configure("chat/completions", opts, func(h http.Header) {
		if c.key != "" {
			h.Set("Authorization", "Bearer "+c.key)
		}
		for name, variable := range map[string]string{"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"} {
			if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
				h.Set(name, value)
			}
		}
	})
}

// chat is the dialect of the chat completions API.
type chat struct{}

func (chat) fill(body map[string]any, r Request, stream bool) {
	var messages []message
	if r.System != "" {
		messages = append(messages, message{"system", r.System})
	}
	body["messages"] = appendMessages(messages, r)
	if _, set := body["stream_options"]; stream && !set {
		body["stream_options"] = map[string]bool{"include_usage": true}
	}
	if r.Schema != "" {
		body["response_format"] = map[string]any{
			"type":        "json_schema",
			"json_schema": map[string]any{"name": "answer", "strict": true, "schema": json.RawMessage(r.Schema)},
		}
	}
}

// chatReply is a completion, or one chunk of it.
type chatReply struct {
	Error   any `json:"error"`
	Choices []struct {
		Index        int          `json:"index"`
		Message      *chatMessage `json:"message"`
		Delta        *chatMessage `json:"delta"`
		FinishReason string       `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		In    *int32 `json:"prompt_tokens"`
		Out   *int32 `json:"completion_tokens"`
		Total int32  `json:"total_tokens"`
	} `json:"usage"`
}

type chatMessage struct {
	Content          jsontext.Value `json:"content"` // null, text, or a list of parts
	Refusal          string         `json:"refusal"`
	Reasoning        string         `json:"reasoning"`
	ReasoningContent string         `json:"reasoning_content"`
}

var chatEndings = map[string]error{
	"length":         ErrTruncated,
	"model_length":   ErrTruncated,
	"max_tokens":     ErrTruncated,
	"content_filter": ErrRefused,
	"tool_calls":     errToolCall,
	"function_call":  errToolCall,
	"error":          errAbandoned,
	"abort":          errAbandoned,

	"insufficient_system_resource": errAbandoned,
}

func (d chat) whole(data []byte, into *reply) error {
	found, err := d.read(data, into)
	if err == nil && !found {
		return errForeign
	}
	if !into.hasContent && !into.reasoned {
		into.unfit = cmp.Or(into.unfit, errNoText)
	}
	return err
}

func (d chat) event(data []byte, into *reply) (last bool, err error) {
	if string(data) != "[DONE]" {
		_, err = d.read(data, into)
		return false, err
	}
	if !into.begun && !into.finished {
		return true, errForeign
	}
	return true, nil
}

// read also reports whether data held a message.
func (chat) read(data []byte, into *reply) (found bool, err error) {
	var r chatReply
	if err := decode(data, &r); err != nil {
		return false, err
	}
	if reported(r.Error) {
		return false, errReported
	}
	if u := r.Usage; u != nil {
		into.in, into.out = u.In, u.Out
		if u.In != nil && u.Out != nil && u.Total > 0 {
			*u.Out = max(*u.Out, u.Total-*u.In) // some servers count reasoning only in the total
		}
	}
	for _, choice := range r.Choices {
		if choice.Index != 0 {
			continue
		}
		into.finish(choice.FinishReason, chatEndings)
		if m := cmp.Or(choice.Message, choice.Delta); m != nil {
			return true, m.read(into)
		}
	}
	return false, nil
}

func (m *chatMessage) read(into *reply) error {
	into.refusal.WriteString(m.Refusal)
	into.add("", cmp.Or(m.Reasoning, m.ReasoningContent))
	if len(m.Content) == 0 || m.Content.Kind() == 'n' {
		return nil
	}
	into.hasContent = true
	parts := []block{{Type: "text"}}
	var err error
	if m.Content.Kind() == '[' {
		err = decode(m.Content, &parts)
	} else {
		err = decode(m.Content, &parts[0].Text)
	}
	for _, part := range parts {
		part.read(into)
	}
	return err
}
