package capture

import (
	"path"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// endpoint is what the path of a request says about it.
type endpoint struct {
	api   dialect.API // "" for a model's API that cannot be read
	model string      // where the path names it
	// certain is set if only a model is served at such a path. Elsewhere the
	// bodies must show it: any service may have a /v1/messages.
	certain bool
}

// endpointOf also reports whether a model may be served at the path.
func endpointOf(urlPath string) (endpoint, bool) {
	e := endpoint{api: dialect.ForPath(urlPath)}
	dir, last := path.Split(urlPath)
	if model, _, ok := strings.Cut(last, ":"); ok && e.api != "" { // Gemini and Vertex AI
		e.model, e.certain = model, true
	}
	if e.api != "" {
		e.certain = e.certain || e.api == dialect.Chat
		return e, true
	}

	// These are known only so that a call to them is not taken for no call.
	switch last {
	case "converse", "converse-stream", "invoke", "invoke-with-response-stream": // Bedrock
		model, ok := strings.CutPrefix(strings.TrimSuffix(dir, "/"), "/model/")
		if last == "invoke" && strings.Contains(model, "anthropic.") {
			e.api = dialect.Anthropic
		}
		e.model, e.certain = model, true
		return e, ok && !strings.Contains(model, "embed") && !strings.Contains(model, "rerank")
	case "chat", "generate", "completions": // Ollama's own API, Cohere's, and OpenAI's first
		return e, true
	}
	return e, false
}
