package dialect

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

type response struct {
	ID         loose            `json:"id"`
	Model      loose            `json:"model"`
	Status     string           `json:"status"`
	Output     []jsontext.Value `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		In      *float64     `json:"input_tokens"`
		Out     *float64     `json:"output_tokens"`
		Details cacheDetails `json:"input_tokens_details"`
	} `json:"usage"`
}

type responsesEvent struct {
	Type     string         `json:"type"`
	Delta    loose          `json:"delta"`
	Item     jsontext.Value `json:"item"`
	Response *response      `json:"response"`
}

// responsesReader takes a reply from its finished items. The words of an item
// that is under way are kept too, for a stream that is cut.
type responsesReader struct {
	items    []jsontext.Value
	calls    []ToolCall
	cut      bool // a message or a tool call of the model's was left incomplete
	streamed bool // words of the item under way have come
}

func (o *responsesReader) whole(data []byte, into *gathered) error {
	var r response
	if err := decode(data, &r); err != nil {
		return err
	}
	into.found = r.Output != nil
	return o.response(&r, into)
}

func (o *responsesReader) event(data []byte, into *gathered) error {
	var e responsesEvent
	if err := decode(data, &e); err != nil {
		return err
	}
	switch e.Type {
	case "response.output_text.delta":
		o.streamed = true
		into.addText(string(e.Delta))
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		o.streamed = true
		into.addReasoning(string(e.Delta))
	case "response.refusal.delta":
		o.streamed, into.Begun = true, true
		into.refusal.WriteString(string(e.Delta))
	case "response.function_call_arguments.delta":
		into.Begun = true
	case "response.output_item.done":
		return o.item(e.Item, into)
	case "response.completed", "response.incomplete", "response.failed":
		if e.Response == nil {
			return ErrForeign
		}
		into.closed = true
		if e.Response.Status == "" || e.Response.Status == "completed" { // the worse of the two counts
			e.Response.Status = e.Type[len("response."):]
		}
		return o.response(e.Response, into)
	case "response.created":
		if e.Response != nil {
			into.identify(e.Response.ID, e.Response.Model)
		}
	}
	return nil
}

func (o *responsesReader) response(r *response, into *gathered) error {
	into.identify(r.ID, r.Model)
	if r.Status != "in_progress" && r.Status != "queued" {
		into.end(cmp.Or(r.Incomplete.Reason, r.Status))
	}
	into.in, into.out = r.Usage.In, r.Usage.Out
	into.cached, into.cacheWritten = r.Usage.Details.Read, r.Usage.Details.Written
	if len(r.Output) > 0 { // it repeats all that was streamed
		*o = responsesReader{cut: o.cut}
		into.text.Reset()
		into.reasoning.Reset()
		into.refusal.Reset()
	}
	for _, value := range r.Output {
		if err := o.item(value, into); err != nil {
			return err
		}
	}
	if into.Finish != "completed" {
		return nil
	}
	if o.cut {
		into.Finish = "incomplete"
	} else if u := r.Usage; u.In != nil && u.Out != nil && *u.In == 0 && *u.Out == 0 && into.Begun {
		into.Finish = "" // Ollama calls a reply that it aborted completed, and gives it no tokens at all
	}
	return nil
}

func (o *responsesReader) item(value jsontext.Value, into *gathered) error {
	var e entry
	if err := decode(value, &e); err != nil {
		return err
	}
	o.items = append(o.items, value)
	o.cut = o.cut || e.Status == "incomplete" && (e.Type == "message" || e.Type == "function_call")
	into.Reasoned = into.Reasoned || e.Type == "reasoning"
	if call, ok := e.toolCall(); ok {
		o.calls, into.Begun = append(o.calls, call), true
	} else if !o.streamed {
		parts, err := e.parts()
		if err != nil {
			return err
		}
		for _, p := range append(e.Summary, parts...) {
			p.addTo(into)
		}
	}
	o.streamed = false
	return nil
}

func (o *responsesReader) complete(r *Reply) {
	r.ToolCalls, r.Turn = slices.Clone(o.calls), slices.Clone(o.items)
}
