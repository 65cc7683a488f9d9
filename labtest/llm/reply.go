package llm

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// What a dialect can say of the data that it was given.
var (
	errReported = errors.New("the server reported an error")
	errForeign  = errors.New("the data is of another API")
)

var (
	errToolCall  = errors.New("the model asked for a tool, and this client runs none: call it through your own agent")
	errNoText    = errors.New("the reply holds no text")
	errAbandoned = errors.New("the server gave up on the reply")
)

// reply is a provider's answer, gathered from one body or from many events.
type reply struct {
	text, refusal strings.Builder
	hasContent    bool  // there was text, if only an empty one
	reasoned      bool  // reasoning came apart from the text
	begun         bool  // a token of any kind has arrived
	finished      bool  // the server said why it stopped
	unfit         error // what makes the text no whole answer

	in, out               *int32
	cacheRead, cacheWrite int32 // input that in leaves out
}

// reported reports whether the "error" of a reply holds one.
func reported(field any) bool { return field != nil && field != "" && field != false }

func decode(data []byte, into any) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func (r *reply) add(text, reasoning string) {
	r.text.WriteString(text)
	r.reasoned = r.reasoned || reasoning != ""
	r.begun = r.begun || text != "" || reasoning != ""
}

func (r *reply) finish(reason string, unfit map[string]error) {
	if reason != "" {
		r.finished, r.unfit = true, unfit[reason]
	}
}

// tokens returns the usage. No prompt is empty, and no text is free, so a
// server that says 0 does not count.
func (r *reply) tokens() (in, out int, known bool) {
	if r.in == nil || r.out == nil {
		return 0, 0, false
	}
	in, out = int(*r.in)+int(r.cacheRead)+int(r.cacheWrite), int(*r.out)
	return in, out, in > 0 && (out > 0 || out == 0 && !r.begun)
}

// Open models served without a reasoning parser think aloud in the text. Some
// chat templates put the opening tag in the prompt, leaving only the closing one.
// It has a line to itself or runs on from a sentence, as a mention does not.
var thoughtEnd = regexp.MustCompile(`(?m)^</think>\r?$|[\pL\pN.!?。]</think>`)

func withoutThought(text string) (answer string, thought bool) {
	if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		_, answer, _ = strings.Cut(text, "</think>")
		return strings.TrimSpace(answer), true
	}
	if at := thoughtEnd.FindStringIndex(text); at != nil {
		before := text[:at[0]]
		mayBeInJSON := text[at[0]] != '<' && strings.Contains(before, "{") && strings.Contains(before, `":`)
		if !mayBeInJSON && !strings.Contains(before, "<think>") {
			return strings.TrimSpace(text[at[1]:]), true
		}
	}
	return text, false
}

func (r *reply) answer(secrets wire.Secrets) (string, error) {
	text, thought := withoutThought(secrets.Redact(r.text.String()))
	switch {
	case r.refusal.Len() > 0:
		return text, fmt.Errorf("%w: %s", ErrRefused, excerpt(secrets.Scrub(r.refusal.String())))
	case errors.Is(r.unfit, ErrTruncated):
		return text, fmt.Errorf("%w, after %d bytes of answer: raise the limit with llm.MaxTokens or at the server", ErrTruncated, len(text))
	case r.unfit != nil:
		return text, r.unfit
	case text == "" && (thought || r.reasoned):
		return "", errors.New("the reply holds reasoning but no answer")
	}
	return text, nil
}
