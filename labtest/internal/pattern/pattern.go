// Package pattern makes regular expressions for package-level variables. Each is
// compiled at its first use, since every test binary would otherwise pay for all.
package pattern

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

// reach is how many bytes of a text [AtStart] and [AtEnd] see, which keeps a scan
// that tries them at many places linear.
const reach = 64

// Lazy is [regexp.MustCompile], put off until the result is called.
func Lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// AtStart returns the test for a text that starts with a match of expr.
func AtStart(expr string) func(text string) bool {
	re := Lazy(`^(?:` + expr + `)`)
	return func(text string) bool { return re().MatchString(text[:min(len(text), reach)]) }
}

// AtEnd returns the test for a text that ends with a match of expr.
//
// Package regexp would try expr at every byte. Read backwards, the text starts
// with a match of the mirrored expr, which takes one try.
func AtEnd(expr string) func(text string) bool {
	re := sync.OnceValue(func() *regexp.Regexp {
		tree, err := syntax.Parse(`(?:`+expr+`)$`, syntax.Perl)
		if err != nil {
			panic(err)
		}
		mirror(tree)
		return regexp.MustCompile(tree.String())
	})
	return func(text string) bool { return re().Match(backwards(text[max(0, len(text)-reach):])) }
}

// backwards returns the characters of a text in reverse order.
func backwards(text string) []byte {
	reversed := make([]byte, len(text))
	for i, r := range text {
		if end := len(text) - i; r < utf8.RuneSelf {
			reversed[end-1] = byte(r)
		} else {
			_, size := utf8.DecodeRuneInString(text[i:])
			copy(reversed[end-size:], text[i:i+size])
		}
	}
	return reversed
}

// mirror makes re match the reverse of what it did. It does not handle (?m).
func mirror(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		slices.Reverse(re.Rune)
	case syntax.OpConcat:
		slices.Reverse(re.Sub)
	case syntax.OpBeginText:
		re.Op = syntax.OpEndText
	case syntax.OpEndText:
		re.Op = syntax.OpBeginText
	}
	for _, sub := range re.Sub {
		mirror(sub)
	}
}
