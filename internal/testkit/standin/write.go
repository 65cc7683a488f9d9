package standin

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"strings"
)

// Signature is sent with all reasoning, in the APIs that sign it.
const Signature = "c2lnbmVk"

// writer writes one reply.
type writer struct {
	w       http.ResponseWriter
	request body
	Reply
	step int
}

func (r writer) whole(body object) {
	r.w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(r.w).Encode(body)
}

func (r writer) event(body object) {
	r.w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	if name, named := body["type"]; named {
		fmt.Fprintf(r.w, "event: %s\n", name)
	}
	data, _ := json.Marshal(body)
	fmt.Fprintf(r.w, "data: %s\n\n", data)
	_ = http.NewResponseController(r.w).Flush()
}

func (r writer) callID(i int) string { return fmt.Sprintf("call_%d_%d", r.step+1, i+1) }
func (r writer) hasText() bool       { return r.Text != "" || len(r.Calls) == 0 }

func words(text string) iter.Seq[string]  { return strings.SplitAfterSeq(text, " ") }
func pieces(text string) iter.Seq[string] { return strings.SplitAfterSeq(text, ":") }

// with returns a copy of o with one more field.
func with(o object, name string, value any) object {
	o = maps.Clone(o)
	o[name] = value
	return o
}

func (r writer) chat() {
	usage := object{
		"prompt_tokens": TokensIn, "completion_tokens": TokensOut, "total_tokens": TokensIn + TokensOut,
		"prompt_tokens_details": object{"cached_tokens": TokensCached},
	}
	completion := func(kind string, usage any, choices ...object) object {
		return object{
			"id": "chatcmpl-1", "object": kind, "created": 1, "model": r.request.Model,
			"choices": append([]object{}, choices...), "usage": usage,
		}
	}
	call := func(i int, arguments string) object {
		function := object{"name": r.Calls[i].Name, "arguments": arguments}
		return object{"id": r.callID(i), "type": "function", "function": function}
	}
	finish := "stop"
	if len(r.Calls) > 0 {
		finish = "tool_calls"
	}
	message := object{"role": "assistant", "content": nil}
	if r.Reasoning != "" {
		message["reasoning_content"] = r.Reasoning
	}

	if !r.request.Stream {
		if message["refusal"] = nil; r.hasText() {
			message["content"] = r.Text
		}
		var calls []object
		for i := range r.Calls {
			calls = append(calls, call(i, r.Calls[i].Arguments))
			message["tool_calls"] = calls
		}
		r.whole(completion("chat.completion", usage, object{"index": 0, "message": message, "finish_reason": finish}))
		return
	}
	chunk := func(delta object, finish any) {
		r.event(completion("chat.completion.chunk", nil, object{"index": 0, "delta": delta, "finish_reason": finish}))
	}
	chunk(with(message, "content", ""), nil)
	for word := range words(r.Text) {
		chunk(object{"content": word}, nil)
	}
	for i := range r.Calls {
		chunk(object{"tool_calls": []object{with(call(i, ""), "index", i)}}, nil)
		for piece := range pieces(r.Calls[i].Arguments) {
			chunk(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}}, nil)
		}
	}
	chunk(object{}, finish)
	if r.request.Options.Usage {
		r.event(completion("chat.completion.chunk", usage))
	}
	fmt.Fprint(r.w, "data: [DONE]\n\n")
}

// block is a piece of a reply: whole, as a stream starts it, and what the stream adds.
type block struct {
	whole, start object
	deltas       []object
}

func (b block) adding(delta object, name string, texts iter.Seq[string]) block {
	for text := range texts {
		b.deltas = append(b.deltas, with(delta, name, text))
	}
	return b
}

func wholes(blocks []block) []object {
	list := []object{}
	for _, b := range blocks {
		list = append(list, b.whole)
	}
	return list
}

