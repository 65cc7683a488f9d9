package tally

import (
	"math"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/scenario"
)

// clearBy is by how many standard errors a mean has to clear its bar. It is more
// than the usual 1.64, because the question is asked again after every round.
const clearBy = 1.8

// rounds is the Monitor of RepeatUpTo. Its batches are one trial of every case.
// The cases are all there, so the only doubt is the agent's noise from trial to
// trial, and the baseline's.
type rounds struct {
	decisions
	sums [][][2][]moments // by agent, claim, view (worst or best) and case
}

type moments struct{ n, sum, squares float64 }

// NewRounds returns the Monitor of RepeatUpTo for planned runs, or else names a
// gate that needs all the trials. A gate on time, spending or errors asks for no more.
func NewRounds(runs []*record.Run) (m Monitor, obstacle string) {
	d, obstacle := newDecisions(runs, func(m metric.Metric) bool { return !m.Quality && m.Base != "calls" })
	if obstacle != "" {
		return nil, obstacle
	}
	r := &rounds{decisions: d}
	for agent, claims := range d.claims {
		r.sums = append(r.sums, nil)
		for _, c := range claims {
			if c.level > 0 {
				return nil, c.rule // an interval is about other cases too, which no trial shows
			}
			cases := runs[agent].Total
			r.sums[agent] = append(r.sums[agent], [2][]moments{make([]moments, cases), make([]moments, cases)})
		}
	}
	return r, ""
}

// Observe implements [Monitor].
func (r *rounds) Observe(batch [][]record.Outcome) []bool {
	references := batch[referenceIn(r.runs)]
	for agent, claims := range r.claims {
		for n := range batch[agent] {
			own, reference := sumOf(batch[agent][n:n+1]), sumOf(references[n:n+1])
			for i, c := range claims {
				for side, v := range []view{worst, best} {
					if x, has := c.value(own, reference, v); has {
						m := &r.sums[agent][i][side][n]
						m.n, m.sum, m.squares = m.n+1, m.sum+x, m.squares+x*x
					}
				}
			}
		}
		// Each round is judged afresh, so that what is reported is what was decided on.
		clear(r.verdicts[agent])
		for i, c := range claims {
			if sums := r.sums[agent][i]; c.lead(sums[0], batch[agent]) > clearBy {
				r.verdicts[agent][c.rule] = scenario.Pass
			} else if c.lead(sums[1], batch[agent]) < -clearBy {
				r.verdicts[agent][c.rule] = scenario.Fail
			}
		}
	}
	return r.stop()
}

// lead returns by how many standard errors the mean of the cases is above the bar.
func (c claim) lead(cases []moments, outcomes []record.Outcome) float64 {
	var n, trials, sum, squares, within float64
	var oldVariance, oldError, unknownOld float64
	for i, m := range cases {
		if m.n == 0 {
			continue
		}
		mean := m.sum / m.n
		n, trials, sum, squares = n+1, trials+m.n, sum+mean, squares+mean*mean
		within += m.squares - m.sum*mean
		if old := outcomes[i].BaselineNoise; c.baseline && old != nil {
			oldVariance += old.Variance / 4 // the value is half the difference
			oldError += old.Variance / 4 / float64(old.Trials)
		} else if c.baseline {
			unknownOld++
		}
	}
	gap := sum/n - c.bar

	// The variance of one trial. After one round, all spread may be noise.
	variance := squares/n - (sum/n)*(sum/n)
	if trials > n {
		variance = within / (trials - n)
	}
	// A baseline of one trial is taken to have been as noisy as the agent is now.
	oldError += unknownOld * variance
	// Were the truth at the bar, rare misses that have not come up yet would make up
	// the gap, and have about this variance.
	unseen := math.Abs(gap)
	if c.difference {
		unseen /= 2
	}
	variance = max(variance, oldVariance/n, unseen)
	return gap / math.Sqrt(variance/trials+oldError/(n*n)+rounding)
}
