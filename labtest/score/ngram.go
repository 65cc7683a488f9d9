package score

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// tokens is a sequence kept as one string, so that an n-gram is a substring and
// costs no allocation.
type tokens struct {
	text   string
	starts []int // of each token, and then the end of the text
}

func wordTokens(words []string) tokens {
	t := tokens{text: strings.Join(words, " ") + " ", starts: make([]int, 1, len(words)+1)}
	for i, w := range words {
		t.starts = append(t.starts, t.starts[i]+len(w)+1)
	}
	return t
}

func runeTokens(text string) tokens {
	t := tokens{text: text, starts: make([]int, 0, utf8.RuneCountInString(text)+1)}
	for i := range text {
		t.starts = append(t.starts, i)
	}
	t.starts = append(t.starts, len(text))
	return t
}

func (t tokens) grams(n int) int { return max(0, len(t.starts)-n) }

func (t tokens) gram(i, n int) string { return t.text[t.starts[i]:t.starts[i+n]] }

// overlap counts what two texts have in common, and what each has in all.
type overlap struct{ common, expected, actual int }

// overlapOf counts each n-gram at most as often as the other text has it.
func overlapOf(expected, actual tokens, n int) overlap {
	o := overlap{expected: expected.grams(n), actual: actual.grams(n)}
	left := make(map[string]int, min(o.expected, 1024))
	for i := range o.expected {
		left[expected.gram(i, n)]++
	}
	for i := range o.actual {
		if gram := actual.gram(i, n); left[gram] > 0 {
			left[gram]--
			o.common++
		}
	}
	return o
}

// f1 is the harmonic mean of precision and recall.
func (o overlap) f1(units string) Score {
	return partial(ratio(2*o.common, o.expected+o.actual),
		"%s: %d in common, of %d expected and %d in the output", units, o.common, o.expected, o.actual)
}

func ratio(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// splitSpace splits where Python does, which the reference tools are written in.
func splitSpace(s string) []string { return strings.FieldsFunc(s, isPythonSpace) }

func isPythonSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

// isPunctuation is true of the printable ASCII characters that are no letter,
// digit or space.
func isPunctuation(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsPunct(r) || unicode.IsSymbol(r))
}
