package dialect

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// geminiReply is a reply, or one chunk of it.
type geminiReply struct {
	ID         loose `json:"responseId"`
	Model      loose `json:"modelVersion"`
	Candidates []struct {
		Index   int `json:"index"`
		Content struct {
			Parts []part `json:"parts"`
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

type geminiReader struct{ list callList }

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
		into.found, into.Finish = true, "content_filter: "+reason
	}
	for _, candidate := range r.Candidates {
		if candidate.Index != 0 {
			continue
		}
		into.found = true
		into.end(candidate.FinishReason)
		for _, p := range candidate.Content.Parts {
			p.addTo(into)
			into.Begun = g.list.add(&p) || into.Begun
		}
	}
	return nil
}

func (g *geminiReader) complete(r *Reply) { r.ToolCalls = slices.Clone(g.list.calls) }
