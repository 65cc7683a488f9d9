package tally

import (
	"math/rand/v2"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/stats"
)

// maxTimes is how many times are kept for percentiles. Past it they are a
// uniform sample, which bounds the memory of a long benchmark.
const maxTimes = 1 << 20

// times is a series of durations in milliseconds.
type times struct {
	count       int
	sum         stats.Sum
	least, most float64
	kept        []float64
	dice        rand.PCG
}

func (s *times) add(ms float64) {
	if s.count == 0 {
		s.least = ms
	}
	s.count++
	s.sum.Add(ms)
	s.least, s.most = min(s.least, ms), max(s.most, ms)
	if len(s.kept) < maxTimes {
		s.kept = append(s.kept, ms)
	} else if i := s.dice.Uint64() % uint64(s.count); i < maxTimes {
		s.kept[i] = ms
	}
}

var percentiles = map[string]float64{"p50": 0.50, "p95": 0.95, "p99": 0.99}

// measureTimes reports the calls that gave a time. One that did not takes for ever
// at its worst and no time at its best, so failing fast never looks fast.
func (t *Tally) measureTimes(prefix string, s *times) {
	if s.count == 0 {
		return
	}
	untimed := t.calls - s.count
	set := func(what string, seen, worst, best float64) {
		if untimed == 0 {
			worst, best = seen, seen
		}
		t.set(prefix+"_"+what+"_ms", spread{seen, worst, best})
	}
	set("avg", s.sum.Total()/float64(s.count), unbounded, s.sum.Total()/float64(s.count+untimed))
	set("min", s.least, s.least, 0)
	set("max", s.most, unbounded, s.most)

	slices.Sort(s.kept)
	n := len(s.kept)
	lost := (untimed*n + s.count - 1) / s.count // in proportion to the sample
	at := func(rank int) float64 {
		switch {
		case rank < 0:
			return 0
		case rank >= n:
			return unbounded
		}
		return s.kept[rank]
	}
	for what, q := range percentiles {
		set(what, stats.Quantile(n, at, q), stats.Quantile(n+lost, at, q),
			stats.Quantile(n+lost, func(rank int) float64 { return at(rank - lost) }, q))
	}
}

// spending is the total of what calls reported.
type spending struct {
	in, out                        int
	cost                           stats.Sum
	hasTokens, hasCost, incomplete bool
	unpriced                       bool // some call reported tokens and no cost
}

func (s *spending) add(u *record.Usage) {
	if u == nil {
		return
	}
	s.in += u.TokensIn
	s.out += u.TokensOut
	s.cost.Add(u.CostUSD)
	s.unpriced = s.unpriced || u.HasTokens && !u.HasCost
	s.hasTokens, s.hasCost, s.incomplete = s.hasTokens || u.HasTokens, s.hasCost || u.HasCost, s.incomplete || u.Incomplete
}

// measureSpending reports totals, which have no upper bound if some calls did
// not finish or did not tell what they spent.
func (t *Tally) measureSpending(prefix string, s spending, unfinished int) {
	total := func(x float64) spread {
		if unfinished > 0 || s.incomplete {
			return spread{x, unbounded, x}
		}
		return spread{x, x, x}
	}
	if s.hasTokens {
		t.setCount(prefix+"tokens_in", total(float64(s.in)))
		t.setCount(prefix+"tokens_out", total(float64(s.out)))
	}
	if s.hasCost {
		s.incomplete = s.incomplete || s.unpriced
		t.set(prefix+"cost_usd", total(s.cost.Total()))
	}
}
