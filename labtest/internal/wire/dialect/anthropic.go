package dialect

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"
)

// anthropicReply is a message, or an event about one.
type anthropicReply struct {
	Type       string           `json:"type"`
	ID         loose            `json:"id"`
	Model      loose            `json:"model"`
	Content    []jsontext.Value `json:"content"`
	StopReason string           `json:"stop_reason"`
	Usage      anthropicUsage   `json:"usage"`

	Message *anthropicReply `json:"message"`
	Index   int             `json:"index"`
	Block   jsontext.Value  `json:"content_block"`
	Delta   struct {
		Type        string         `json:"type"`
		Text        string         `json:"text"`
		Thinking    string         `json:"thinking"`
		Signature   string         `json:"signature"`
		PartialJSON string         `json:"partial_json"`
		Citation    jsontext.Value `json:"citation"`
		StopReason  string         `json:"stop_reason"`
	} `json:"delta"`
}

type anthropicUsage struct {
	In           *float64 `json:"input_tokens"` // without the two counts of the cache
	Out          *float64 `json:"output_tokens"`
	Cached       float64  `json:"cache_read_input_tokens"`
	CacheWritten float64  `json:"cache_creation_input_tokens"`
}

type anthropicReader struct {
	blocks   []*growingBlock
	byIndex  map[int]*growingBlock
	uncached *float64
}

// growingBlock is a block of content as it started, and what was added to it.
type growingBlock struct {
	start                            jsontext.Value
	part                             part
	text, thinking, signature, input []byte
	citations                        []jsontext.Value
}

func (a *anthropicReader) whole(data []byte, into *gathered) error {
	var r anthropicReply
	if err := decode(data, &r); err != nil {
		return err
	}
	into.found = r.Content != nil || r.StopReason != ""
	return a.message(&r, into)
}

func (a *anthropicReader) event(data []byte, into *gathered) error {
	var r anthropicReply
	if err := decode(data, &r); err != nil {
		return err
	}
	switch {
	case r.Message != nil:
		r.Message.Usage.Out = nil // only a first count; the total comes last
		return a.message(r.Message, into)
	case filled(r.Block):
		return a.start(r.Index, r.Block, into)
	case r.Type == "content_block_delta":
		return a.grow(&r, into)
	}
	into.closed = into.closed || r.Type == "message_stop"
	return a.message(&r, into)
}

func (a *anthropicReader) message(r *anthropicReply, into *gathered) error {
	into.identify(r.ID, r.Model)
	into.end(cmp.Or(r.StopReason, r.Delta.StopReason))
	// Counts are totals so far, and an event leaves out those that it does not update.
	u := r.Usage
	into.out, into.cached = cmp.Or(u.Out, into.out), cmp.Or(u.Cached, into.cached)
	into.cacheWritten = cmp.Or(u.CacheWritten, into.cacheWritten)
	if a.uncached = cmp.Or(u.In, a.uncached); a.uncached != nil {
		into.in = new(*a.uncached + into.cached + into.cacheWritten)
	}
	for i, block := range r.Content {
		if err := a.start(i, block, into); err != nil {
			return err
		}
	}
	return nil
}

func (a *anthropicReader) start(index int, value jsontext.Value, into *gathered) error {
	b := &growingBlock{start: value}
	if err := decode(value, &b.part); err != nil {
		return err
	}
	a.blocks, a.byIndex[index] = append(a.blocks, b), b
	b.part.addTo(into)
	if _, ok := b.part.toolCall(); ok {
		into.Begun = true
	}
	return nil
}

func (a *anthropicReader) grow(r *anthropicReply, into *gathered) error {
	if a.byIndex[r.Index] == nil { // some servers start no block for text
		if r.Delta.PartialJSON != "" {
			return ErrForeign
		}
		_ = a.start(r.Index, jsontext.Value(`{"type":"text","text":""}`), into)
	}
	b, d := a.byIndex[r.Index], &r.Delta
	switch d.Type {
	case "text_delta":
		b.text = append(b.text, d.Text...)
		into.addText(d.Text)
	case "thinking_delta":
		b.thinking = append(b.thinking, d.Thinking...)
		into.addReasoning(d.Thinking)
		into.Begun = true
	case "signature_delta":
		b.signature = append(b.signature, d.Signature...)
	case "input_json_delta":
		b.input = append(b.input, d.PartialJSON...)
	case "citations_delta":
		b.citations = append(b.citations, d.Citation)
	}
	return nil
}

// value returns the block as it would be in a whole reply.
func (b *growingBlock) value() jsontext.Value {
	var fields map[string]jsontext.Value
	grown := len(b.text) + len(b.thinking) + len(b.signature) + len(b.input) + len(b.citations)
	if grown == 0 || decode(b.start, &fields) != nil || fields == nil {
		return b.start
	}
	if len(b.text) > 0 {
		fields["text"] = encode(string(b.part.Text) + string(b.text))
	}
	if len(b.thinking) > 0 {
		fields["thinking"] = encode(string(b.part.Thinking) + string(b.thinking))
	}
	if len(b.signature) > 0 {
		fields["signature"] = encode(string(b.signature))
	}
	if len(b.citations) > 0 {
		fields["citations"] = encode(b.citations)
	}
	if jsontext.Value(b.input).IsValid(lenient) {
		fields["input"] = b.input
	}
	return encode(fields)
}

func (a *anthropicReader) complete(r *Reply) {
	var list callList
	blocks := make([]jsontext.Value, 0, len(a.blocks))
	for _, b := range a.blocks {
		p := b.part
		p.Input = cmp.Or(loose(b.input), p.Input)
		list.add(&p)
		if !p.isText() || len(p.Text)+len(b.text) > 0 { // the API takes no empty text back
			blocks = append(blocks, b.value())
		}
	}
	r.ToolCalls = list.calls
	r.Turn = []jsontext.Value{encode(map[string]any{"role": "assistant", "content": blocks})}
}
