package tally

import (
	"cmp"
	"math"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/stats"
)

// rounding is the largest difference that is put down to floating point.
const rounding = 1e-12

// A pair is one case's score on two sides.
type pair struct {
	at       int // in the candidate's cases
	old, new spread
}

// difference is the candidate's score less the other side's, over paired cases.
type difference struct {
	stats.Mean
	wins, losses int
	p            float64
	squares      float64 // the sum of the squared differences
	// usual is the interval at 95%, and confident the one at the run's confidence.
	usual, confident record.Interval
}

// differ compares the pairs in each view: one side's worst meets the other's best.
func (t *Tally) differ(pairs []pair) (d [3]difference) {
	var clusters []int
	if t.clusters != nil {
		for _, p := range pairs {
			clusters = append(clusters, t.clusters[p.at])
		}
	}
	values := make([]float64, len(pairs))
	certain := !slices.ContainsFunc(pairs, func(p pair) bool {
		return p.old[worst] != p.old[best] || p.new[worst] != p.new[best]
	})
	for v := range d {
		if v > 0 && certain {
			d[v] = d[observed]
			continue
		}
		d, binary := &d[v], true
		for i, p := range pairs {
			old, now := p.old[view(v).opposite()], p.new[v]
			binary = binary && old == math.Trunc(old) && now == math.Trunc(now)
			values[i] = now - old
			switch {
			case values[i] > rounding:
				d.wins++
			case values[i] < -rounding:
				d.losses++
			default:
				values[i] = 0
			}
			d.squares += values[i] * values[i]
		}
		d.Mean = stats.MeanOf(values, clusters)
		switch {
		case binary && d.Units == len(pairs):
			d.p = stats.McNemar(d.wins, d.losses)
		case !d.Flat():
			d.p = d.P()
		case math.Abs(d.Value) > rounding:
			// With no spread a t-test would call any difference certain; a sign test does not.
			d.p = stats.McNemar(d.Units, 0)
		default:
			d.p = 1
		}

		for i, x := range values {
			values[i] = (x + 1) / 2 // from 0 to 1
		}
		interval := func(level float64) record.Interval {
			low, high, _ := stats.Bounded(values, clusters, level)
			return record.Interval{Low: 2*low - 1, High: 2*high - 1, Cases: d.Units}
		}
		d.usual, d.confident = interval(level), interval(cmp.Or(t.Run.Confidence, level))
	}
	return d
}

// compare measures each run of a comparison against the reference.
func compare(tallies []*Tally) {
	at := slices.IndexFunc(tallies, func(t *Tally) bool { return t.isReference() })
	if at < 0 {
		return
	}
	reference := tallies[at]
	var candidates []*Tally
	var p [3][]float64
	for _, t := range tallies {
		if t == reference {
			continue
		}
		pairs := t.pairWith(reference)
		if len(pairs) == 0 {
			continue
		}
		d := t.differ(pairs)
		t.set("diff", inViews(func(v view) float64 { return d[v].Value }))
		t.set("diff_low", inViews(func(v view) float64 { return d[v].usual.Low }))
		t.set("diff_high", inViews(func(v view) float64 { return d[v].usual.High }))
		t.setCount("wins", inViews(func(v view) float64 { return float64(d[v].wins) }))
		t.setCount("losses", inViews(func(v view) float64 { return float64(d[v].losses) }))
		t.setIntervals("diff", d[observed].confident, d[worst].confident, d[best].confident)
		t.Run.Resolution = d[observed].Value - d[observed].usual.Low

		if t.Run.Race {
			continue // the leader was picked for being ahead, which a p-value would not allow for
		}
		highest := max(d[observed].p, d[worst].p, d[best].p)
		if d[worst].Value < 0 && d[best].Value > 0 {
			highest = 1 // somewhere between the two there is no difference
		}
		candidates = append(candidates, t)
		for v, x := range (spread{d[observed].p, highest, min(d[observed].p, d[worst].p, d[best].p)}) {
			p[v] = append(p[v], x)
		}
	}
	for v := range p {
		p[v] = stats.Holm(p[v])
	}
	for i, t := range candidates {
		t.set("p", spread{p[observed][i], p[worst][i], p[best][i]})
	}
}

// pairWith pairs each of t's cases with the reference's. It returns none if cases
// were lost, so that the reference lacks one.
func (t *Tally) pairWith(reference *Tally) []pair {
	if len(t.cases) != len(reference.cases) && t.Run.Dropped == nil {
		return nil
	}
	pairs, at := make([]pair, 0, len(t.cases)), 0
	for i := range t.cases {
		for at < len(reference.cases) && reference.cases[at].first.Index < t.cases[i].first.Index {
			at++
		}
		if at == len(reference.cases) || reference.cases[at].first.Index != t.cases[i].first.Index {
			return nil
		}
		pairs = append(pairs, pair{i, inViews(reference.cases[at].mean), inViews(t.cases[i].mean)})
		at++
	}
	return pairs
}

func (t *Tally) isReference() bool {
	return t.Run.Kind == record.Compare && t.Run.Agent == t.Run.Reference
}
