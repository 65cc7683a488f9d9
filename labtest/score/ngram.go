package score

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestGram is the most words or characters that are compared as one.
const longestGram = 9

// overlap counts what two texts have in common, and what each has in all.
type overlap struct{ common, expected, actual int }

// overlapOf counts each n-gram at most as often as the other text has it. The
// texts are runes, or words from [numbered].
func overlapOf(expected, actual []int32, n int) overlap {
	o := overlap{expected: max(0, len(expected)-n+1), actual: max(0, len(actual)-n+1)}
	gramAt := func(text []int32, i int) (gram [longestGram]int32) {
		copy(gram[:], text[i:i+n])
		return gram
	}
	left := make(map[[longestGram]int32]int, min(o.expected, 1024))
	for i := range o.expected {
		left[gramAt(expected, i)]++
	}
	for i := range o.actual {
		if gram := gramAt(actual, i); left[gram] > 0 {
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
