// Package stats holds the statistical methods behind verdicts. It knows numbers
// only; package tally decides which method applies.
package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Sum adds numbers with Neumaier's compensation, so that their order and count
// leave no visible error.
type Sum struct{ sum, lost float64 }

// Add adds x.
func (s *Sum) Add(x float64) {
	next := s.sum + x
	if math.Abs(s.sum) >= math.Abs(x) {
		s.lost += s.sum - next + x
	} else {
		s.lost += x - next + s.sum
	}
	s.sum = next
}

// Total returns the sum.
func (s Sum) Total() float64 { return s.sum + s.lost }

// Z returns the two-sided normal critical value for a confidence level.
func Z(level float64) float64 { return math.Sqrt2 * math.Erfinv(level) }

// Wilson returns the Wilson score interval of a share seen in n tries.
func Wilson(share float64, n int, level float64) (low, high float64) {
	k := math.Pow(Z(level), 2) / float64(n)
	centre := (share + k/2) / (1 + k)
	half := math.Sqrt(k*share*(1-share)+k*k/4) / (1 + k)
	low, high = centre-half, centre+half
	if share == 0 {
		low = 0
	}
	if share == 1 {
		high = 1
	}
	return low, high
}

// Mean is the mean of a sample with its standard error.
type Mean struct {
	Value float64
	SE    float64 // NaN with fewer than two units
	Units int     // the independent units: values, or clusters of them
}

// MeanOf returns the mean of values. If clusters is not nil it numbers the
// cluster of each value, and the error is the cluster-robust one with the
// small-sample factor G/(G-1).
func MeanOf(values []float64, clusters []int) Mean {
	var sum Sum
	for _, x := range values {
		sum.Add(x)
	}
	n := float64(len(values))
	m := Mean{Value: sum.Total() / n, Units: len(values)}
	var squares Sum
	if clusters == nil {
		for _, x := range values {
			squares.Add((x - m.Value) * (x - m.Value))
		}
	} else {
		place := map[int]int{}
		var deviations []float64
		for i, x := range values {
			at, seen := place[clusters[i]]
			if !seen {
				at, place[clusters[i]], deviations = len(deviations), len(deviations), append(deviations, 0)
			}
			deviations[at] += x - m.Value
		}
		for _, d := range deviations {
			squares.Add(d * d)
		}
		m.Units = len(deviations)
	}
	m.SE = math.NaN()
	if g := float64(m.Units); g > 1 {
		m.SE = math.Sqrt(squares.Total()*g/(g-1)) / n
	}
	return m
}

// Flat reports whether the sample shows no spread to estimate an error from.
func (m Mean) Flat() bool { return !(m.SE > 1e-14) }

// Interval returns Student's t interval, which is NaN with a single unit.
func (m Mean) Interval(level float64) (low, high float64) {
	if m.Units < 2 {
		return math.NaN(), math.NaN()
	}
	df := float64(m.Units - 1)
	x := mathext.InvRegIncBeta(0.5, df/2, level)
	half := math.Sqrt(df*x/(1-x)) * m.SE
	return m.Value - half, m.Value + half
}

// Within returns an interval for the mean of values that lie in [least, most].
// It is the t interval, clipped. Where that would have no width, it allows for
// the share of units that could differ although none was seen to: Wilson's
// bound for none in that many.
func (m Mean) Within(least, most, level float64) (low, high float64) {
	if m.Flat() {
		_, unseen := Wilson(0, m.Units, level)
		return m.Value - (m.Value-least)*unseen, m.Value + (most-m.Value)*unseen
	}
	low, high = m.Interval(level)
	return max(low, least), min(high, most)
}

// Quantile returns the q-th quantile of n sorted values, by linear
// interpolation between ranks (Hyndman and Fan's type 7).
func Quantile(n int, at func(rank int) float64, q float64) float64 {
	rank, fraction := math.Modf(q * float64(n-1))
	low := at(int(rank))
	if fraction == 0 {
		return low
	}
	return low + (at(int(rank)+1)-low)*fraction
}

// PassK returns the chances that at least one, and that all, of k trials pass
// when they are drawn from n trials of which passed did.
func PassK(n, passed, k int) (atLeastOne, all float64) {
	none := 1.0
	all = 1
	for i := range k {
		none *= float64(max(n-passed-i, 0)) / float64(n-i)
		all *= float64(max(passed-i, 0)) / float64(n-i)
	}
	return 1 - none, all
}