func (r writer) anthropicBlocks() (blocks []block) {
	if r.Reasoning != "" {
		b := block{
			whole: object{"type": "thinking", "thinking": r.Reasoning, "signature": Signature},
			start: object{"type": "thinking", "thinking": "", "signature": ""},
		}.adding(object{"type": "thinking_delta"}, "thinking", words(r.Reasoning))
		blocks = append(blocks, b.adding(object{"type": "signature_delta"}, "signature", words(Signature)))
	}
	if r.hasText() {
		b := block{whole: object{"type": "text", "text": r.Text}, start: object{"type": "text", "text": ""}}
		blocks = append(blocks, b.adding(object{"type": "text_delta"}, "text", words(r.Text)))
	}
	for i, call := range r.Calls {
		b := block{start: object{"type": "tool_use", "id": r.callID(i), "name": call.Name, "input": object{}}}
		b.whole = with(b.start, "input", json.RawMessage(call.Arguments))
		blocks = append(blocks, b.adding(object{"type": "input_json_delta"}, "partial_json", pieces(call.Arguments)))
	}
	return blocks
}

func (r writer) anthropic() {
	message := func(content []object, stop any, out int) object {
		return object{
			"id": "msg_1", "type": "message", "role": "assistant", "model": r.request.Model,
			"content": content, "stop_reason": stop,
			"usage": object{
				"input_tokens": TokensIn - TokensCached, "cache_read_input_tokens": TokensCached, "output_tokens": out,
			},
		}
	}
	blocks, stop := r.anthropicBlocks(), "end_turn"
	if len(r.Calls) > 0 {
		stop = "tool_use"
	}
	if !r.request.Stream {
		r.whole(message(wholes(blocks), stop, TokensOut))
		return
	}
	r.event(object{"type": "message_start", "message": message([]object{}, nil, 1)})
	for i, b := range blocks {
		r.event(object{"type": "content_block_start", "index": i, "content_block": b.start})
		r.event(object{"type": "ping"})
		for _, delta := range b.deltas {
			r.event(object{"type": "content_block_delta", "index": i, "delta": delta})
		}
		r.event(object{"type": "content_block_stop", "index": i})
	}
	usage := object{"output_tokens": TokensOut}
	r.event(object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage})
	r.event(object{"type": "message_stop"})
}

func (r writer) responsesBlocks() (blocks []block) {
	if r.Reasoning != "" {
		b := block{start: object{"type": "reasoning", "id": "rs_1", "summary": []object{}}}
		summary := []object{{"type": "summary_text", "text": r.Reasoning}}
		b.whole = with(with(b.start, "summary", summary), "encrypted_content", Signature)
		delta := object{"type": "response.reasoning_summary_text.delta"}
		blocks = append(blocks, b.adding(delta, "delta", words(r.Reasoning)))
	}
	if r.hasText() {
		b := block{start: object{"type": "message", "id": "msg_1", "role": "assistant", "content": []object{}}}
		content := []object{{"type": "output_text", "text": r.Text, "annotations": []object{}}}
		b.whole = with(with(b.start, "content", content), "status", "completed")
		blocks = append(blocks, b.adding(object{"type": "response.output_text.delta"}, "delta", words(r.Text)))
	}
	for i, call := range r.Calls {
		b := block{start: object{
			"type": "function_call", "id": "fc_" + r.callID(i), "call_id": r.callID(i),
			"name": call.Name, "arguments": "",
		}}
		b.whole = with(with(b.start, "arguments", call.Arguments), "status", "completed")
		delta := object{"type": "response.function_call_arguments.delta"}
		blocks = append(blocks, b.adding(delta, "delta", pieces(call.Arguments)))
	}
	return blocks
}

func (r writer) responses() {
	blocks := r.responsesBlocks()
	begun := object{
		"id": "resp_1", "object": "response", "created_at": 1, "model": r.request.Model,
		"status": "in_progress", "output": []object{},
	}
	done := with(with(begun, "status", "completed"), "output", wholes(blocks))
	done["usage"] = object{
		"input_tokens": TokensIn, "output_tokens": TokensOut, "total_tokens": TokensIn + TokensOut,
		"input_tokens_details": object{"cached_tokens": TokensCached},
	}
	if !r.request.Stream {
		r.whole(done)
		return
	}
	r.event(object{"type": "response.created", "response": begun})
	for i, b := range blocks {
		r.event(object{"type": "response.output_item.added", "output_index": i, "item": b.start})
		for _, delta := range b.deltas {
			r.event(with(with(delta, "output_index", i), "item_id", b.start["id"]))
		}
		r.event(object{"type": "response.output_item.done", "output_index": i, "item": b.whole})
	}
	r.event(object{"type": "response.completed", "response": done})
}
