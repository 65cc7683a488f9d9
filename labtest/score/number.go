package score

import (
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// A NumberOption lets [LastNumber] accept a number near the expected one. If
// both tolerances are given, meeting either is enough.
type NumberOption func(*tolerances)

type tolerances struct{ absolute, relative float64 }

// Tolerance accepts a number at most delta from the expected one.
func Tolerance(delta float64) NumberOption { return func(t *tolerances) { t.absolute = delta } }

// RelativeTolerance accepts a number that is off by at most a fraction of the
// expected one: 0.01 is 1%.
func RelativeTolerance(fraction float64) NumberOption {
	return func(t *tolerances) { t.relative = fraction }
}

// LastNumber scores 1 if the last number in the answer, or the one in its last
// \boxed{}, equals the expected number. Numbers are compared exactly, by value:
// 29 equals $29.00, 1500000 equals 1.5 million, and 0.25 equals .25, 1/4 and
// 2.5e-1. Currency and percent signs, Markdown, LaTeX and citations are ignored.
// Outputs may also be Go numbers.
//
// An answer that ends on no number of its own, but on a time, a formula, a range,
// a bound or a hedge, scores 0 and counts towards the metric "unreadable". The
// expected text must be one number, or a worked solution that concludes with one.
func LastNumber(opts ...NumberOption) Scorer {
	var t tolerances
	for _, opt := range opts {
		if opt != nil {
			opt(&t)
		}
	}
	absolute, relative := decimal(t.absolute), decimal(t.relative)
	if absolute == nil || relative == nil || t.absolute < 0 || t.relative < 0 {
		return misused("score.LastNumber: a tolerance is negative or not finite: give one of 0 or more")
	}
	grade := func(expected number, output string) Score {
		actual, ok := answerNumber(withoutReasoning(output))
		switch {
		case !ok:
			return unreadable("number")
		case expected.value.Cmp(actual.value) == 0:
			return hit
		case t == tolerances{}:
			return miss("the last number is %s, expected %s", clip(actual.text), clip(expected.text))
		}
		off := new(big.Rat).Sub(expected.value, actual.value)
		allowed := new(big.Rat).Mul(expected.value, relative)
		if allowed.Abs(allowed).Cmp(absolute) < 0 {
			allowed = absolute
		}
		if off.Abs(off).Cmp(allowed) <= 0 {
			return hit
		}
		within, _ := allowed.Float64()
		return miss("the last number is %s, expected %s within %g", clip(actual.text), clip(expected.text), within)
	}
	return reader(comparer[number]{name: "LastNumber", read: numberText, parse: expectedNumber, grade: grade})
}

// spreadsheetNumber matches a cell whose last numeral is not its value: a decimal
// comma, digits grouped by points, an accountant's minus, or an error.
var spreadsheetNumber = pattern.Lazy(`^[-\p{Sc} ]*` +
	`(?:[\d. ]+,(?:\d\d?|\d{4,})|\d{1,3}(?:\.\d{3}){2,}|\(\p{Sc}?[\d.,]+\)|[\d.,]+-|#DIV/0!)` +
	`[\p{Sc}% ]*$`)

// expectedNumber is stricter than [answerNumber]: reading "30" from an expected
// "2 hours 30 minutes" would let every other number of hours pass.
func expectedNumber(expected string) (number, error) {
	if isPlain(expected) {
		return number{value: rational(expected), text: expected}, nil
	}
	if spreadsheetNumber().MatchString(strings.TrimSpace(expected)) {
		return number{}, fmt.Errorf("score.LastNumber: the expected output %s is ambiguous: "+
			"write it with a decimal point, a leading minus and no other points, as in -1250.5", quote(expected))
	}
	text := plainText(withoutReasoning(expected))
	if box, ok := finalBox(text); ok {
		text = box
	}
	if n, ok := soleNumber(text); ok {
		return n, nil
	}
	return number{}, fmt.Errorf("score.LastNumber finds no number in the expected output %s: it is not one number, "+
		`so write one, such as "42", or end a worked solution with "#### 42", or use another scorer`, quote(expected))
}

// decimal returns x as it was typed rather than as it is stored, so that 1.3 is
// within 0.3 of 1. It returns nil if x is not finite.
func decimal(x float64) *big.Rat {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'g', -1, 64))
	return r
}

// numberText bypasses String methods: 90 seconds must not read as 1m30s.
func numberText(v any) (string, bool) {
	switch r := reflect.ValueOf(v); {
	case r.CanInt():
		return strconv.FormatInt(r.Int(), 10), true
	case r.CanUint():
		return strconv.FormatUint(r.Uint(), 10), true
	case r.CanFloat():
		return strconv.FormatFloat(r.Float(), 'f', -1, r.Type().Bits()), true
	}
	return asText(v)
}
