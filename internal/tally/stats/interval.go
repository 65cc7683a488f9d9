// Package stats holds the statistical methods behind verdicts. It knows numbers
// only; package tally decides which method applies.
package stats

import "math"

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
func Wilson(share, n, level float64) (low, high float64) {
	k := math.Pow(Z(level), 2) / n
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
		totals := clusterTotals(values, clusters)
		for _, c := range totals {
			deviation := c.total - c.size*m.Value
			squares.Add(deviation * deviation)
		}
		m.Units = len(totals)
	}
	m.SE = math.NaN()
	if g := float64(m.Units); g > 1 {
		m.SE = math.Sqrt(squares.Total()*g/(g-1)) / n
	}
	return m
}

// Flat reports whether the sample shows no spread to estimate an error from.
func (m Mean) Flat() bool { return !(m.SE > 1e-14) }

// Bounded returns an interval for the mean of values in [0, 1], and how many
// independent values they are worth. If clusters is not nil it numbers the
// cluster of each value, and each cluster's mean counts once, by its size.
//
// Student's t takes the spread that was seen for all there is, and so passes too
// easily while rare bad cases have not come up. The low end here is instead the
// lowest mean that the sample could have, mixed with zeros that it missed, by
// the score test; the high end is the same with ones. For values of 0 and 1
// that is Wilson's interval.
func Bounded(values []float64, clusters []int, level float64) (low, high, worth float64) {
	n := float64(len(values))
	var sum, squares Sum
	var weights float64 // the sum of their squares
	add := func(total, size float64) {
		sum.Add(total)
		squares.Add(total * total / size)
		weights += size * size
	}
	if clusters == nil {
		for _, x := range values {
			add(x, 1)
		}
	} else {
		for _, c := range clusterTotals(values, clusters) {
			add(c.total, c.size)
		}
	}
	mean, meanSquare := sum.Total()/n, squares.Total()/n
	worth = n * n / weights
	lowEnd := func(mean, meanSquare float64) float64 {
		if mean < 1e-15 {
			return 0
		}
		// The sample acts as one of zeros and of this value.
		top := min(max(meanSquare/mean, mean), 1)
		low, _ := Wilson(mean/top, worth, level)
		return top * low
	}
	return lowEnd(mean, meanSquare), 1 - lowEnd(1-mean, 1-2*mean+meanSquare), worth
}

type cluster struct{ total, size float64 }

// clusterTotals returns the clusters in the order of their first values.
func clusterTotals(values []float64, clusters []int) (totals []cluster) {
	place := map[int]int{}
	for i, x := range values {
		at, seen := place[clusters[i]]
		if !seen {
			at, place[clusters[i]], totals = len(totals), len(totals), append(totals, cluster{})
		}
		totals[at].total += x
		totals[at].size++
	}
	return totals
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
