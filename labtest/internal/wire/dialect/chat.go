package dialect

import (
	"bytes"
	"cmp"

	"github.com/go-json-experiment/json/jsontext"
)

// chatReply is a completion, or one chunk of it.
type chatReply struct {
	ID      loose `json:"id"`
	Model   loose `json:"model"`
	Choices []struct {
		Index        int          `json:"index"`
		Message      *chatMessage `json:"message"`
		Delta        *chatMessage `json:"delta"`
		FinishReason string       `json:"finish_reason"`
		NativeFinish loose        `json:"native_finish_reason"` // OpenRouter
		Error        loose        `json:"error"`                // the same
	} `json:"choices"`
	Usage *chatUsage `json:"usage"`
	Groq  struct {
		Usage *chatUsage `json:"usage"`
	} `json:"x_groq"`
}

type chatUsage struct {
	In        *float64     `json:"prompt_tokens"`
	Out       *float64     `json:"completion_tokens"`
	Total     float64      `json:"total_tokens"`
	Details   cacheDetails `json:"prompt_tokens_details"`
	CacheHits float64      `json:"prompt_cache_hit_tokens"` // DeepSeek
}

type cacheDetails struct {
	Read    float64 `json:"cached_tokens"`
	Written float64 `json:"cache_write_tokens"`
}

type chatMessage struct {
	Content      content       `json:"content"`
	Refusal      string        `json:"refusal"`
	ToolCalls    []chatCall    `json:"tool_calls"`
	FunctionCall *chatFunction `json:"function_call"` // the older form

	// Each server has its own place for reasoning and its signatures.
	Reasoning        loose            `json:"reasoning"`
	ReasoningContent loose            `json:"reasoning_content"`
	ReasoningDetails []jsontext.Value `json:"reasoning_details"`
	Extra            jsontext.Value   `json:"extra_content"`
}

type chatCall struct {
	Index    int            `json:"index"`
	ID       loose          `json:"id"`
	Function chatFunction   `json:"function"`
	Custom   chatFunction   `json:"custom"`
	Extra    jsontext.Value `json:"extra_content"`

	// Many logs, such as LangChain's, have no "function" round these.
	Name      loose `json:"name"`
	Args      loose `json:"args"`
	Arguments loose `json:"arguments"`
}

type chatFunction struct {
	Name      string `json:"name"`
	Arguments loose  `json:"arguments"`
	Input     loose  `json:"input"` // of a custom tool
}

func (c chatCall) neutral() ToolCall {
	return ToolCall{
		ID:        string(c.ID),
		Name:      cmp.Or(c.Function.Name, c.Custom.Name, string(c.Name)),
		Arguments: string(cmp.Or(c.Function.Arguments, c.Custom.Input, c.Args, c.Arguments)),
	}
}

type chatReader struct {
	calls        []*growingCall
	byIndex      map[int]*growingCall
	reasoningKey string
	details      []jsontext.Value
	extra        jsontext.Value
}

// growingCall is a tool call whose arguments come in pieces.
type growingCall struct {
	id, name  string
	arguments []byte
	extra     jsontext.Value
}

func (c *chatReader) whole(data []byte, into *gathered) error { return c.event(data, into) }

func (c *chatReader) event(data []byte, into *gathered) error {
	var r chatReply
	if err := decode(data, &r); err != nil {
		return err
	}
	into.identify(r.ID, r.Model)
	if u := cmp.Or(r.Usage, r.Groq.Usage); u != nil {
		if u.In != nil && u.Out != nil && u.Total > 0 {
			*u.Out = max(*u.Out, u.Total-*u.In) // some servers count reasoning only in the total
		}
		into.in, into.out = u.In, u.Out
		into.cached, into.cacheWritten = cmp.Or(u.Details.Read, u.CacheHits), u.Details.Written
	}
	for _, choice := range r.Choices {
		if choice.Index != 0 {
			continue
		}
		into.end(choice.FinishReason)
		if native := string(choice.NativeFinish); EndingOf(into.Finish) == Answered && endsBadly(native) {
			into.Finish = native
		}
		if choice.Error != "" {
			into.Finish = "error"
		}
		if m := cmp.Or(choice.Message, choice.Delta); m != nil {
			c.message(m, choice.Message == nil, into)
			into.found = true
			break
		}
		into.found = endingOf(&into.Reply) == Refused // a filter may leave no message
	}
	return nil
}

func (c *chatReader) message(m *chatMessage, isDelta bool, into *gathered) {
	into.refusal.WriteString(m.Refusal)
	if m.ReasoningContent != "" {
		c.reasoningKey = "reasoning_content"
		into.addReasoning(string(m.ReasoningContent))
	} else if m.Reasoning != "" {
		c.reasoningKey = "reasoning"
		into.addReasoning(string(m.Reasoning))
	}
	c.details = append(c.details, m.ReasoningDetails...)
	if filled(m.Extra) {
		c.extra = m.Extra
	}
	into.HasText = into.HasText || m.Content != nil
	for i := range m.Content {
		m.Content[i].addTo(into)
	}
	if m.FunctionCall != nil && len(m.ToolCalls) == 0 {
		m.ToolCalls = []chatCall{{Function: *m.FunctionCall}}
	}
	for _, call := range m.ToolCalls {
		into.Begun = c.addCall(call, isDelta) || into.Begun
	}
}

// addCall reports whether the piece held anything.
func (c *chatReader) addCall(piece chatCall, isDelta bool) bool {
	next := piece.neutral()
	if next == (ToolCall{}) {
		return false
	}
	call := c.byIndex[piece.Index]
	if call == nil || !isDelta || call.isFollowedBy(next) {
		call = new(growingCall)
		c.calls, c.byIndex[piece.Index] = append(c.calls, call), call
	}
	call.id, call.name = cmp.Or(call.id, next.ID), cmp.Or(call.name, next.Name)
	call.arguments = append(call.arguments, next.Arguments...)
	if filled(piece.Extra) {
		call.extra = piece.Extra
	}
	return true
}

// isFollowedBy reports whether a piece with this call's index starts another
// call. Some servers give every call the index 0, and some no id either.
func (g *growingCall) isFollowedBy(next ToolCall) bool {
	if next.Name == "" || g.name == "" {
		return false
	}
	closed := bytes.HasSuffix(g.arguments, []byte("}"))
	return next.ID != "" && next.ID != g.id || closed && jsontext.Value(next.Arguments).Kind() == '{'
}

func (c *chatReader) complete(r *Reply) {
	turn := map[string]any{"role": "assistant", "content": r.Text}
	var calls []map[string]any
	for _, call := range c.calls {
		arguments := string(call.arguments)
		r.ToolCalls = append(r.ToolCalls, ToolCall{ID: call.id, Name: call.name, Arguments: arguments})
		sent := map[string]any{
			"id": call.id, "type": "function",
			"function": map[string]string{"name": call.name, "arguments": cmp.Or(arguments, "{}")},
		}
		if call.extra != nil {
			sent["extra_content"] = call.extra
		}
		calls = append(calls, sent)
	}
	if calls != nil {
		turn["tool_calls"] = calls
		if r.Text == "" {
			turn["content"] = nil
		}
	}
	if c.reasoningKey != "" {
		turn[c.reasoningKey] = r.Reasoning
	}
	if c.details != nil {
		turn["reasoning_details"] = c.details
	}
	if c.extra != nil {
		turn["extra_content"] = c.extra
	}
	r.Turn = []jsontext.Value{encode(turn)}
}
