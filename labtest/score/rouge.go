package score

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// ROUGE gives the F-measure of the n-grams of words that the output shares with
// the expected text, for n from 1 to 9. On ASCII it equals Google's rouge-score
// without stemming. It also keeps the words of other scripts, and where those
// are written without spaces, each character is a word.
func ROUGE(n int) Scorer {
	if n < 1 || n > 9 {
		return misused("score.ROUGE(%d): give an n from 1 to 9, or use score.ROUGEL", n)
	}
	units := fmt.Sprintf("%d-grams", n)
	return compareText(fmt.Sprintf("ROUGE(%d)", n), func(expected, actual string) Score {
		return overlapOf(wordTokens(rougeWords(expected)), wordTokens(rougeWords(actual)), n).f1(units)
	}).scorer()
}

// ROUGEL is [ROUGE] over the longest common subsequence of words.
func ROUGEL() Scorer {
	c := compareText("ROUGEL", func(expected, actual string) Score {
		want, got, symbols := numbered(rougeWords(expected), rougeWords(actual))
		return overlap{commonSubsequence(want, got, symbols), len(want), len(got)}.f1("words in order")
	})
	c.quadratic = true
	return c.scorer()
}

func rougeWords(text string) (words []string) {
	text = norm.NFC.String(strings.ToLower(text))
	start, alone := -1, false
	for i, r := range text + " " {
		if start >= 0 && r > unicode.MaxASCII && unicode.IsMark(r) {
			continue
		}
		inWord, single := unicode.IsLetter(r) || unicode.IsNumber(r), isUnspaced(r)
		if start >= 0 && (!inWord || single || alone) {
			words, start = append(words, text[start:i]), -1
		}
		if start < 0 && inWord {
			start, alone = i, single
		}
	}
	return words
}

// isUnspaced is true of the scripts that put no spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai,
		unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
