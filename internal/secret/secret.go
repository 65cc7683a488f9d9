// Package secret is the one place that knows what a credential is, and how to
// keep it out of what is stored or printed.
//
// A credential is known in one of two ways: by its value, which comes from the
// environment or from a request (see [Note]), or by the name that stands before
// it in JSON, a URL or a header. A [Masker] hides both kinds.
package secret

import (
	"slices"
	"strings"
)

// Mask stands where a credential was.
const Mask = "[redacted]"

// A Masker hides credentials in text. It is safe for concurrent use.
type Masker struct{ values index }

// NewMasker returns a Masker for the credentials now in the environment.
func NewMasker() *Masker {
	m := new(Masker)
	m.values.add(Environment())
	return m
}

// noted outlives a run, since a key seen in one test may be printed by the next.
var noted index

// Note makes every [Masker] of the process hide these values from now on. A
// value that is only a short word or number is ignored.
func Note(values ...string) { noted.add(values) }

// Mask returns text with [Mask] in place of each credential. Valid JSON stays
// valid unless a known value stands outside a string. It takes linear time, and
// allocates only if it hides something.
func (m *Masker) Mask(text string) string {
	return replace(text, findNamed(text, noted.find(text, m.values.find(text, nil))))
}

// MaskNamed hides only the credentials that text itself names. Unlike
// [Masker.Mask], it gives the same result in every process.
func MaskNamed(text string) string { return replace(text, findNamed(text, nil)) }

// Named returns the credentials that [MaskNamed] would hide.
func Named(text string) (values Values) {
	for _, s := range findNamed(text, nil) {
		values.Add(unescape(text[s.start:s.end]))
	}
	return values
}

// span is a stretch of text to hide.
type span struct {
	start, end int
	quote      string // goes round the mask, where that replaces a JSON number
}

func replace(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int {
		if a.start == b.start {
			return len(b.quote) - len(a.quote)
		}
		return a.start - b.start
	})
	var b strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done { // or else it overlaps the last, and shares its mask
			b.WriteString(text[done:s.start])
			b.WriteString(s.quote + Mask + s.quote)
		}
		done = max(done, s.end)
	}
	b.WriteString(text[done:])
	return b.String()
}
