package tally

import (
	"math/rand/v2"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/stats"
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
	in, out, cached                int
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
	s.cached += u.TokensCached
	s.cost.Add(u.CostUSD)
	s.unpriced = s.unpriced || u.HasTokens && !u.HasCost
	s.hasTokens, s.hasCost = s.hasTokens || u.HasTokens, s.hasCost || u.HasCost
	s.incomplete = s.incomplete || u.Incomplete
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
	if prefix == "" && s.hasTokens && (s.cached > 0 || t.steps.modelCalls > 0) {
		t.setCount("tokens_cached", total(float64(s.cached)))
	}
	if s.hasCost {
		s.incomplete = s.incomplete || s.unpriced
		t.set(prefix+"cost_usd", total(s.cost.Total()))
	}
}

// stepCounts is the total of the calls' steps.
type stepCounts struct {
	modelCalls, toolCalls, toolErrors int
	unreadable                        bool
}

func (s *stepCounts) add(c record.Counts) {
	s.modelCalls += int(c.ModelCalls)
	s.toolCalls += int(c.ToolCalls)
	s.toolErrors += int(c.ToolErrors)
	s.unreadable = s.unreadable || c.Unreadable
}

// measureSteps reports the totals that were really seen: an agent whose model
// calls were captured is known to have made no other tool calls.
func (t *Tally) measureSteps() {
	set := func(name string, n int, unknown bool) {
		if x := float64(n); unknown || t.unanswered > 0 {
			t.setCount(name, spread{x, unbounded, x})
		} else {
			t.setCount(name, spread{x, x, x})
		}
	}
	s := t.steps
	if s.modelCalls > 0 {
		set("model_calls", s.modelCalls, false)
	}
	if s.modelCalls+s.toolCalls > 0 {
		set("tool_calls", s.toolCalls, s.unreadable)
		set("tool_errors", s.toolErrors, s.unreadable)
	}
}
