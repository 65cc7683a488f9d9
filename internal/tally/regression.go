package tally

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// leastPaired is the share of each side's cases that the other has to know.
const leastPaired = 0.8

// Scores returns the score of each case, as a baseline keeps it.
func (t *Tally) Scores() []record.CaseScore {
	scores := make([]record.CaseScore, len(t.cases))
	for i := range t.cases {
		c := &t.cases[i]
		mean := c.mean(observed)
		scores[i] = record.CaseScore{Name: c.first.Name, Fingerprint: c.first.Fingerprint, Score: mean}
		if n := float64(c.trials); n > 1 {
			// Rounded, so that the file changes only if the trials did.
			variance := math.Round(max(c.squares-n*mean*mean, 0)/(n-1)*1e6) / 1e6
			scores[i].Noise = record.Noise{Trials: c.trials, Variance: variance}
		}
	}
	return scores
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
	paired := map[*record.Outcome]bool{}
	gate, changes := after.regression(margin, func(o *record.Outcome) (spread, bool, bool) {
		c := byName[o.Name]
		if c == nil {
			return spread{}, false, false
		}
		delete(byName, o.Name)
		same := c.first.Fingerprint == o.Fingerprint
		paired[o] = same
		return inViews(c.mean), same, !same
	}, func() (removed []string) {
		for _, c := range before.cases {
			if c.first != &nameless && byName[c.first.Name] != nil {
				removed = append(removed, c.first.Name)
			}
		}
		return removed
	})
	errors, applies := after.uncounted(func(c *caseSum) bool { return paired[c.first] })
	if applies && gate.Verdict == scenario.Pass {
		gate.Verdict, gate.Note = errors.Verdict, errors.Note
	}
	return gate, changes
}

func (t *Tally) baselineGate() record.Gate {
	r, b := t.Run, t.Run.Baseline
	update := "LABTEST_UPDATE=baseline " + command(r)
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
		r.Resolution = t.resolution
	}
	return gate
}

func pairsEnough(pairs, cases int) bool { return float64(pairs) >= leastPaired*float64(cases)-rounding }

func regressionRule(margin float64) string {
	return "no regression beyond " + strconv.FormatFloat(margin, 'f', -1, 64)
}

// regression asks old about each case, and then removed for the cases that only
// the old side has.
func (t *Tally) regression(margin float64, old func(*record.Outcome) (score spread, paired, changed bool),
	removed func() []string) (record.Gate, record.Changes) {
	var changes record.Changes
	pairs := make([]pair, 0, len(t.cases))
	improved := 0 // cases that rose, and still fail a trial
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
			if changes.Fixed = append(changes.Fixed, name); c.passed < c.trials {
				improved++
			}
		}
		if paired {
			pairs = append(pairs, pair{i, was, now})
		}
	}
	changes.Paired, changes.Removed = len(pairs), removed()
	cases := max(len(t.cases), len(pairs)+len(changes.Changed)+len(changes.Removed))

	gate := record.Gate{Rule: regressionRule(margin), Verdict: scenario.Inconclusive}
	// A run that stopped early had counted its pairs beforehand.
	if len(pairs) == 0 || t.Run.Early == nil && !pairsEnough(len(pairs), cases) {
		gate.Note = fmt.Sprintf("the baseline pairs only %s of %s, under %.0f%%", explain.Count(len(pairs)),
			explain.Plural(cases, "case"), leastPaired*100)
		return gate, changes
	}
	moved := fmt.Sprintf("%s broken, %s fixed", explain.Count(len(changes.Broken)),
		explain.Count(len(changes.Fixed)-improved))
	if improved > 0 {
		moved += ", " + explain.Count(improved) + " improved"
	}
	t.judgeChange(&gate, margin, t.differ(pairs), len(pairs), moved)
	return gate, changes
}

// judgeChange holds the mean change over the paired cases to the margin. A drop
// past it fails only if it is also significant.
func (t *Tally) judgeChange(gate *record.Gate, margin float64, d [3]difference, pairs int, moved string) {
	const name = "baseline_diff"
	change := &Tally{Run: &record.Run{Plan: t.Run.Plan}}
	change.resetMetrics()
	if t.errors() == t.calls {
		change.Run.Withheld = "no case completed"
	}
	change.set(name, inViews(func(v view) float64 { return d[v].Value }))
	change.setIntervals(name, d[observed].confident, d[worst].confident, d[best].confident)
	rule := scenario.Rule{Metric: name, Op: ">=", Value: 0 - margin}
	ruling := change.Run.Judge(rule)

	gate.Metric, gate.Op, gate.Want = name, rule.Op, new(rule.Value)
	gate.Value, gate.Interval = new(ruling.Value), new(d[observed].confident)
	gate.Note = fmt.Sprintf("score %s %s against the baseline (%s), want no drop beyond %v",
		explain.Beside(name, ruling.Value, rule.Value), brackets(name, *gate.Interval), moved, margin)
	// A drop spread thinly over the cases has a variance of about its own size.
	n := float64(pairs)
	variance := max(d[observed].squares/n, margin/float64(max(t.Run.Trials, 1)))
	t.resolution = min(margin+2*math.Sqrt(variance/n), 1)

	switch dropped, p := ruling.High < rule.Value, d[best].p; {
	case ruling.Verdict == scenario.Pass:
		gate.Verdict = scenario.Pass
	case ruling.Doubt == scenario.Errors || ruling.Doubt == scenario.Withheld:
		gate.Note += ": errors leave it open"
	case !dropped:
		gate.Note += fmt.Sprintf(" at %.6g%% confidence: %s", t.Run.Confidence*100,
			moreCases(change.Run, rule, ruling.Value))
	case p < 1-cmp.Or(t.Run.Confidence, level):
		gate.Verdict = scenario.Fail
		gate.Note += ": p = " + explain.Number("p", p)
	default:
		gate.Note += ": too few cases moved to tell it from noise (p = " + explain.Number("p", p) + ")"
		gate.Note += t.advice(d[best], pairs)
	}
}

// advice says what would keep an agent as noisy as this one from tripping the
// gate. If nothing has changed, the differences are pure noise around zero.
func (t *Tally) advice(d difference, pairs int) string {
	noise := math.Sqrt(d.squares) / float64(pairs)
	if !d.Flat() {
		noise = max(noise, d.SE) // larger where cases move in clusters
	}
	// Two standard errors, widened because they are estimated from few changes.
	enough := 2 * noise * (1 + 1/math.Sqrt(float64(d.wins+d.losses)))
	enough = min(math.Ceil(max(enough, -d.Value)*1000)/1000, 1)
	const widest = 0.2 // past this, a margin would let real faults through
	switch repeats := t.Run.MostTrials > 0; {
	case enough <= widest && repeats:
		return fmt.Sprintf("; if the agent is noisy, a margin of %v would settle it", enough)
	case enough <= widest:
		return fmt.Sprintf("; if the agent is noisy, a margin of %v would settle it, "+
			"as would RepeatUpTo(20) with a new baseline", enough)
	case repeats:
		return ""
	}
	return "; RepeatUpTo(20) with a new baseline would tell"
}
