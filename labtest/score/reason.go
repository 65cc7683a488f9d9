package score

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

var hit = Score{Value: 1}

func miss(format string, args ...any) Score { return partial(0, format, args...) }

// partial returns a score whose reason is kept only if it falls short. It
// absorbs the rounding that can take a perfect match just past or short of 1.
func partial(value float64, format string, args ...any) Score {
	if value > 1-1e-12 {
		return hit
	}
	return Score{Value: value, Reason: fmt.Sprintf(format, args...)}
}

func clip(s string) string { return safetext.Line(safetext.Clip(s, 80)) }

func quote(s string) string { return strconv.Quote(safetext.Clip(s, 80)) }

// findings collects the faults of one output, and words only the first few.
type findings struct {
	shown []string
	count int
}

const findingsShown = 5

func (f *findings) add(describe func() string) {
	if f.count++; f.count <= findingsShown {
		f.shown = append(f.shown, describe())
	}
}

func (f *findings) String() string {
	text := strings.Join(f.shown, "; ")
	if more := f.count - len(f.shown); more > 0 {
		text += fmt.Sprintf("; and %d more", more)
	}
	return text
}

func listOf(items []string) string {
	clipped := make([]string, len(items))
	for i, item := range items {
		clipped[i] = clip(item)
	}
	return record.List(clipped)
}

// difference says where two unequal texts part.
func difference(expected, actual string) string {
	const context, window = 12, 48
	switch {
	case actual == "":
		return "the output is empty"
	case strings.EqualFold(expected, actual):
		return "differs only in letter case"
	case len(expected) <= window && len(actual) <= window:
		return fmt.Sprintf("expected %q, got %q", expected, actual)
	}
	at := 0
	for at < len(expected) && at < len(actual) && expected[at] == actual[at] {
		at++
	}
	start := func(s string, i int) int {
		for back := 1; back < utf8.UTFMax && i > 0 && i < len(s) && !utf8.RuneStart(s[i]); back++ {
			i--
		}
		return i
	}
	at = start(actual, at)
	from := start(actual, max(0, at-context))
	excerpt := func(s string) string {
		to := start(s, min(len(s), from+window))
		text := strconv.Quote(s[from:max(from, to)])
		if from > 0 {
			text = "..." + text
		}
		if to < len(s) {
			text += "..."
		}
		return text
	}
	return fmt.Sprintf("differs at character %d: expected %s, got %s", utf8.RuneCountInString(actual[:at])+1,
		excerpt(expected), excerpt(actual))
}
