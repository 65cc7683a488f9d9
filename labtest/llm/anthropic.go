package llm

import (
	"cmp"
	"net/http"
	"os"

	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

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
