package score

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Exact scores 1 if the output equals the expected text once white space is
// trimmed from both ends of each. Letter case counts; composed and decomposed
// accents are equal. It compares the whole output, with any reasoning in it.
func Exact() Scorer {
	return &comparer{name: "Exact", read: asText, grade: exact, sees: wholeOutput}
}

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

// fold goes through upper case so that final and medial sigma meet.
func fold(s string) string { return strings.ToLower(strings.ToUpper(s)) }

// Regexp scores 1 if the pattern, in the syntax of package regexp, matches
// anywhere in the output, reasoning included. It needs no expected output.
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
