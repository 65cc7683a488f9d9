package tally

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// leastPaired is the share of each side's cases that the other has to know.
const leastPaired = 0.8

// Scores calls yield with the first call and the mean score of each case.
func (t *Tally) Scores(yield func(*record.Outcome, float64) bool) {
	for i := range t.cases {
		if !yield(t.cases[i].first, t.cases[i].mean(observed)) {
			return
		}
	}
}

// Against applies the rule of NoRegression to two runs, pairing cases by name.
func Against(old, current *record.Run, margin float64) (record.Gate, record.Changes) {
	before, after := New(old), New(current)
	after.findClusters()
	byName := make(map[string]*caseSum, len(before.cases))
	for i := range before.cases {
		if c := &before.cases[i]; c.first != &nameless {
			byName[c.first.Name] = c
		}
	}
	return after.regression(margin, func(o *record.Outcome) (score spread, paired, changed bool) {
		c := byName[o.Name]
		if c == nil {
			return spread{}, false, false
		}
		delete(byName, o.Name)
		same := c.first.Fingerprint == o.Fingerprint
		return inViews(c.mean), same, !same
	}, func() (removed []string) {
		for _, c := range before.cases {
			if c.first != &nameless && byName[c.first.Name] != nil {
				removed = append(removed, c.first.Name)
			}
		}
		return removed
	})
}

func (t *Tally) baselineGate() record.Gate {
	r, b := t.Run, t.Run.Baseline
	update := "LABTEST_UPDATE=baseline " + explain.Command(&r.Plan)
	if b.Digest == "" {
		return record.Gate{Rule: regressionRule(b.Margin), Verdict: scenario.Inconclusive,
			Note: fmt.Sprintf("there is no baseline %s; write it with: %s", b.File, update)}
	}
	gate, changes := t.regression(b.Margin, func(o *record.Outcome) (spread, bool, bool) {
		if o.Baseline == nil {
			return spread{}, false, o.Changed
		}
		return spread{*o.Baseline, *o.Baseline, *o.Baseline}, true, false
	}, func() []string { return b.Removed })
	r.Changes = &changes
	if gate.Value == nil {
		gate.Note += "; renew it with: " + update
	} else {
		r.Metrics["baseline_diff"] = *gate.Value
	}
	return gate
}

func regressionRule(margin float64) string {
	return "no regression beyond " + strconv.FormatFloat(margin, 'f', -1, 64)
}

// regression asks old about each case, and then removed for the cases that only
// the old side has.
func (t *Tally) regression(margin float64, old func(*record.Outcome) (score spread, paired, changed bool), removed func() []string) (record.Gate, record.Changes) {
	var changes record.Changes
	var pairs []pair
	for i := range t.cases {
		c := &t.cases[i]
		if c.first == &nameless {
			continue
		}
		was, paired, changed := old(c.first)
		now := inViews(c.mean)
		switch name := c.first.Name; {
		case changed:
			changes.Changed = append(changes.Changed, name)
		case !paired:
			changes.Added = append(changes.Added, name)
		case now[best] < was[worst]-rounding:
			changes.Broken = append(changes.Broken, name)
		case now[worst] > was[best]+rounding:
			changes.Fixed = append(changes.Fixed, name)
		}
		if paired {
			pairs = append(pairs, pair{i, was, now})
		}
	}
	changes.Paired, changes.Removed = len(pairs), removed()
	cases := max(len(t.cases), len(pairs)+len(changes.Changed)+len(changes.Removed))

	gate := record.Gate{Rule: regressionRule(margin), Verdict: scenario.Inconclusive}
	if len(pairs) == 0 || float64(len(pairs)) < leastPaired*float64(cases)-rounding {
		gate.Note = fmt.Sprintf("the baseline pairs only %s of %s, under %.0f%%", explain.Count(len(pairs)), explain.Plural(cases, "case"), leastPaired*100)
		return gate, changes
	}
	confidence := cmp.Or(t.Run.Confidence, level)
	d := t.differ(pairs)
	seen := d[observed]
	gate.Metric, gate.Op, gate.Want = "baseline_diff", ">=", new(0-margin)
	gate.Value, gate.Interval = new(seen.Value), new(seen.interval(confidence))
	gate.Note = fmt.Sprintf("score %s %s against the baseline (%s broken, %s fixed), want no drop beyond %v",
		explain.Beside("diff", snap(seen.Value, -margin), -margin), brackets("diff", *gate.Interval),
		explain.Count(len(changes.Broken)), explain.Count(len(changes.Fixed)), margin)

	within := func(v view) bool { return snap(d[v].Value, -margin) >= -margin }
	switch {
	case within(worst) && t.errors() < t.calls:
		gate.Verdict = scenario.Pass
	case within(best):
		gate.Note += ": errors leave it open"
	case d[best].p < 1-confidence:
		gate.Verdict = scenario.Fail
		gate.Note += ": p = " + explain.Number("p", d[best].p)
	default:
		gate.Note += ": too few cases moved to tell it from noise (p = " + explain.Number("p", d[best].p) + ")"
		gate.Note += t.advice(margin, d[best], len(pairs))
	}
	return gate, changes
}

// advice says what would keep an agent as noisy as this one from tripping the
// gate. If nothing has changed, the differences are pure noise around zero.
func (t *Tally) advice(margin float64, d difference, pairs int) string {
	noise := math.Sqrt(d.squares) / float64(pairs)
	if !d.Flat() {
		noise = max(noise, d.SE) // larger where cases move in clusters
	}
	// Two standard errors, widened because they are estimated from few changes.
	enough := 2 * noise * (1 + 1/math.Sqrt(float64(d.wins+d.losses)))
	enough = min(math.Ceil(max(enough, -d.Value)*1000)/1000, 1)
	text := fmt.Sprintf("; if the agent is noisy, a margin of %v would settle it", enough)
	const mostTrials = 100
	if trials := math.Ceil(float64(max(t.Run.Trials, 1)) * ((enough / margin) * (enough / margin))); trials <= mostTrials {
		text += fmt.Sprintf(", as would Repeat(%v) with a new baseline", trials)
	}
	return text
}
