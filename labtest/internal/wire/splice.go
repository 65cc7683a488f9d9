package wire

import (
	"regexp"
	"strings"

	"github.com/golabtest/go-labtest/internal/text/secret"
)

// textField finds the strings that model APIs add to from event to event. It
// works on the JSON as sent, so that all else in an event stays as it was.
var textField = regexp.MustCompile(`"(content|text|delta|thinking|reasoning|reasoning_content|` +
	`refusal|arguments|partial_json|input|response)"\s*:\s*"((?:[^"\\]|\\.)+)"`)

// SplitTexts cuts JSON at the insides of the strings that hold what a model says.
// The parts are framing and text by turns, and names has the field of each text.
func SplitTexts(json string) (parts, names []string) {
	from := 0
	for _, at := range textField.FindAllStringSubmatchIndex(json, -1) {
		parts = append(parts, json[from:at[4]], json[at[4]:at[5]])
		names, from = append(names, json[at[2]:at[3]]), at[5]
	}
	return append(parts, json[from:]), names
}

// MaskEvents returns the events of a whole reply with mask(value) in place of
// each credential that find reports, even one that is spread over many events.
func MaskEvents(
	events []string, find func(string) []secret.Span, mask func(value string) string,
) []string {
	split := make([][]string, len(events))
	fields := map[string][]*string{}
	for i, event := range events {
		parts, names := SplitTexts(event)
		for j := range parts {
			if j%2 == 0 {
				maskJoined([]*string{&parts[j]}, find, mask)
			} else {
				fields[names[j/2]] = append(fields[names[j/2]], &parts[j])
			}
		}
		split[i] = parts
	}
	for _, pieces := range fields {
		maskJoined(pieces, find, mask)
	}
	masked := make([]string, len(events))
	for i, parts := range split {
		masked[i] = strings.Join(parts, "")
	}
	return masked
}

// maskJoined masks the text that the pieces add up to. A mask goes into the
// piece in which its credential starts.
func maskJoined(pieces []*string, find func(string) []secret.Span, mask func(string) string) {
	var joined strings.Builder
	for _, p := range pieces {
		joined.WriteString(*p)
	}
	text := joined.String()
	spans := find(text)
	done, end := 0, 0
	for _, p := range pieces {
		end += len(*p)
		var b strings.Builder
		for ; len(spans) > 0 && spans[0].Start < end; spans = spans[1:] {
			s := spans[0]
			value := text[s.Start:s.End]
			if with := mask(value); with != value {
				b.WriteString(text[done:s.Start] + s.Quote + with + s.Quote)
				done = s.End
			}
		}
		if done < end {
			b.WriteString(text[done:end])
			done = end
		}
		*p = b.String()
	}
}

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
	parts, names := SplitTexts(event)
	for i, name := range names {
		if s.fields[name] == nil {
			s.fields[name] = new(thread)
		}
		s.fields[name].add(&parts[2*i+1], s.forms)
	}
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
	for left := len(text) - len(t.gone); left-len(*t.pieces[0]) >= open; {
		left -= len(*t.pieces[0])
		t.gone, t.pieces = "", t.pieces[1:]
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
