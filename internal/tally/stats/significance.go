package stats

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// P returns the two-sided p-value of Student's t-test that the mean is zero.
// The sample must not be [Mean.Flat].
func (m Mean) P() float64 {
	t, df := m.Value/m.SE, float64(m.Units-1)
	return mathext.RegIncBeta(df/2, 0.5, df/(df+t*t))
}

// McNemar returns the exact two-sided p-value for paired wins and losses.
func McNemar(wins, losses int) float64 {
	if wins == losses {
		return 1
	}
	fewer, more := float64(min(wins, losses)), float64(max(wins, losses))
	return min(1, 2*mathext.RegIncBeta(more, fewer+1, 0.5))
}

// Holm returns p-values adjusted for being tested together, in the same order.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, floor := make([]float64, len(p)), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, p[i]*float64(len(p)-rank)))
		adjusted[i] = floor
	}
	return adjusted
}
