package wire

import (
	"regexp"
	"strings"

	"github.com/golabtest/go-labtest/internal/secret"
)

// textField finds the strings that model APIs add to from event to event. It
// works on the JSON as sent, so that all else in an event stays as it was.
var textField = regexp.MustCompile(`"(content|text|delta|thinking|reasoning|reasoning_content|refusal|arguments|partial_json|response)"\s*:\s*"((?:[^"\\]|\\.)+)"`)

// telling is how much of a credential's start makes an event wait. Any less is
// the end of many a word, and gives nothing away.
const telling = 3

// A Splicer masks credentials that a model writes out a few letters an event. It
// holds events back only while their text ends like the start of one.
type Splicer struct {
	forms  []string
	held   [][]string         // events, as framing and text by turns
	fields map[string]*thread // by name
}

// thread is the end of one field's text.
type thread struct {
	gone   string    // already handed on
	pieces []*string // in held events
}

// NewSplicer returns a Splicer that masks what [secret.Values.Redact] does.
func NewSplicer(s secret.Values) *Splicer {
	return &Splicer{forms: s.Forms(), fields: map[string]*thread{}}
}

// Add takes the next event, and returns those that can now be handed on.
func (s *Splicer) Add(event string) []string {
	if len(s.forms) == 0 {
		return []string{event}
	}
	found := textField.FindAllStringSubmatchIndex(event, -1)
	parts, from := make([]string, 2*len(found)+1), 0
	for i, at := range found {
		parts[2*i], parts[2*i+1], from = event[from:at[4]], event[at[4]:at[5]], at[5]
		name := event[at[2]:at[3]]
		if s.fields[name] == nil {
			s.fields[name] = new(thread)
		}
		s.fields[name].add(&parts[2*i+1], s.forms)
	}
	parts[2*len(found)] = event[from:]
	s.held = append(s.held, parts)
	for _, t := range s.fields {
		if len(t.pieces) > 0 {
			return nil
		}
	}
	return s.Flush()
}

// Flush returns the events that are still held, at the end of the stream.
func (s *Splicer) Flush() []string {
	events := make([]string, len(s.held))
	for i, parts := range s.held {
		events[i] = strings.Join(parts, "")
	}
	s.held = nil
	return events
}

func (t *thread) add(piece *string, forms []string) {
	t.pieces = append(t.pieces, piece)
	text := t.text()
	for _, form := range forms {
		for from := 0; ; {
			at := strings.Index(text[from:], form)
			if at < 0 {
				break
			}
			from = t.mask(from+at, from+at+len(form))
			text = t.text()
		}
	}

	open := 0 // how much of the end of text could start a credential
	for _, form := range forms {
		for n := min(len(form)-1, len(text)); n > open; n-- {
			if strings.HasSuffix(text, form[:n]) {
				open = n
			}
		}
	}
	if open < telling {
		t.gone, t.pieces = text[len(text)-open:], nil
		return
	}
	for left := len(text) - len(t.gone); left-len(*t.pieces[0]) >= open; t.gone, t.pieces = "", t.pieces[1:] {
		left -= len(*t.pieces[0])
	}
}

func (t *thread) text() string {
	text := []byte(t.gone)
	for _, p := range t.pieces {
		text = append(text, *p...)
	}
	return string(text)
}

// mask replaces a stretch of the text, and returns where the text goes on.
func (t *thread) mask(start, end int) int {
	offset, mask := len(t.gone), secret.Mask
	start = max(start, offset)
	for _, p := range t.pieces {
		from, to := max(start-offset, 0), min(end-offset, len(*p))
		offset += len(*p)
		if from < to {
			*p, mask = (*p)[:from]+mask+(*p)[to:], ""
		}
	}
	return start + len(secret.Mask)
}
