package llm

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/labtest/internal/wire/compose"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// serverError is an error that the server sent, in place of a reply or inside one.
type serverError struct {
	status int           // as sent, or for an error inside a 200, the status that its type has
	kind   string        // the provider's type and codes
	text   string        // for the user
	body   string        // as sent, so it may hold a key
	wait   time.Duration // Retry-After, or 0
	final  bool          // the server asked for no retry
}

func (e *serverError) Error() string { return e.text }

// statusNoCapacity is what Groq answers while its flex tier is full.
const statusNoCapacity = 498

// These share their statuses with errors of other kinds, so only the words tell.
const (
	noQuota = `(?i)insufficient_quota|billing_(error|not_active|hard_limit)|` +
		`spend_limit|credit_balance|credit balance is too low|API usage limits|` +
		`blocked_api_access|(budget|key) limit exceeded`
	badKey       = `(?i)invalid_api_key|authentication_error|API key not valid|valid API key`
	filteredKind = `(?i)content_?filter|content_policy|moderation`
	flaggedInput = `(?i)\bflagged|\bmoderation\b`
	serverFault  = `overloaded|api_error|timeout_error|server_error|unavailable`
	namesFormat  = `(?i)response.format|json_schema`
	lacksFormat  = `(?i)not support|unsupported|unavailable|json_object`
)

// matches compiles the pattern each time. Errors are rare, and every test binary
// would pay at its start for patterns that are kept.
func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

// filtered reports whether a content filter stopped this one request.
func (e *serverError) filtered() bool {
	mayBeFlagged := e.status == http.StatusForbidden || strings.Contains(e.kind, "invalid_prompt")
	return !e.passing() && (matches(filteredKind, e.kind) || mayBeFlagged && matches(flaggedInput, e.body))
}

func (e *serverError) outOfQuota() bool {
	if e.status == http.StatusPaymentRequired {
		return !e.overloaded()
	}
	return matches(noQuota, e.text)
}

func (e *serverError) wrongKey() bool {
	return e.status == http.StatusUnauthorized || matches(badKey, e.text)
}

// overloaded reports whether fewer requests at once would help. OpenRouter
// sends a 402 with Retry-After while the requests in flight fill the budget.
func (e *serverError) overloaded() bool {
	return e.status == http.StatusTooManyRequests || e.status == statusNoCapacity ||
		e.status == http.StatusPaymentRequired && e.wait > 0
}

// passing reports whether the same request may succeed later.
func (e *serverError) passing() bool {
	statuses := []int{http.StatusRequestTimeout, http.StatusConflict}
	broken := e.status >= 500 && e.status != http.StatusNotImplemented
	return !e.final && (broken || e.overloaded() || slices.Contains(statuses, e.status))
}

// unsupported returns the features of a request that the server says it lacks.
func (e *serverError) unsupported() (features compose.Feature) {
	if e.status != http.StatusBadRequest && e.status != http.StatusUnprocessableEntity {
		return 0
	}
	if strings.Contains(e.body, "max_completion_tokens") && strings.Contains(e.body, "max_tokens") &&
		matches(lacksFormat, e.body) {
		features |= compose.MaxTokens
	}
	if strings.Contains(e.body, "stream_options") {
		features |= compose.StreamOptions
	}
	// A fault in the schema is the user's to mend.
	if matches(namesFormat, e.body) && matches(lacksFormat, e.body) &&
		!strings.Contains(strings.ToLower(e.body), "invalid schema") {
		features |= compose.JSONSchema
	}
	return features
}

// failure reads a response whose status is no success.
func (c *client) failure(resp *http.Response) *serverError {
	// The status is enough if the body is cut.
	data, _ := io.ReadAll(io.LimitReader(resp.Body, maxReply<<20))
	sent := cmp.Or(dialect.ReadError(data), &dialect.ServerError{Raw: data})
	e := c.serverError(resp.StatusCode, sent)
	e.wait, e.final = retryAfter(resp.Header), resp.Header.Get("X-Should-Retry") == "false"
	return e
}

func (c *client) serverError(status int, sent *dialect.ServerError) *serverError {
	kinds := slices.Compact(strings.Fields(sent.Type + " " + sent.Code + " " + sent.Detail))
	e := &serverError{status: status, kind: strings.Join(kinds, " "), body: string(sent.Raw)}

	e.text = strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
	if status == http.StatusOK {
		e.text = "an error inside a 200 reply"
		switch {
		case sent.Status != 0:
			e.status = sent.Status
		case strings.Contains(e.kind, "rate_limit"):
			e.status = http.StatusTooManyRequests
		case matches(serverFault, e.kind):
			e.status = http.StatusInternalServerError
		}
	}
	if e.kind != "" {
		e.text += " (" + c.quote(e.kind) + ")"
	}
	if message := strings.TrimSpace(cmp.Or(sent.Message, e.body)); message != "" {
		e.text += ": " + c.quote(message)
	}
	return e
}

// retryAfter returns the wait that a server asked for, or 0.
func retryAfter(h http.Header) time.Duration {
	const year = 365 * 24 * time.Hour // keeps any number in range
	in := func(name string, unit time.Duration) time.Duration {
		if n, err := strconv.ParseFloat(h.Get(name), 64); err == nil && n >= 0 {
			return max(1, time.Duration(min(n*float64(unit), float64(year))))
		}
		return 0
	}
	if date, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(1, min(time.Until(date), year))
	}
	return cmp.Or(in("Retry-After-Ms", time.Millisecond), in("Retry-After", time.Second))
}
