package llm

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// serverError is an error that the server sent, in place of a reply or inside one.
type serverError struct {
	status int           // as sent, or for an error inside a 200, the status that its type has
	kind   string        // the provider's type and code
	text   string        // for the user
	wait   time.Duration // Retry-After, or 0
	final  bool          // the server asked for no retry
}

func (e *serverError) Error() string { return e.text }

var (
	// These arrive as 429 or 400, like errors that pass or concern one request.
	noQuota = regexp.MustCompile(`(?i)insufficient_quota|billing_(error|not_active|hard_limit)|spend_limit|credit_balance|credit balance is too low|API usage limits`)
	badKey  = regexp.MustCompile(`(?i)invalid_api_key|authentication_error|API key not valid|valid API key`)
)

func (e *serverError) outOfQuota() bool {
	return e.status == http.StatusPaymentRequired || noQuota.MatchString(e.kind+e.text)
}

func (e *serverError) wrongKey() bool {
	return e.status == http.StatusUnauthorized || badKey.MatchString(e.kind+e.text)
}

func (e *serverError) passing() bool {
	return !e.final && (e.status >= 500 || e.status == http.StatusTooManyRequests ||
		e.status == http.StatusRequestTimeout || e.status == http.StatusConflict)
}

// refusal reads a response whose status is no success.
func (c *client) refusal(resp *http.Response) *serverError {
	data, _ := io.ReadAll(io.LimitReader(resp.Body, maxReply<<20)) // the status is enough if the body is cut
	e := c.serverError(resp.StatusCode, data)
	e.wait, e.final = retryAfter(resp.Header), resp.Header.Get("X-Should-Retry") == "false"
	return e
}

func (c *client) serverError(status int, data []byte) *serverError {
	var body struct {
		Error struct {
			Type    string `json:"type"`
			Code    any    `json:"code"` // a word, or a status
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = decode(data, &body) // any other shape is shown as it came
	e := &serverError{status: status, kind: body.Error.Type}
	if code := body.Error.Code; code != nil && code != any(e.kind) {
		e.kind = strings.TrimSpace(fmt.Sprint(e.kind, " ", code))
	}

	e.text = strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
	if status == http.StatusOK {
		e.text = "an error inside a 200 reply"
		switch code, _ := body.Error.Code.(float64); {
		case code >= 400 && code < 600:
			e.status = int(code)
		case strings.Contains(e.kind, "rate_limit"):
			e.status = http.StatusTooManyRequests
		case e.kind == "overloaded_error", e.kind == "api_error", e.kind == "timeout_error", strings.Contains(e.kind, "server_error"):
			e.status = http.StatusInternalServerError
		}
	}
	if e.kind != "" {
		e.text += " (" + excerpt(c.secrets.Scrub(e.kind)) + ")"
	}
	if message := strings.TrimSpace(cmp.Or(body.Error.Message, string(data))); message != "" {
		e.text += ": " + excerpt(c.secrets.Scrub(message))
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
