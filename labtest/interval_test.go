package labtest_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/scenario"
)

// A shape draws one case's score, and the reference's where the claim is about a difference.
type shape struct {
	name string
	mean float64
	draw func(*rand.Rand) (own, reference float64)
	diff bool
}

func alone(draw func(*rand.Rand) float64) func(*rand.Rand) (float64, float64) {
	return func(dice *rand.Rand) (float64, float64) { return draw(dice), 0 }
}

var shapes = []shape{
	{name: "near 0.95 with rare zeros", mean: 0.97 * 0.95,
		draw: alone(func(d *rand.Rand) float64 { return oneIf(d.Float64() > 0.03) * (0.9 + d.Float64()/10) })},
	{name: "near 0.8 with a tenth zeros", mean: 0.9 * 0.8,
		draw: alone(func(d *rand.Rand) float64 { return oneIf(d.Float64() > 0.1) * (0.7 + d.Float64()/5) })},
	{name: "grades from 1 to 5", mean: (0 + 0.25 + 0.5*2 + 0.75*6 + 10) / 20,
		draw: alone(func(d *rand.Rand) float64 { return float64("01223333334444444444"[d.IntN(20)]-'0') / 4 })},
	{name: "uniform", mean: 0.5, draw: alone((*rand.Rand).Float64)},
	{name: "beta(4, 1)", mean: 0.8,
		draw: alone(func(d *rand.Rand) float64 { return max(d.Float64(), d.Float64(), d.Float64(), d.Float64()) })},
	{name: "pass or fail at 0.5", mean: 0.5,
		draw: alone(func(d *rand.Rand) float64 { return oneIf(d.Float64() < 0.5) })},
	{name: "pass or fail at 0.9", mean: 0.9,
		draw: alone(func(d *rand.Rand) float64 { return oneIf(d.Float64() < 0.9) })},
	{name: "a little better, with rare crashes", diff: true, mean: 0.97*0.92 - 0.9,
		draw: func(d *rand.Rand) (float64, float64) { return oneIf(d.Float64() > 0.03) * (0.91 + d.Float64()/50), 0.9 }},
	{name: "equal, and flipping", diff: true,
		draw: func(d *rand.Rand) (float64, float64) { return oneIf(d.Float64() < 0.8), oneIf(d.Float64() < 0.8) }},
}

// falselyPassed makes one run whose gates claim just more than the truth, and
// reports whether one passed. It tallies records, as the engine would have made them.
func falselyPassed(dice *rand.Rand, s shape, cases int, design string) bool {
	plan := record.Plan{Kind: record.Eval, Total: cases, Trials: 1, Threshold: 1, Confidence: 0.95}
	metric := "score"
	if s.diff {
		plan.Kind, plan.Reference, metric = record.Compare, "old", "diff"
	}
	switch design {
	case "trials":
		plan.Trials = 3
	case "clusters":
		plan.ClusterBy = "group"
	}
	plan.Planned = cases * plan.Trials
	plan.Rules = []string{fmt.Sprintf("%s > %v", metric, s.mean), fmt.Sprintf("%s_low > %v", metric, s.mean)}
	own, reference := &record.Run{Plan: plan}, &record.Run{Plan: plan}
	reference.Agent = "old"

	// A case repeats its draw in half its further trials, and a cluster in all its cases.
	var x, y float64
	var tags map[string]string
	for i := range cases {
		if design != "clusters" || i == 0 || dice.IntN(3) == 0 {
			if x, y = s.draw(dice); design == "clusters" {
				tags = map[string]string{"group": strconv.Itoa(i)}
			}
		}
		for trial := range plan.Trials {
			if trial > 0 && dice.IntN(2) == 0 {
				x, y = s.draw(dice)
			}
			o := record.Outcome{Index: i, Trial: trial, Status: record.Wrong, Extra: record.Extra{Tags: tags}}
			o.Score = x
			own.Cases = append(own.Cases, o)
			o.Score = y
			reference.Cases = append(reference.Cases, o)
		}
	}
	if s.diff {
		tally.Conclude(own, reference)
	} else {
		tally.Conclude(own)
	}
	return own.Gates[0].Verdict == scenario.Pass || own.Gates[1].Verdict == scenario.Pass
}

func TestAFalseClaimSeldomPasses(t *testing.T) {
	t.Parallel()
	runs := testkit.Simulations(2000)
	for _, design := range []string{"plain", "trials", "clusters"} {
		worst := 0.0
		for n, s := range shapes {
			for _, cases := range []int{10, 30, 100} {
				dice, passed := rand.New(rand.NewPCG(uint64(n), uint64(cases))), 0
				for range runs {
					passed += int(oneIf(falselyPassed(dice, s, cases, design)))
				}
				assertAtMost(t, 0.035, passed, runs, fmt.Sprintf("%s, %s, %d cases", s.name, design, cases))
				worst = max(worst, float64(passed)/float64(runs))
			}
		}
		t.Logf("%s: at worst %.1f%% of %d runs", design, 100*worst, runs)
	}
}

func TestAWorseAgentNeverGetsTheBetterVerdict(t *testing.T) {
	sure := func(last float64) scenario.Verdict {
		agent := scoring(func(_ context.Context, i int) float64 { return []float64{1, last}[i/9] })
		return evaluate(t, agent, numbered(10), byOutput,
			labtest.Confidence(0.95), labtest.Gate("score >= 0.9")).Verdict
	}
	assert.Equal(t, scenario.Inconclusive, sure(1))
	assert.Equal(t, scenario.Inconclusive, sure(0.75))

	slips := scoring(func(ctx context.Context, i int) float64 { return oneIf(i > 0 || labtest.Trial(ctx) > 0) })
	c := compareAll(t, agents{"old": below(100), "same": below(100), "slips": slips}, 100,
		labtest.Repeat(5), labtest.Reference("old"), labtest.Gate("diff_low > -0.02"))
	assert.Less(t, c.Reports["slips"].Metrics["diff_low"], c.Reports["same"].Metrics["diff_low"])
	assert.Equal(t, scenario.Fail, c.Reports["slips"].Verdict)
}
