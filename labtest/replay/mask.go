package replay

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

func (t *transport) findSecrets(text string) []secret.Span {
	return t.masker.Find(text, t.reader.names)
}

func (t *transport) maskText(text string) string { return secret.Replace(text, t.findSecrets(text)) }

// maskRequest returns a request with every known credential masked.
func (t *transport) maskRequest(l *lookup) *requestText {
	if l.masked == nil {
		n := l.named
		l.masked = &requestText{n.method, t.maskText(n.url), t.maskText(n.headers), t.maskText(n.body)}
	}
	return l.masked
}

// An echo stands in a stored reply for a credential that the request also held,
// such as a password that a model gave away. Its number says which mask of the
// request that was. A replay takes the value from the request that it answers,
// so that a scorer sees what the model really said.
var echo = regexp.MustCompile(regexp.QuoteMeta(echoStart) + `\d+\]`)

const echoStart = secret.MaskStart + "#"

// maskExchange returns a reply and its request as they are to be stored.
func (t *transport) maskExchange(l *lookup, got *response) (*exchange, requestText) {
	// Note what the reply names first, since the request may hold it unnamed.
	got.rewrite(func(pieces []string) []string {
		return wire.MaskEvents(pieces, func(text string) []secret.Span {
			secret.NoteSpans(text, t.reader.names.Find(text))
			return nil
		}, nil)
	})
	l.masked = nil
	r := *t.maskRequest(l)
	e := &exchange{Schema: schema, ID: l.slot.id, Trial: l.slot.trial, Repeat: l.slot.repeat}
	text := r.String()
	hidden, _ := fillMasks(text, l.plain.String())
	mask := func(value string) string {
		if i := slices.Index(hidden, value); i >= 0 {
			return echoStart + strconv.Itoa(i) + "]"
		}
		const shortestWord = 4
		if len(value) >= shortestWord && strings.Contains(text, " "+value) {
			return value // a plain word of the prompt, which the file shows anyway
		}
		e.unmasked = got // no replay can put this value back
		return secret.Mask
	}
	e.Response = *got.rewrite(func(pieces []string) []string { return wire.MaskEvents(pieces, t.findSecrets, mask) })
	e.Response.Headers = map[string]string{}
	for name, value := range got.Headers {
		e.Response.Headers[name] = t.maskText(value)
	}
	e.Response.Says = e.Response.spokenText(l.request)
	return e, r
}

// restore returns a recorded reply with as many of its masks undone as can be.
func (t *transport) restore(l *lookup, e *exchange) *response {
	if e.unmasked != nil && t.mode.records() {
		return e.unmasked // its token may be needed for the requests that follow
	}
	if !e.Response.contains(echoStart) {
		return &e.Response
	}
	hidden, _ := fillMasks(l.file.requestOf(e.ID).String(), l.plain.String())
	return e.Response.rewrite(func(pieces []string) []string {
		for i := range pieces {
			pieces[i] = echo.ReplaceAllStringFunc(pieces[i], func(mask string) string {
				if n, err := strconv.Atoi(mask[len(echoStart) : len(mask)-1]); err == nil && n < len(hidden) {
					return hidden[n]
				}
				return secret.Mask
			})
		}
		return pieces
	})
}

// fillMasks returns what text has in place of each mask of pattern, if the two
// are otherwise the same.
func fillMasks(pattern, text string) (values []string, ok bool) {
	before, pattern, more := strings.Cut(pattern, secret.Mask)
	if text, ok = strings.CutPrefix(text, before); !ok || !more {
		return nil, ok && text == ""
	}
	for more {
		var between, value string
		if between, pattern, more = strings.Cut(pattern, secret.Mask); more {
			value, text, ok = strings.Cut(text, between)
		} else {
			value, ok = strings.CutSuffix(text, between)
		}
		if !ok {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}

// differsInCredentials reports whether text is pattern with another credential,
// or none, for each mask. Only one unbroken token counts as a credential.
func differsInCredentials(pattern, text string) bool {
	values, ok := fillMasks(pattern, text)
	return ok && !slices.ContainsFunc(values, func(v string) bool {
		return strings.ContainsAny(v, " \t\r\n\"\\&/?")
	})
}

// rewrite returns a copy of a reply whose text has gone through change, as its
// events, its frames or one piece. Other binary data stays as it is.
func (r *response) rewrite(change func(pieces []string) []string) *response {
	changed := *r
	body := r.bytes()
	switch frames, isFramed := splitFrames(r.Headers["Content-Type"], body); {
	case len(r.Stream) > 0:
		changed.Stream = slices.Clone(r.Stream)
		texts := make([]string, len(r.Stream))
		for i, e := range r.Stream {
			texts[i] = e.Text
		}
		for i, text := range change(texts) {
			changed.Stream[i].Text = text
		}
	case isFramed:
		payloads := make([]string, len(frames))
		for i, f := range frames {
			payloads[i] = string(f.payload)
		}
		body = nil
		for i, payload := range change(payloads) {
			body = frame{frames[i].headers, []byte(payload)}.appendTo(body)
		}
		changed.content = content{Base64: body}
	case utf8.Valid(body) || strings.Contains(r.Headers["Content-Type"], "json") ||
		strings.HasPrefix(r.Headers["Content-Type"], "text/"):
		changed.content = contentOf([]byte(change([]string{string(body)})[0]))
	}
	return &changed
}
