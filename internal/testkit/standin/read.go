package standin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// body is a request in any of the APIs, whose fields do not clash.
type body struct {
	Model     string
	Stream    bool
	MaxTokens int `json:"max_tokens"`
	Options   struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
	System, Instructions items
	Messages, Input      items
	Tools                []item
}

// item is a message, a part of one, a tool or a tool call.
type item struct {
	Type, Role, Text, ID, Name string
	Content, Output            items

	ToolCalls  []item `json:"tool_calls"`
	Function   *item
	Arguments  string
	Input      json.RawMessage
	CallID     string `json:"call_id"`
	ToolCallID string `json:"tool_call_id"`
	ToolUseID  string `json:"tool_use_id"`
	IsError    bool   `json:"is_error"`

	Source struct {
		MediaType string `json:"media_type"`
	}
	ImageURL json.RawMessage `json:"image_url"`
	File     json.RawMessage
	FileData json.RawMessage `json:"file_data"`
}

// items is a list, for which the APIs also take plain text.
type items []item

func (list *items) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]item)(list))
	}
	*list = items{{Type: "text"}}
	return json.Unmarshal(data, &(*list)[0].Text)
}

func (list items) text() (text string) {
	for _, part := range list {
		text += part.Text
	}
	return text
}

func read(r *http.Request) (b body, request Request, err error) {
	if err := json.NewDecoder(r.Body).Decode(&b); err != nil {
		return b, request, err
	}
	if len(b.Input) == 1 && b.Input[0].Type == "text" {
		b.Input = items{{Role: "user", Content: b.Input}}
	}
	messages := slices.Concat(b.Messages, b.Input)
	anthropic := r.URL.Path == "/v1/messages"
	if b.Model == "" || len(messages) == 0 ||
		anthropic && (b.MaxTokens == 0 || r.Header.Get("Anthropic-Version") == "") {
		return b, request, errors.New("a required field is missing")
	}
	request.System = b.System.text() + b.Instructions.text()
	for _, tool := range b.Tools {
		request.Tools = append(request.Tools, cmp.Or(tool.Function, &tool).Name)
	}
	for _, m := range messages {
		if err := request.add(m); err != nil {
			return b, request, err
		}
	}
	for _, result := range request.Done {
		if !result.answered {
			return b, request, fmt.Errorf("the tool call %q has no result", result.id)
		}
	}
	return b, request, nil
}

func (r *Request) add(m item) error {
	if id := cmp.Or(m.ToolCallID, m.ToolUseID); id != "" || m.Type == "function_call_output" {
		return r.addResult(cmp.Or(id, m.CallID), slices.Concat(m.Content, m.Output), m.IsError)
	}
	switch {
	case m.Type == "function_call", m.Type == "tool_use", m.Function != nil:
		if n := len(r.Done); n == 0 || r.Done[n-1].answered {
			r.Step++
		}
		f := cmp.Or(m.Function, &m)
		call := Call{f.Name, f.Arguments + string(f.Input)}
		r.Done = append(r.Done, Result{Call: call, id: cmp.Or(m.CallID, m.ID)})
	case m.Role == "system", m.Role == "developer":
		r.System += m.Content.text()
	case m.Role == "user" && !r.carriesResults(m):
		r.Prompt, r.Step, r.Done = m.Content.text(), 0, nil
		r.Said = append(r.Said, r.Prompt)
	}
	r.addFile(m)
	for _, inner := range slices.Concat(m.Content, m.ToolCalls) {
		if err := r.add(inner); err != nil {
			return err
		}
	}
	return nil
}

// carriesResults reports whether a message of the user only brings what tools gave back.
func (r *Request) carriesResults(m item) bool {
	if len(m.Content) == 0 {
		return false
	}
	first := m.Content[0]
	return first.Type == "tool_result" || r.Step > 0 && (first.ImageURL != nil || first.File != nil)
}

func (r *Request) addResult(id string, content items, isError bool) error {
	at := slices.IndexFunc(r.Done, func(d Result) bool { return d.id == id && !d.answered })
	if at < 0 {
		return fmt.Errorf("the result %q has no tool call", id)
	}
	text, marked := strings.CutPrefix(content.text(), "Error: ")
	r.Done[at].Text, r.Done[at].IsError, r.Done[at].answered = text, isError || marked, true
	for _, part := range content {
		r.addFile(part)
	}
	return nil
}

func (r *Request) addFile(part item) {
	_, url, _ := strings.Cut(string(slices.Concat(part.ImageURL, part.File, part.FileData)), `"data:`)
	mediaType, _, _ := strings.Cut(url, ";base64,")
	if mediaType = cmp.Or(mediaType, part.Source.MediaType); mediaType != "" {
		r.Files = append(r.Files, mediaType)
	}
}
