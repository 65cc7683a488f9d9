package labels

import (
	"math"
	"slices"
	"sort"
)

// A posterior is what a sample says of how many outputs in a part are right: those
// seen to be, and a beta-binomial number of the rest, from Jeffreys' prior. It is
// worked out exactly, so the same labels give the same interval everywhere.
type posterior struct {
	seen   int
	mean   float64
	chance []float64 // that exactly so many of the rest are right
}

func newPosterior(right, wrong, rest int) posterior {
	a, b := float64(right)+0.5, float64(wrong)+0.5
	p := posterior{seen: right, mean: float64(right) + float64(rest)*a/(a+b), chance: make([]float64, rest+1)}
	// Each chance follows from the one before. As logarithms, they cannot overflow.
	for i := range rest {
		k, n := float64(i), float64(rest)
		p.chance[i+1] = p.chance[i] + math.Log((n-k)*(k+a)/((k+1)*(n-k-1+b)))
	}
	peak, sum := slices.Max(p.chance), 0.0
	for i, x := range p.chance {
		p.chance[i] = math.Exp(x - peak)
		sum += p.chance[i]
	}
	for i := range p.chance {
		p.chance[i] /= sum
	}
	return p
}

// total returns the mean and the central interval of the sum of two parts.
func total(p, q posterior, level float64) Bounds {
	atMost := slices.Clone(q.chance)
	for i := 1; i < len(atMost); i++ {
		atMost[i] += atMost[i-1]
	}
	quantile := func(want float64) float64 {
		rest := sort.Search(len(p.chance)+len(q.chance)-2, func(sum int) bool {
			var below float64
			for i, chance := range p.chance[:min(sum+1, len(p.chance))] {
				below += chance * atMost[min(sum-i, len(atMost)-1)]
			}
			return below >= want
		})
		return float64(p.seen + q.seen + rest)
	}
	mean, tail := p.mean+q.mean, (1-level)/2
	return Bounds{mean, min(quantile(tail), mean), max(quantile(1-tail), mean)}
}
