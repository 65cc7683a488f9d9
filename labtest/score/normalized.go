package score

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// Normalized scores 1 if the answer and the expected text are equal without
// letter case, punctuation, English articles and extra white space. What carries
// meaning stays: the sign and the point of a number, the marks in "9:30", "x+y"
// and "C++", and the A of "Vitamin A". See [SQuAD] for the benchmark's rule.
func Normalized() Scorer {
	return compareText("Normalized", func(expected, actual string) Score {
		if want, got := unitSigns(expected), unitSigns(actual); want != "" && got != "" && want != got {
			return miss("%s", difference(expected, actual))
		}
		want, got := withoutPunctuation(expected), withoutPunctuation(actual)
		if fold(want) == fold(got) {
			return hit
		}
		if want, got = fold(withoutArticles(want)), fold(withoutArticles(got)); want == got {
			return hit
		}
		return miss("once normalized, %s", difference(want, got))
	}).scorer()
}

// unitSigns returns the kinds of sign of money or percentage in a text. An answer
// may leave them out, but "5%" is not "$5".
func unitSigns(text string) string {
	signs := slices.DeleteFunc([]rune(strings.Map(plainRune, text)), func(r rune) bool {
		return r != '%' && !isCurrency(r)
	})
	slices.Sort(signs)
	return string(slices.Compact(signs))
}

// withoutPunctuation leaves one space between words. A text that is nothing but
// punctuation keeps it, so that it does not equal an empty one.
func withoutPunctuation(text string) string {
	text = strings.Map(plainRune, tidy(text))
	var kept strings.Builder
	for i, r := range text {
		isMark := isPunctuation(r) || unicode.IsPunct(r)
		if !isMark || carriesMeaning(tail(text[:i]), r, text[i+utf8.RuneLen(r):]) {
			kept.WriteRune(r)
		}
	}
	if !blank(kept.String()) {
		text = kept.String()
	}
	return strings.Join(strings.Fields(text), " ")
}

var (
	startsWithNumber  = pattern.AtStart(`[\p{Sc}.]?\d`)
	endsInWholeGroup  = pattern.AtEnd(`(?:^|[^\d.])[1-9]\d{0,2}(?:,\d{3})*`)
	endsInOperand     = pattern.AtEnd(`(?:\d|(?:^|\PL)\pL) ?`)
	startsWithOperand = pattern.AtStart(` ?(?:\pL(?:\PL|$)|\d|\.?$)`) // or with nothing
)

// carriesMeaning reports whether dropping a mark could make two answers one.
func carriesMeaning(before string, mark rune, after string) bool {
	previous, next := lastRune(before), firstRune(after)
	switch {
	case isDigit(previous) && isDigit(next):
		return mark != ',' || !endsInWholeGroup(before) || !startsWithThreeDigits(after)
	case mark == '.':
		return isDigit(next) && !unicode.IsLetter(previous) && previous != '.'
	case mark == '-' && startsWithNumber(after) && endsInMinus(before+"-"):
		return true
	case mark == '-' || mark == '/' || mark == '*' && previous == next:
		// Between numbers or lone letters these are arithmetic, and after one a grade.
		return endsInOperand(before) && startsWithOperand(after)
	case mark == '+' && before == "":
		return !isDigit(next)
	case mark == '#':
		return unicode.IsLetter(previous)
	case mark == '!':
		return next == '='
	}
	return strings.ContainsRune("+<>=^", mark)
}

// withoutArticles keeps one that stands before no word, and a capital A within
// the text: those are names, as in "Plan A".
func withoutArticles(text string) string {
	words := strings.Fields(text)
	var kept []string
	for i, word := range words {
		article := slices.Contains([]string{"a", "an", "the"}, strings.ToLower(word))
		isName := i == len(words)-1 ||
			strings.EqualFold(word, "a") && (word == "A" && i > 0 || len(words[i+1]) == 1)
		if !article || isName {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " ")
}
