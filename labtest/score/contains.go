package score

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// Contains scores 1 if the answer contains the expected text as whole words and
// whole numbers: "safe" is not in "unsafe", nor "18" in "180", "18.5" or "-18".
// In scripts that have no spaces, such as Chinese, a word may start anywhere.
//
// The expected text is trimmed of white space. Letter case counts; composed and
// decomposed accents are equal, and so are plain and no-break spaces.
func Contains() Scorer { return search("Contains", containsWhole) }

// Substring is [Contains] without word boundaries, so "25" contains "5". It suits
// fragments of code, stems of words, and, under [Not], text that must not appear.
func Substring() Scorer { return search("Substring", strings.Contains) }

func search(name string, contains func(text, part string) bool) Scorer {
	c := compareText(name, func(expected, actual string) Score {
		switch expected, actual = plainSpaces(tidy(expected)), plainSpaces(tidy(actual)); {
		case contains(actual, expected):
			return hit
		case strings.Contains(actual, expected):
			return miss("the output contains %s only within a longer word or number (see score.Substring)",
				quote(expected))
		case contains(fold(actual), fold(expected)):
			return miss("the output contains %s only in another letter case (see score.IgnoreCase)", quote(expected))
		}
		return miss("the output does not contain %s", quote(expected))
	})
	c.sees = reasoningIfNegated
	c.parse = notBlank("score." + name + ": the expected text is empty, and every output contains that: " +
		"set Expected, name its column with labtest.Fields, or use score.Regexp")
	return c.scorer()
}

// plainSpaces replaces the no-break spaces that models put before a unit.
func plainSpaces(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\u00a0", " "), "\u202f", " ")
}

func containsWhole(text, part string) bool {
	for from := 0; ; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			return false
		}
		start := from + i
		before, after := text[:start], text[start+len(part):]
		if !joinsLeft(before, part) && !joinsRight(part, after) && !inLongerName(before, part, after) {
			return true
		}
		from = start + 1
	}
}

// These match the text on one side of a word or a number that makes it part of another.
var (
	endsInWordPrefix     = pattern.AtEnd(`\pL-|[\pL\d]_`)                             // non-toxic, not_safe
	startsWithWordSuffix = pattern.AtStart(`['’]t\b|_[\pL\d]|-free\b|\+\+|#(?:\W|$)`) // can't, C++

	endsInNumberPrefix     = pattern.AtEnd(`\d[.,:/']|(?:^|[\s(\p{Sc}-])\.`) // 3.5, 9:30, .5
	startsWithNumberSuffix = pattern.AtStart(`[.,:/']\d|\^\{?-?\d|[ \x{2009}]\d{3}\b|\\frac`)
	endsInGroup            = pattern.AtEnd(`\b\d{1,3}[ \x{2009}]`) // the 1 of 1 500
	startsWithThreeDigits  = pattern.AtStart(`\d{3}\b`)
	zeroDecimals           = pattern.Lazy(`^\.0+\b`)
)

// joinsLeft reports whether the start of part continues the text before it.
func joinsLeft(before, part string) bool {
	previous, first := lastRune(before), firstRune(strings.TrimLeftFunc(part, isCurrency))
	switch {
	case !inSpacedWord(first): // but -5 is not in 10-5, nor .5 in 1.5
		return isDigit(previous) && (first == '-' || first == '.')
	case !unicode.IsDigit(first):
		return inSpacedWord(previous) || endsInWordPrefix(before)
	}
	before = strings.Map(plainRune, tail(before))
	return unicode.IsDigit(previous) || endsInMinus(before) || endsInNumberPrefix(before) ||
		!strings.ContainsFunc(head(part), isCurrency) && isInName(before) ||
		startsWithThreeDigits(part) && endsInGroup(before)
}

// joinsRight reports whether the text after part continues its end.
func joinsRight(part, after string) bool {
	switch last, next := lastRune(part), firstRune(after); {
	case !inSpacedWord(last):
		return false
	case unicode.Is(unicode.Hangul, next): // Korean joins its particles to the word
		return false
	case !unicode.IsDigit(last):
		return inSpacedWord(next) || startsWithWordSuffix(after)
	}
	after = zeroDecimals().ReplaceAllString(plainNumerals(head(after)), "")
	return startsWithNumberSuffix(after) || scaleWord().MatchString(after) ||
		inSpacedWord(firstRune(after)) && !startsWithUnit(after)
}

// A code is a word with letters and digits, such as A-447 or 447-B, but not 9am or 10mg.
const code = `\pL[\w-]*\d[\w-]*|\d[\w-]*-\p{Lu}[\w-]*`

var (
	startsWithCode, endsInCode = pattern.AtStart(code), pattern.AtEnd(code)
	endsInCodePart             = pattern.AtEnd(`[\p{Lu}\d]-`)
	startsWithCodePart         = pattern.AtStart(`-[\p{Lu}\d]`) // but not the suffix of B12-rich
	endsInDottedName           = pattern.AtEnd(`[\pL\d]\.\pL+`)
	startsWithDottedPart       = pattern.AtStart(`(?:-[\w-]+)?\.\p{Ll}|@\w`) // but not a new sentence
)

// inLongerName reports whether part is only a piece of a code, as A-447 is of
// A-447-B, or the start of a longer address or file name.
func inLongerName(before, part, after string) bool {
	return endsInCodePart(before) && startsWithCode(part) || startsWithCodePart(after) && endsInCode(part) ||
		startsWithDottedPart(after) && endsInDottedName(part)
}

// inSpacedWord is true of what words are made of, in scripts that set them apart.
func inSpacedWord(r rune) bool {
	return unicode.IsDigit(r) || (unicode.IsLetter(r) || unicode.IsMark(r)) && !isUnspaced(r) &&
		r != 'ー' && !unicode.Is(unicode.Variation_Selector, r)
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

// near is how many bytes beside a word or a number can change what it means.
// Reading only those keeps the time linear.
const near = 32

func head(s string) string { return s[:min(len(s), near)] }

func tail(s string) string { return s[max(0, len(s)-near):] }

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}
