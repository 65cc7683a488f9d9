package explain

import (
	"math"
	"strconv"
	"strings"
)

// Count writes a whole number with thousands separators.
func Count(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Plural writes a count with its noun: "1 error", "2 errors".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Share reports whether a metric is a score or another number from 0 to 1.
func Share(metric string) bool {
	base, _, _ := strings.Cut(metric, "[")
	switch base {
	case "score", "score_low", "score_high", "pass_rate", "accuracy", "precision", "recall", "f1", "macro_precision", "macro_recall", "macro_f1":
		return true
	}
	return strings.HasPrefix(metric, "score.") || strings.HasPrefix(metric, "pass@") || strings.HasPrefix(metric, "pass^")
}

// Number writes the value of a metric with the digits that a reader needs.
func Number(metric string, x float64) string {
	size := math.Abs(x)
	switch {
	case math.IsNaN(x):
		return "NaN"
	case size > 1e300:
		return "unbounded"
	case Share(metric) || metric == "kappa":
		return strconv.FormatFloat(x, 'f', 3, 64)
	case metric == "diff" || metric == "diff_low" || metric == "diff_high" || metric == "baseline_diff":
		if x >= 0 {
			return "+" + strconv.FormatFloat(size, 'f', 4, 64)
		}
		return strconv.FormatFloat(x, 'f', 4, 64)
	case size < 1e15 && (size >= 100 || x == math.Trunc(x)):
		return Count(int(math.Round(x)))
	case size < 1e-4 && size >= 1e-9 && metric != "p":
		return strconv.FormatFloat(x, 'f', 1-int(math.Floor(math.Log10(size))), 64)
	case size >= 99.95: // three digits would need an exponent
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// Beside is [Number], with all the digits if rounding would hide which side of
// the bar x is on.
func Beside(metric string, x, bar float64) string {
	text := Number(metric, x)
	shown, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	if err == nil && ((shown < bar) != (x < bar) || (shown > bar) != (x > bar)) {
		return strconv.FormatFloat(x, 'g', 12, 64)
	}
	return text
}

// Millis writes a latency in the unit that suits it.
func Millis(ms float64) string {
	switch {
	case ms >= 1000:
		return Number("", ms/1000) + "s"
	case ms < 1:
		return Number("", ms*1000) + "µs"
	}
	return Number("", ms) + "ms"
}
