package llm

import (
	"cmp"
	"net/http"
	"os"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// OpenAI returns a model on any server with OpenAI's chat completions API. It
// reads OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_ORG_ID and OPENAI_PROJECT_ID.
func OpenAI(model string, opts ...Option) Model {
	return newOpenAI(dialect.Chat, "chat/completions", model, opts)
}

// Responses returns a model on OpenAI's Responses API. It reads the same
// variables as [OpenAI].
func Responses(model string, opts ...Option) Model {
	return newOpenAI(dialect.Responses, "responses", model, opts)
}

func newOpenAI(api dialect.API, path, model string, opts []Option) *client {
	c := &client{
		api:         api,
		model:       model,
		keyVariable: "OPENAI_API_KEY",
		key:         os.Getenv("OPENAI_API_KEY"),
		base:        cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1"),
	}
	return c.configure(path, opts, func(h http.Header) {
		if c.key != "" {
			h.Set("Authorization", "Bearer "+c.key)
		}
		for name, variable := range map[string]string{
			"OpenAI-Organization": "OPENAI_ORG_ID",
			"OpenAI-Project":      "OPENAI_PROJECT_ID",
		} {
			if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
				h.Set(name, value)
			}
		}
	})
}

// Anthropic returns a model on Anthropic's messages API. It reads
// ANTHROPIC_API_KEY (or else ANTHROPIC_AUTH_TOKEN) and ANTHROPIC_BASE_URL.
//
// It asks for version 2023-06-01 of the API, since 2026-10-21 takes no
// temperature. Header("anthropic-version", ...) chooses another.
func Anthropic(model string, opts ...Option) Model {
	c := &client{
		api:         dialect.Anthropic,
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
