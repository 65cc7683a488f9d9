package page

import (
	"math"
	"slices"
	"strconv"

	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// percent is a place across a plot. Plots hold no pixel widths, so they fit any
// window without a script.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

// An axis maps the values of a metric to places.
type axis struct {
	low, high float64
	log       bool
	Ticks     []tick
}

type tick struct {
	At    percent
	Label string
}

// drawable reports whether x is a number that an axis can hold.
func drawable(x float64) bool { return math.Abs(x) < 1e300 }

// wholeAxis returns an axis that starts from 0, so that distances can be judged.
func wholeAxis(name string, values ...float64) *axis {
	values = append(slices.Clone(values), 0)
	if metric.Of(name).Unit == metric.Share {
		values = append(values, 1)
	}
	return newAxis(name, values...)
}

// newAxis returns an axis between round numbers that holds the drawable values.
func newAxis(name string, values ...float64) *axis {
	values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !drawable(x) })
	if len(values) == 0 {
		values = []float64{0}
	}
	low, high := slices.Min(values), slices.Max(values)
	if high-low <= max(math.Abs(high)*1e-9, 1e-100) {
		pad := math.Abs(high) / 10
		if pad < 1e-100 {
			pad = 1
		}
		if high += pad; low != 0 {
			low -= pad
		}
	}
	step := roundUp((high - low) / 5)
	first, last := math.Floor(low/step+1e-9), math.Ceil(high/step-1e-9)
	a := &axis{low: first * step, high: last * step}
	for n := first; n <= last; n++ {
		a.tick(name, n*step+0) // adding 0 turns -0 into 0
	}
	return a
}

// logAxis returns an axis between the powers of ten around low and high.
func logAxis(name string, low, high float64) *axis {
	first, last := int(math.Floor(math.Log10(low))), int(math.Ceil(math.Log10(high)))
	a := &axis{low: math.Pow10(first), high: math.Pow10(last), log: true}
	for n := first; n <= last; n += (last-first)/6 + 1 {
		a.tick(name, math.Pow10(n))
	}
	return a
}

func (a *axis) tick(name string, x float64) {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	label := strconv.FormatFloat(short, 'g', -1, 64)
	if metric.Of(name).Unit == metric.Milliseconds && x != 0 || math.Abs(x) >= 1000 && math.Abs(x) < 1e9 {
		label = explain.Metric(name, short)
	}
	a.Ticks = append(a.Ticks, tick{a.at(x), label})
}

// roundUp returns the first of 1, 2, 5, 10, 20 and so on that reaches x.
func roundUp(x float64) float64 {
	unit := math.Pow10(int(math.Floor(math.Log10(x))))
	for _, n := range []float64{1, 2, 5} {
		if n*unit >= x*(1-1e-9) {
			return n * unit
		}
	}
	return 10 * unit
}

// at returns the place of x. A value off the axis is put at its end.
func (a *axis) at(x float64) percent {
	x = min(max(x, a.low), a.high)
	if a.log {
		return percent(100 * math.Log(x/a.low) / math.Log(a.high/a.low))
	}
	return percent(100 * (x - a.low) / (a.high - a.low))
}

// value is the inverse of at.
func (a *axis) value(p percent) float64 {
	if a.log {
		return a.low * math.Pow(a.high/a.low, float64(p)/100)
	}
	return a.low + (a.high-a.low)*float64(p)/100
}

// A span is a stretch of an axis.
type span struct{ From, To percent }

// Width is for the templates.
func (s span) Width() percent { return s.To - s.From }

func (a *axis) span(low, high float64) *span {
	return &span{a.at(min(low, high)), a.at(max(low, high))}
}
