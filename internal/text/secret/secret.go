// Package secret is the one place that knows what a credential is, and how to
// keep it out of what is stored or printed.
//
// A credential is known in one of two ways: by its value, which comes from the
// environment or from a request (see [Note]), or by the name that stands before
// it in JSON, a URL or a header. A [Masker] hides both kinds.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Mask stands where a credential was.
const Mask = MaskStart + "]"

// MaskStart begins [Mask], and any mask that says more. None is masked again.
const MaskStart = "[redacted"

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
func (m *Masker) Mask(text string) string { return Replace(text, m.Find(text, nil)) }

// Find returns the places of the credentials in text, in order and apart.
func (m *Masker) Find(text string, names Names) []Span {
	return merge(findNamed(text, names, noted.find(text, m.values.find(text, nil))))
}

// Names overrules the built-in names. It says, by a name in lower case, whether
// a field or a parameter holds a credential. It may be nil.
type Names map[string]bool

// Find returns only the credentials that text itself names. Unlike
// [Masker.Find], it gives the same result in every process.
func (n Names) Find(text string) []Span { return merge(findNamed(text, n, nil)) }

// A Span is the place of a credential in a text.
type Span struct {
	Start, End int
	Name       string // of its field, unless it was found by its value
	Quote      string // has to go round the mask, where that replaces a JSON number
}

// Replace returns text with [Mask] in each of the spans.
func Replace(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	done := 0
	for _, s := range spans {
		b.WriteString(text[done:s.Start])
		b.WriteString(s.Quote + Mask + s.Quote)
		done = s.End
	}
	b.WriteString(text[done:])
	return b.String()
}

// NoteSpans is [Note] for the credentials that were found in a text.
func NoteSpans(text string, spans []Span) {
	for _, s := range spans {
		Note(unescape(strings.Clone(text[s.Start:s.End])))
	}
}

// merge sorts spans, and joins those that overlap.
func merge(spans []Span) []Span {
	if len(spans) < 2 {
		return spans
	}
	slices.SortFunc(spans, func(a, b Span) int {
		return cmp.Or(a.Start-b.Start, len(b.Quote)-len(a.Quote))
	})
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.Start < merged[last].End {
			merged[last].End = max(merged[last].End, s.End)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
