package tally

import (
	"cmp"
	"math"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/tally/stats"
	"github.com/golabtest/go-labtest/scenario"
)

// earlyRisk is the most that the chance of an early verdict other than the whole
// run's may be. It leaves some room under the 5% that is promised.
const earlyRisk = 0.045

// early is the Monitor of StopEarly. Its batches are cases, in random order. It
// proves something of the mean over the whole dataset that settles a gate.
type early struct {
	decisions
	proofs [][]proofs // by agent and claim
}

// proofs holds the ways to prove that a claim passes, and that it fails.
type proofs struct{ pass, fail []*bet }

// A bet is the evidence that the mean of a value is above a bar.
type bet struct {
	stats.Above
	value func(own, reference *caseSum) (float64, bool)
}

// AlwaysRuns reports whether a baseline lacks the case in a slot of planned runs.
// Such a case is not left to chance: it comes before all those that are drawn.
func AlwaysRuns(runs []*record.Run, slot int) bool {
	return slices.ContainsFunc(runs, func(r *record.Run) bool {
		return r.Baseline != nil && r.Cases[slot].Baseline == nil
	})
}

// NewEarly returns the Monitor of StopEarly for planned runs, or else names a gate
// that only the whole run can decide.
func NewEarly(runs []*record.Run) (m Monitor, obstacle string) {
	d, obstacle := newDecisions(runs, func(metric.Metric) bool { return false })
	if obstacle != "" {
		return nil, obstacle
	}
	e := &early{decisions: d, proofs: make([][]proofs, len(runs))}
	for agent, r := range runs {
		for _, c := range d.claims[agent] {
			e.proofs[agent] = append(e.proofs[agent], proofsOf(r, c))
		}
	}
	return e, ""
}

func proofsOf(r *record.Run, c claim) (p proofs) {
	// add takes a value whose mean settles the claim if it is above one bar or below
	// another. Errors count against whichever is being proved.
	add := func(value claimValue, above, below float64) {
		p.pass = append(p.pass, &bet{stats.Above{Bar: above, Population: r.Total},
			func(own, reference *caseSum) (float64, bool) { return value(own, reference, worst) }})
		p.fail = append(p.fail, &bet{stats.Above{Bar: 1 - below, Population: r.Total},
			func(own, reference *caseSum) (float64, bool) {
				x, has := value(own, reference, best)
				return 1 - x, has
			}})
	}
	above, below := c.settledBeyond(r)
	add(c.value, above, below)

	// A floor on the score is also one on its change from a baseline, which varies far less.
	if c.floor && r.Baseline != nil {
		old := func(o *record.Outcome) float64 { return *cmp.Or(o.Baseline, new(0.0)) }
		var sum stats.Sum
		for i := range r.Cases {
			sum.Add(old(&r.Cases[i]))
		}
		oldMean := sum.Total() / float64(len(r.Cases))
		add(func(own, _ *caseSum, v view) (float64, bool) { return (own.mean(v) - old(own.first) + 1) / 2, true },
			(above-oldMean+1)/2, (below-oldMean+1)/2)
	}
	return p
}

// settledBeyond returns the means of the whole run above which its gate is sure
// to pass, and below which it is sure to fail. Those are the bar itself, unless
// the gate reads an interval or a p-value: it then allows for the most spread
// that the values could have.
func (c claim) settledBeyond(r *record.Run) (above, below float64) {
	if c.level == 0 && !c.baseline {
		return c.bar, c.bar
	}
	planned := &Tally{Run: r}
	for i := 0; i < len(r.Cases); i += r.Trials {
		one := caseSum{first: &r.Cases[i], trials: 1}
		if _, has := c.value(&one, &one, worst); has {
			planned.cases = append(planned.cases, one)
		}
	}
	planned.findClusters()
	_, _, worth := stats.Bounded(make([]float64, len(planned.cases)), planned.clusters, level)

	gap := stats.Z(c.level) * math.Sqrt(max(c.bar*(1-c.bar), 0)/worth)
	if above, below = c.bar+gap, c.bar-gap; c.baseline {
		significant := stats.Z(cmp.Or(c.level, level))/math.Sqrt(worth) + 2/worth
		below = min(c.bar, (1-significant)/2)
	}
	return above, below
}

// Observe implements [Monitor].
func (e *early) Observe(batch [][]record.Outcome) []bool {
	reference, drawn := sumOf(batch[referenceIn(e.runs)]), true
	for agent, r := range e.runs {
		drawn = drawn && (r.Baseline == nil || batch[agent][0].Baseline != nil)
	}
	for agent, claims := range e.claims {
		own := reference
		if agent != referenceIn(e.runs) {
			own = sumOf(batch[agent])
		}
		for i, c := range claims {
			// A pass needs every gate, so only a failure shares the risk between them.
			passes := wealth(e.proofs[agent][i].pass, own, reference, drawn) >= 1/earlyRisk
			fails := wealth(e.proofs[agent][i].fail, own, reference, drawn) >= float64(len(claims))/earlyRisk
			switch _, decided := e.verdicts[agent][c.rule]; {
			case decided:
			case passes:
				e.verdicts[agent][c.rule] = scenario.Pass
			case fails:
				e.verdicts[agent][c.rule] = scenario.Fail
			}
		}
	}
	if !drawn {
		return nil // the cases that always run may not all have
	}
	return e.stop()
}

// wealth shows a case to some bets on one thing, and returns their mean evidence.
func wealth(bets []*bet, own, reference *caseSum, drawn bool) (mean float64) {
	for _, b := range bets {
		x, has := b.value(own, reference)
		if !has {
			x = b.Bar // which moves the mean to neither side of it
		}
		if drawn {
			b.Observe(x)
		} else {
			b.Know(x)
		}
		mean += b.Wealth() / float64(len(bets))
	}
	return mean
}
