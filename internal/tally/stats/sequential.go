package stats

import "math"

// stakes are the shares of its capital that each of a few gamblers risks on every
// draw, with the share of the whole that each starts with. A bold one wins fastest
// if the values hardly vary, as against a baseline, and a timid one if they vary
// much and the gap is small. Together they do nearly as well as the best of them.
var stakes = [...]struct{ risk, start float64 }{
	{0.8, 0.6}, {0.5, 0.25}, {0.25, 0.1}, {0.08, 0.05},
}

// Above gathers evidence that the mean of a population of values in [0, 1]
// exceeds Bar, from values drawn in random order. It may be consulted after
// every draw: if the mean is at most Bar, the chance that Wealth ever reaches
// 1/alpha is at most alpha.
//
// It is one side of Waudby-Smith and Ramdas's confidence sequences, read at the
// single point Bar. Gamblers bet that each draw will exceed the mean that the
// undrawn values would have if the whole mean were Bar. Such a game is fair or
// worse, so by Ville's inequality their capital seldom grows large.
type Above struct {
	Bar        float64
	Population int // 0 for one without end

	draws  int
	sum    float64
	growth [len(stakes)]float64 // the logarithm of each gambler's
}

// Observe takes the next draw.
func (a *Above) Observe(x float64) {
	if rest := a.rest(); rest > 1e-9 {
		for i, stake := range stakes {
			a.growth[i] += math.Log1p(stake.risk * (x/rest - 1))
		}
	}
	a.Know(x)
}

// Know takes a value that was not drawn at random, and so is not bet on.
func (a *Above) Know(x float64) {
	a.draws++
	a.sum += x
}

// rest returns the mean of the undrawn values if the population's were Bar.
func (a *Above) rest() float64 {
	if a.Population == 0 {
		return a.Bar
	}
	return (float64(a.Population)*a.Bar - a.sum) / float64(a.Population-a.draws)
}

// Wealth returns the evidence so far, which starts at 1. It is infinite once the
// mean exceeds Bar whatever is still to be drawn; a tie is not enough.
func (a *Above) Wealth() (wealth float64) {
	const rounding = 1e-9
	if a.Population > 0 && a.sum > float64(a.Population)*a.Bar+rounding {
		return math.Inf(1)
	}
	for i, stake := range stakes {
		wealth += stake.start * math.Exp(a.growth[i])
	}
	return wealth
}
