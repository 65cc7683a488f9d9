package score

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Exact scores 1 if the output equals the expected text once white space is
// trimmed from both ends of each. Letter case counts; composed and decomposed
// accents are equal.
func Exact() Scorer { return compareText("Exact", exact) }

func exact(expected, actual string) Score {
	if expected == actual {
		return hit
	}
	if expected, actual = tidy(expected), tidy(actual); expected == actual {
		return hit
	}
	return Score{Reason: difference(expected, actual)}
}

func tidy(s string) string { return norm.NFC.String(strings.TrimSpace(s)) }

// Contains scores 1 if the output contains the expected text, trimmed of white
// space. Letter case counts; composed and decomposed accents are equal, and so
// are plain and no-break spaces. It knows no word boundaries, so "25" contains
// "5": use [LastNumber] for numbers.
func Contains() Scorer {
	c := compareText("Contains", func(expected, actual string) Score {
		switch expected, actual = plainSpaces(tidy(expected)), plainSpaces(tidy(actual)); {
		case strings.Contains(actual, expected):
			return hit
		case strings.Contains(fold(actual), fold(expected)):
			return miss("the output contains %s only in another letter case (see score.IgnoreCase)", quote(expected))
		}
		return miss("the output does not contain %s", quote(expected))
	})
	c.vet = func(expected string) error {
		if blank(expected) {
			return errors.New("score.Contains: the expected text is empty, and every output contains that: set Expected, name its column with labtest.Fields, or use score.Regexp")
		}
		return nil
	}
	return c
}

// plainSpaces replaces the no-break spaces that models put before a unit.
func plainSpaces(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\u00a0", " "), "\u202f", " ")
}

// fold goes through upper case so that final and medial sigma meet.
func fold(s string) string { return strings.ToLower(strings.ToUpper(s)) }

// Regexp scores 1 if the pattern, in the syntax of package regexp, matches
// anywhere in the output. It needs no expected output.
func Regexp(pattern string) Scorer {
	if pattern == "" {
		return misused("score.Regexp: the pattern is empty, and every output matches that: give a pattern")
	}
	re, err := regexp.Compile(pattern)
	anyCase, tooLarge := regexp.Compile("(?i)" + pattern)
	if err := cmp.Or(err, tooLarge); err != nil {
		return misused("score.Regexp: %w: use the syntax of package regexp, or regexp.QuoteMeta for plain text", err)
	}
	return &inspector{name: "Regexp(`" + clip(pattern) + "`)", grade: func(ctx context.Context, actual string) Score {
		if re.MatchString(actual) || ignoresCase(ctx) && anyCase.MatchString(actual) {
			return hit
		}
		return miss("the output does not match `%s`", clip(pattern))
	}}
}

// inspector is a scorer that looks at the output's text alone.
type inspector struct {
	name  string
	grade func(ctx context.Context, actual string) Score
}

func (i *inspector) label() string { return i.name }

func (i *inspector) Check(_ context.Context, s Sample[any, any]) error {
	return checkOutput(i.name, s.Actual, asText)
}

func (i *inspector) Score(ctx context.Context, s Sample[any, any]) (Score, error) {
	actual, ok := asText(s.Actual)
	if !ok {
		return Score{}, errNotText(i.name, "output", s.Actual)
	}
	return i.grade(ctx, actual), nil
}
