package spans

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/call/journal"
)

func (s *Span) readModelCall(r *journal.Report, pool *journal.Pool) {
	a := s.Attributes
	r.Name = cmp.Or(a.first("gen_ai.request.model", "llm.model_name", "genkit:name", "gen_ai.response.model"), s.Name)
	c := &journal.Call{ID: a["gen_ai.response.id"], Model: a["gen_ai.response.model"], Billed: s.Error == ""}
	r.Call = c

	// ADK and Genkit keep the request and the reply whole, each in its own form.
	var request struct {
		Messages, Contents []message
		Tools              []tool
	}
	var reply struct {
		Message, Content *message
		FinishReason     string
		Usage            struct{ InputTokens, OutputTokens, ThoughtsTokens, CachedContentTokens uint32 }
	}
	decode(a.first("genkit:input", "gcp.vertex.agent.llm_request"), &request)
	decode(a.first("genkit:output", "gcp.vertex.agent.llm_response"), &reply)

	input := a.messages("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt")
	if input == nil {
		input = neutral(append(request.Messages, request.Contents...))
	}
	var instructions parts
	if decode(a["gen_ai.system_instructions"], &instructions) {
		input = append([]journal.Message{{Role: journal.System, Text: instructions.text()}}, input...)
	}
	if input != nil {
		c.Messages = pool.Keep(input)
	}
	output := a.messages("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
	if m := cmp.Or(reply.Message, reply.Content); output == nil && m != nil {
		output = neutral([]message{*m})
	}
	for _, m := range output { // a reply of the Responses API comes as several
		if c.Reply == nil {
			c.Reply = &journal.Message{Role: journal.Assistant}
		}
		c.Reply.Text, c.Reply.ToolCalls = c.Reply.Text+m.Text, append(c.Reply.ToolCalls, m.ToolCalls...)
	}

	var reasons []string
	c.Finish = a.first("gen_ai.response.finish_reasons", "llm.finish_reason", "gen_ai.completion.0.finish_reason")
	if decode(c.Finish, &reasons) {
		c.Finish = cmp.Or(reasons...)
	}
	c.Finish, c.Tools = cmp.Or(c.Finish, reply.FinishReason), a.tools(request.Tools)
	if c.Tokens = a.tokens(); !c.Tokens.Known {
		u := reply.Usage
		out := float64(u.OutputTokens) + float64(u.ThoughtsTokens)
		c.Tokens = tokens(float64(u.InputTokens), out, float64(u.CachedContentTokens), 0)
	}
	if cost, ok := a.number("llm.cost.total"); ok {
		c.Cost = &cost
	}
	if seconds, ok := a.number("gen_ai.response.time_to_first_chunk"); ok && r.Start != 0 {
		r.FirstToken = r.Start + time.Duration(seconds*float64(time.Second))
	}
}

func (a Attributes) tokens() journal.Tokens {
	in, _ := a.number("gen_ai.usage.input_tokens", "llm.token_count.prompt", "gen_ai.usage.prompt_tokens")
	out, ok := a.number("gen_ai.usage.output_tokens", "llm.token_count.completion", "gen_ai.usage.completion_tokens")
	cached, _ := a.number("gen_ai.usage.cache_read.input_tokens", "llm.token_count.prompt_details.cache_read",
		"gen_ai.usage.cache_read_input_tokens", "gen_ai.usage.input_tokens.cached")
	written, _ := a.number("gen_ai.usage.cache_creation.input_tokens", "llm.token_count.prompt_details.cache_write")
	if !ok {
		return journal.Tokens{}
	}
	return tokens(in, out, cached, written)
}

func tokens(in, out, cached, written float64) journal.Tokens {
	if in == 0 { // no prompt is empty
		return journal.Tokens{}
	}
	return journal.Tokens{
		In: int(in), Out: int(out), Cached: int(min(cached, in)), CacheWritten: int(written), Known: true,
	}
}

type tool struct {
	Name     string
	Function struct{ Name string }
}

// tools returns the names of the tools offered: those given, and any in a.
func (a Attributes) tools(offered []tool) (names []string) {
	decode(a["gen_ai.tool.definitions"], &offered)
	for _, item := range append(a.list("llm.tools"), a.list("llm.request.functions")...) {
		t := tool{Name: item["name"]}
		decode(item["tool.json_schema"], &t)
		offered = append(offered, t)
	}
	for _, t := range offered {
		if name := cmp.Or(t.Name, t.Function.Name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// messages reads a list that is JSON under key, or flattened under a prefix or its older name.
func (a Attributes) messages(key, prefix, older string) (found []journal.Message) {
	var list []message
	if decode(a.first(key+".otel", key), &list) { // trpc-agent-go has a form of its own under key
		return neutral(list)
	}
	items := a.list(prefix)
	if items == nil {
		items = a.list(older)
	}
	for _, item := range items {
		found = append(found, item.message())
	}
	return found
}

// message reads a flattened message of OpenInference or OpenLLMetry.
func (a Attributes) message() journal.Message {
	m := journal.Message{
		Role: role(a.first("message.role", "role")), Text: a.first("message.content", "content"),
		CallID: a.first("message.tool_call_id", "tool_call_id"),
	}
	if m.Text == "" {
		for _, piece := range a.list("message.contents") {
			m.Text += piece["message_content.text"]
		}
	}
	for _, call := range append(a.list("message.tool_calls"), a.list("tool_calls")...) {
		m.ToolCalls = append(m.ToolCalls, journal.ToolCall{
			ID: call.first("tool_call.id", "id"), Name: call.first("tool_call.function.name", "name"),
			Arguments: call.first("tool_call.function.arguments", "arguments"),
		})
	}
	return m
}

func role(name string) string {
	switch name = strings.ToLower(name); name {
	case "model", "ai":
		return journal.Assistant
	case "developer":
		return journal.System
	case "", "human":
		return journal.User
	}
	return name
}

// message is a message of the GenAI convention, of ADK or of Genkit.
type message struct {
	Role           string
	Parts, Content parts
}

type parts []part

func (p *parts) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*p = make(parts, 1)
		return json.Unmarshal(data, &(*p)[0].Text)
	}
	return json.Unmarshal(data, (*[]part)(p))
}

func (p parts) text() string {
	var all strings.Builder
	for _, piece := range p {
		if (piece.Type == "" || piece.Type == "text") && !piece.Thought {
			all.WriteString(string(cmp.Or(piece.Text, piece.Content)))
		}
	}
	return all.String()
}

type part struct {
	Type          string
	Text, Content loose
	Thought       bool
	toolPart

	ToolRequest, ToolResponse *toolPart
	FunctionCall              *toolPart `json:"function_call"`
	FunctionResponse          *toolPart `json:"function_response"`
}

type toolPart struct {
	ID, Ref                  loose
	Name                     string
	Arguments, Args, Input   loose
	Response, Result, Output loose
}

// neutral makes a message of its own of each tool's result.
func neutral(list []message) (found []journal.Message) {
	for _, m := range list {
		pieces := append(m.Parts, m.Content...)
		rest, results := journal.Message{Role: role(m.Role), Text: pieces.text()}, 0
		for _, p := range pieces {
			call, result := cmp.Or(p.ToolRequest, p.FunctionCall), cmp.Or(p.ToolResponse, p.FunctionResponse)
			switch p.Type {
			case "tool_call":
				call = &p.toolPart
			case "tool_call_response":
				result = &p.toolPart
			}
			if call != nil {
				rest.ToolCalls = append(rest.ToolCalls, journal.ToolCall{
					ID: string(cmp.Or(call.ID, call.Ref)), Name: call.Name,
					Arguments: string(cmp.Or(call.Arguments, call.Args, call.Input)),
				})
			} else if result != nil {
				results++
				found = append(found, journal.Message{
					Role: journal.Tool, CallID: string(cmp.Or(result.ID, result.Ref)), Name: result.Name,
					Text: string(cmp.Or(result.Response, result.Result, result.Output)),
				})
			}
		}
		if results < len(pieces) {
			found = append(found, rest)
		}
	}
	return found
}
