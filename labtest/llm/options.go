package llm

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/time/rate"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// An Option configures [OpenAI], [Responses], [Anthropic] or [Embeddings]. One
// with a bad value makes every model call fail with the reason, which stops an eval.
type Option func(*client)

// BaseURL sets the server, in place of OPENAI_BASE_URL or ANTHROPIC_BASE_URL.
// As in the providers' SDKs, it ends in /v1 for OpenAI and not for Anthropic.
func BaseURL(url string) Option { return func(c *client) { c.base = url } }

// APIKey sets the key, in place of the provider's variables. An empty key sends none.
func APIKey(key string) Option {
	return func(c *client) { c.key, c.token = strings.TrimSpace(key), "" }
}

// HTTPClient sends requests through c, such as a replay.Client. Redirects to
// another host are refused whatever its policy.
func HTTPClient(c *http.Client) Option {
	return checked(c != nil, func(m *client) { m.http = *c }, "HTTPClient was given nil")
}

// Header adds a header to each request.
func Header(name, value string) Option { return func(c *client) { c.header.Set(name, value) } }

// Temperature sends temperature, even if it is 0.
func Temperature(t float64) Option { return Param("temperature", t) }

// MaxTokens limits the length of each reply, under the name that the server
// takes. Anthropic requires a limit, and gets 4096 by default.
func MaxTokens(n int) Option {
	return checked(n >= 1, Param("max_tokens", n), "MaxTokens(%d): want 1 or more", n)
}

// Param sends any other top-level field of the request, such as seed or
// reasoning_effort. The value is encoded as JSON.
func Param(name string, value any) Option {
	return func(c *client) {
		if slices.Contains([]string{"model", "messages", "system", "stream"}, name) ||
			name == "input" && (c.api == dialect.Responses || c.api == embeddingsAPI) {
			c.misuse("Param(%q): the client sets this field itself", name)
		}
		c.params[name] = value
	}
}

// Stream has the answer streamed, which measures the time to its first token.
func Stream() Option { return func(c *client) { c.stream = true } }

// MaxSteps limits the model calls that an agent with tools makes for one input;
// the default is 20. An agent that has not answered by then gets [ErrTooManySteps].
func MaxSteps(n int) Option {
	return checked(n >= 1, func(c *client) { c.maxSteps = n }, "MaxSteps(%d): want 1 or more", n)
}

// OneToolAtATime runs the tool calls of a reply in order, and not all at once.
// Use it for tools that share state without a lock, or whose results depend on
// their order.
func OneToolAtATime() Option { return func(c *client) { c.oneTool = true } }

// Price gives the model's prices in US dollars a million tokens, from which
// cost_usd is reported. Cached input is counted at the full price; to price it
// apart, leave this out and use labtest.Prices.
func Price(in, out float64) Option {
	valid := in >= 0 && out >= 0 && !math.IsInf(in+out, 0)
	set := func(c *client) { c.price = &journal.Price{In: in, Out: out} }
	return checked(valid, set, "Price(%v, %v): want dollars a million tokens, 0 or more", in, out)
}

// Retries sets how often a call is tried again after a server error or a
// dropped connection; the default is 4. A 429 is tried again twice as often,
// and up to ten times as often once some call has got through.
func Retries(n int) Option {
	return checked(n >= 0 && n <= 100, func(c *client) { c.retries = n }, "Retries(%d): want 0 to 100", n)
}

// RateLimit spaces requests, retries included, to at most perMinute. It does
// not slow a replay.
func RateLimit(perMinute float64) Option {
	set := func(c *client) { c.rate = rate.NewLimiter(rate.Limit(perMinute/60), 1) }
	return checked(perMinute > 0, set, "RateLimit(%v): want requests a minute, above 0", perMinute)
}

// checked returns set if its value is valid, and otherwise an option that says why not.
func checked(valid bool, set Option, format string, args ...any) Option {
	if valid {
		return set
	}
	return func(c *client) { c.misuse(format, args...) }
}

func (c *client) misuse(format string, args ...any) {
	if c.broken == nil {
		c.broken = fmt.Errorf(format, args...)
	}
}
