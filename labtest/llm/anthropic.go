package llm

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"os"
)

// Anthropic returns a model on Anthropic's messages API. It reads
// ANTHROPIC_API_KEY (or else ANTHROPIC_AUTH_TOKEN) and ANTHROPIC_BASE_URL.
//
// It asks for version 2023-06-01 of the API, since 2026-10-21 takes no
// temperature. Header("anthropic-version", ...) chooses another.
func Anthropic(model string, opts ...Option) Model {
	c := &client{
		dialect:     messages{},
		model:       model,
		keyVariable: "ANTHROPIC_API_KEY",
		key:         os.Getenv("ANTHROPIC_API_KEY"),
		token:       os.Getenv("ANTHROPIC_AUTH_TOKEN"),
		base:        cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), "https://api.anthropic.com"),
	}
	return c.configure("v1/messages", opts, func(h http.Header) {
		h.Set("Anthropic-Version", "2023-06-01")
		if c.key != "" {
			h.Set("X-Api-Key", c.key)
		} else if c.token != "" {
			h.Set("Authorization", "Bearer "+c.token)
		}
	})
}

// messages is the dialect of the messages API.
type messages struct{}

func (messages) fill(body map[string]any, r Request, _ bool) {
	body["messages"] = appendMessages(nil, r)
	if r.System != "" {
		body["system"] = r.System
	}
	if _, set := body["max_tokens"]; !set {
		body["max_tokens"] = 4096
	}
	if r.Schema != "" {
		// The user may have set the effort in the same object.
		config := map[string]any{}
		if given, err := json.Marshal(body["output_config"]); err == nil {
			var fields map[string]any
			_ = json.Unmarshal(given, &fields)
			maps.Copy(config, fields)
		}
		config["format"] = map[string]any{"type": "json_schema", "schema": json.RawMessage(r.Schema)}
		body["output_config"] = config
	}
}

// block is a piece of content, or an addition to one.
type block struct {
	Type       string `json:"type"`
	Text       string `json:"text"`
	StopReason string `json:"stop_reason"` // in the delta of a message
}

func (b block) read(into *reply) {
	switch b.Type {
	case "text", "text_delta":
		into.add(b.Text, "")
	case "thinking", "redacted_thinking":
		into.reasoned = true
	case "thinking_delta":
		into.reasoned, into.begun = true, true
	}
}

// messagesReply is a message, or an event about one.
type messagesReply struct {
	Type       string  `json:"type"`
	Error      any     `json:"error"`
	Content    []block `json:"content"`
	StopReason string  `json:"stop_reason"`
	Usage      struct {
		In         *int32 `json:"input_tokens"`
		Out        *int32 `json:"output_tokens"`
		CacheRead  int32  `json:"cache_read_input_tokens"`
		CacheWrite int32  `json:"cache_creation_input_tokens"`
	} `json:"usage"`

	Message *messagesReply `json:"message"`
	Block   block          `json:"content_block"`
	Delta   block          `json:"delta"`
}

var messagesEndings = map[string]error{
	"max_tokens":                    ErrTruncated,
	"model_context_window_exceeded": ErrTruncated,
	"refusal":                       ErrRefused,
	"tool_use":                      errToolCall,
	"pause_turn":                    errToolCall,
}

func (messages) whole(data []byte, into *reply) error {
	var r messagesReply
	if err := decode(data, &r); err != nil {
		return err
	}
	if !reported(r.Error) && r.Content == nil && r.StopReason == "" {
		return errForeign
	}
	return r.read(into)
}

func (messages) event(data []byte, into *reply) (last bool, err error) {
	var r messagesReply
	if err := decode(data, &r); err != nil {
		return false, err
	}
	if r.Message != nil {
		r.Message.Usage.Out = nil // only a first count; the total comes last
		return false, r.Message.read(into)
	}
	return r.Type == "message_stop", r.read(into)
}

func (r *messagesReply) read(into *reply) error {
	if reported(r.Error) {
		return errReported
	}
	for _, b := range append(r.Content, r.Block, r.Delta) {
		b.read(into)
	}
	into.finish(cmp.Or(r.StopReason, r.Delta.StopReason), messagesEndings)
	// Counts are totals so far, and an event leaves out those that it does not update.
	into.in, into.out = cmp.Or(r.Usage.In, into.in), cmp.Or(r.Usage.Out, into.out)
	into.cacheRead, into.cacheWrite = cmp.Or(r.Usage.CacheRead, into.cacheRead), cmp.Or(r.Usage.CacheWrite, into.cacheWrite)
	return nil
}
