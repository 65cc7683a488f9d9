package dialect

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"
)

// geminiReply is a reply, or one chunk of it.
type geminiReply struct {
	ID         loose `json:"responseId"`
	Model      loose `json:"modelVersion"`
	Candidates []struct {
		Index   int `json:"index"`
		Content struct {
			Parts []jsontext.Value `json:"parts"`
		} `json:"content"`
		FinishReason string `json:"finishReason"`
	} `json:"candidates"`
	Feedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage *struct { // a count of 0 is left out
		Prompt     float64 `json:"promptTokenCount"`
		ToolPrompt float64 `json:"toolUsePromptTokenCount"`
		Candidates float64 `json:"candidatesTokenCount"`
		Thoughts   float64 `json:"thoughtsTokenCount"`
		Cached     float64 `json:"cachedContentTokenCount"`
	} `json:"usageMetadata"`
}

type geminiReader struct {
	parts []jsontext.Value
	list  callList
	found bool // a candidate, or the reason that there is none
}

func (g *geminiReader) whole(data []byte, into *gathered) error {
	chunks := []jsontext.Value{data}
	if chunks[0].Kind() == '[' { // a stream that was asked for without alt=sse
		chunks = nil
		if err := decode(data, &chunks); err != nil {
			return err
		}
	}
	for _, chunk := range chunks {
		into.Error = cmp.Or(into.Error, ReadError(chunk))
		if err := g.event(chunk, into); err != nil {
			return err
		}
	}
	if !g.found {
		return ErrForeign
	}
	return nil
}

func (g *geminiReader) event(data []byte, into *gathered) error {
	var r geminiReply
	if err := decode(data, &r); err != nil {
		return err
	}
	into.identify(r.ID, r.Model)
	if u := r.Usage; u != nil && u.Prompt != 0 {
		into.in, into.out = new(u.Prompt+u.ToolPrompt), new(u.Candidates+u.Thoughts)
		into.cached = u.Cached
	}
	if reason := r.Feedback.BlockReason; reason != "" {
		g.found, into.Finish = true, "content_filter: "+reason
	}
	for _, candidate := range r.Candidates {
		if candidate.Index != 0 {
			continue
		}
		g.found = true
		into.end(candidate.FinishReason)
		for _, value := range candidate.Content.Parts {
			var p part
			if err := decode(value, &p); err != nil {
				return err
			}
			g.parts = append(g.parts, value)
			p.addTo(into)
			into.Begun = g.list.add(&p) || into.Begun
		}
	}
	return nil
}

func (g *geminiReader) complete(r *Reply) {
	r.ToolCalls = append([]ToolCall(nil), g.list.calls...)
	r.Turn = []jsontext.Value{encode(map[string]any{"role": "model", "parts": g.parts})}
}
