package explain

import (
	"math"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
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

// Number writes the value of a metric with the digits that a reader needs.
func Number(name string, x float64) string {
	size, unit := math.Abs(x), metric.Of(name).Unit
	switch {
	case math.IsNaN(x):
		return "NaN"
	case size > 1e300:
		return "unbounded"
	case unit == metric.Share || unit == metric.Agreement:
		return strconv.FormatFloat(x, 'f', 3, 64)
	case unit == metric.Difference:
		if x >= 0 {
			return "+" + strconv.FormatFloat(size, 'f', 4, 64)
		}
		return strconv.FormatFloat(x, 'f', 4, 64)
	case size < 1e15 && (size >= 100 || x == math.Trunc(x)):
		return Count(int(math.Round(x)))
	case size < 1e-4 && size >= 1e-9 && unit != metric.Probability:
		return strconv.FormatFloat(x, 'f', 1-int(math.Floor(math.Log10(size))), 64)
	case size >= 99.95: // three digits would need an exponent
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// Beside is [Number], with all the digits if rounding would hide which side of
// the bar x is on.
func Beside(name string, x, bar float64) string {
	text := Number(name, x)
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

// Metric writes a number with the unit that the table of metrics gives it.
func Metric(name string, x float64) string {
	switch unit := metric.Of(name).Unit; {
	case !(x >= 0 && x < 1e300):
	case unit == metric.Milliseconds:
		return Millis(x)
	case unit == metric.Dollars:
		return "$" + Number(name, x)
	}
	return Number(name, x)
}

// IntervalOf returns the interval of a run's metric, or nil.
func IntervalOf(r *record.Run, name string) *record.Interval {
	if in, ok := r.Intervals[name]; ok {
		return &in
	}
	return nil
}

// Bracket writes an interval, or "" for none.
func Bracket(name string, in *record.Interval) string {
	if in == nil {
		return ""
	}
	return "[" + Metric(name, in.Low) + ", " + Metric(name, in.High) + "]"
}

// Estimate writes a value with its interval, if it has one.
func Estimate(name string, x float64, in *record.Interval) string {
	return strings.TrimSpace(Metric(name, x) + " " + Bracket(name, in))
}
