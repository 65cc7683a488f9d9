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
	c := compareText("Exact", exact)
	c.sees = wholeOutput
	return c.scorer()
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
	return inspector("Regexp(`"+clip(pattern)+"`)", func(ctx context.Context, actual string) Score {
		if re.MatchString(actual) || ignoresCase(ctx) && anyCase.MatchString(actual) {
			return hit
		}
		return miss("the output does not match `%s`", clip(pattern))
	})
}

// inspector makes a scorer that looks at the output's text alone.
func inspector(name string, grade func(ctx context.Context, actual string) Score) Scorer {
	check := func(_ context.Context, s sample) error { return checkOutput(name, s.Actual, asText) }
	return &scorer{name: name, check: check, score: func(ctx context.Context, s sample) (Score, error) {
		actual, ok := asText(s.Actual)
		if !ok {
			return Score{}, errNotText(name, "output", s.Actual)
		}
		return grade(ctx, actual), nil
	}}
}
