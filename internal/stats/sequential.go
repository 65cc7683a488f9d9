package stats

import "math"

// Above gathers evidence that the mean of a population of values in [0, 1]
// exceeds Bar, from values drawn in random order. It may be consulted after
// every draw: if the mean is at most Bar, the chance that it is ever Proved at
// level alpha is at most alpha.
//
// It is one side of Waudby-Smith and Ramdas's confidence sequences, read at the
// single point Bar. A gambler bets, before each draw, that it will exceed the
// mean that the undrawn values would have if the whole mean were Bar. Such a
// game is fair or worse, so by Ville's inequality the capital seldom grows
// large. While all draws are 0 or 1, the stake is the one that makes the
// capital the posterior-prior ratio of a uniform prior; after a graded draw it
// adapts to the variance. Any stake fixed before its draw keeps the guarantee.
type Above struct {
	Bar        float64
	Population int // 0 for one without end

	draws        int
	sum, squares float64
	graded       bool
	capital, top float64 // logarithms: now, and the highest so far
}

// Observe takes the next draw.
func (a *Above) Observe(x float64) {
	if rest := a.rest(); rest > 0 && rest < 1 {
		seen := float64(a.draws)
		mean := (a.sum + 1) / (seen + 2)
		stake := (mean - rest) / (rest * (1 - rest))
		if a.graded {
			mean = (a.sum + 0.5) / (seen + 1)
			variance := (a.squares - a.sum*a.sum/seen + 0.25) / (seen + 1)
			// The cap keeps a quarter of the capital safe from any one draw.
			stake = min((mean-rest)/(variance+(mean-rest)*(mean-rest)), 0.75/rest)
		}
		a.capital += math.Log1p(max(stake, 0) * (x - rest))
		a.top = max(a.top, a.capital)
	}
	a.draws++
	a.sum += x
	a.squares += x * x
	a.graded = a.graded || x != 0 && x != 1
}

// rest returns the mean of the undrawn values if the population's were Bar.
func (a *Above) rest() float64 {
	if a.Population == 0 {
		return a.Bar
	}
	return (float64(a.Population)*a.Bar - a.sum) / float64(a.Population-a.draws)
}

// Proved reports whether the mean has been shown to exceed Bar.
func (a *Above) Proved(alpha float64) bool {
	const rounding = 1e-9
	certain := a.Population > 0 && a.sum > float64(a.Population)*a.Bar+rounding
	return certain || a.top >= -math.Log(alpha)
}
