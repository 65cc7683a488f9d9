package score

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// SQuAD is the exact match of SQuAD 2.0: 1 if the answer and the expected text
// are equal without letter case, ASCII punctuation, the words "a", "an" and "the",
// and extra white space. That takes "-5" for "5" and "" for "A", so use it to
// compare with published figures, and [Normalized] otherwise.
func SQuAD() Scorer {
	return compareText("SQuAD", func(expected, actual string) Score {
		want, got := squadWords(expected), squadWords(actual)
		if slices.Equal(want, got) {
			return hit
		}
		return miss("once normalized, %s", difference(strings.Join(want, " "), strings.Join(got, " ")))
	}).scorer()
}

// TokenF1 gives the F1 of the words that the output shares with the expected
// text, both prepared as for [SQuAD]. It is the F1 of SQuAD 2.0.
func TokenF1() Scorer {
	return compareText("TokenF1", func(expected, actual string) Score {
		want, got := squadWords(expected), squadWords(actual)
		if len(want)+len(got) == 0 {
			return hit
		}
		return overlapOf(wordTokens(want), wordTokens(got), 1).f1("words")
	}).scorer()
}

func squadWords(text string) []string {
	// Map also makes the text valid UTF-8.
	text = strings.Map(func(r rune) rune {
		if isPunctuation(r) {
			return -1
		}
		return r
	}, cases.Lower(language.Und).String(text))

	// An article also ends at punctuation beyond ASCII, which stays in the text.
	var kept strings.Builder
	start := 0
	for i, r := range text + " " {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			continue
		}
		if w := text[start:i]; w == "a" || w == "an" || w == "the" {
			kept.WriteByte(' ')
		} else {
			kept.WriteString(w)
		}
		kept.WriteRune(r)
		start = i + len(string(r))
	}
	return splitSpace(kept.String())
}
