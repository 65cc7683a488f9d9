package labtest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/scenario"
)

// assertAtMost holds a count to a share of the runs. A shortened simulation is
// allowed the three standard errors that its few runs bring.
func assertAtMost(t *testing.T, share float64, count, runs int, what string) {
	t.Helper()
	most := share * float64(runs)
	if !testkit.Full() {
		most += 3 * math.Sqrt(most*(1-share))
	}
	assert.LessOrEqual(t, float64(count), most, "%s: %d of %d", what, count, runs)
}

func median(counts []int) int {
	slices.Sort(counts)
	return counts[len(counts)/2]
}

// chance returns a number from 0 to 1 that depends only on its arguments.
func chance(seed uint64, i, trial int) float64 {
	return rand.New(rand.NewPCG(seed, uint64(i)<<20+uint64(trial))).Float64()
}

func wait(ctx context.Context, seconds float64) {
	// Workers that fire expired timers at once in a bubble crash the race detector.
	if seconds <= 0 {
		return
	}
	select {
	case <-time.After(time.Duration(seconds * float64(time.Second))):
	case <-ctx.Done():
	}
}

// slow counts the calls of an agent, and has each take from 0.5 to 1.5 seconds.
// Without that, few calls would be under way when a run stops.
func slow(agent labtest.Agent[int, float64], calls *atomic.Int64) labtest.Agent[int, float64] {
	return func(ctx context.Context, i int) (float64, error) {
		calls.Add(1)
		wait(ctx, 0.5+chance(7, i, labtest.Trial(ctx)))
		return agent(ctx, i)
	}
}

// baselineFrom writes a baseline, and returns the options that hold a run to it.
func baselineFrom(t *testing.T, agent labtest.Agent[int, float64],
	cases labtest.Dataset[int, float64], opts ...labtest.Option) []labtest.Option {
	t.Helper()
	opts = append(opts, labtest.BaselineFile(filepath.Join(t.TempDir(), "baseline.jsonl")))
	t.Setenv("LABTEST_UPDATE", "baseline")
	require.Contains(t, evaluate(t, agent, cases, byOutput, opts...).VerdictNote, "updated: wrote")
	t.Setenv("LABTEST_UPDATE", "")
	return slices.Clip(opts)
}

func TestStopEarlyOnGSM8K(t *testing.T) {
	small, large, cases := gsm8kScores(t, "6b_finetuning"), gsm8kScores(t, "175b_verification"), numbered(1319)
	held := baselineFrom(t, large, cases, labtest.NoRegression(0.05), labtest.StopEarly())
	same := func(agent labtest.Agent[int, float64]) func(uint64) labtest.Agent[int, float64] {
		return func(uint64) labtest.Agent[int, float64] { return agent }
	}
	flipping := func(seed uint64) labtest.Agent[int, float64] {
		return func(ctx context.Context, i int) (float64, error) {
			x, err := large(ctx, i)
			return math.Abs(x - oneIf(chance(seed, i, 0) < 0.05)), err
		}
	}
	for _, c := range []struct {
		name  string
		agent func(seed uint64) labtest.Agent[int, float64]
		rules []string
		want  scenario.Verdict
		most  int
	}{
		{"unchanged", same(large), nil, scenario.Pass, 120},
		{"5% of cases flip", flipping, nil, scenario.Pass, 190},
		{"much worse", same(small), nil, scenario.Fail, 65},
		{"unchanged, with a floor", same(large), []string{"score >= 0.5"}, scenario.Pass, 130},
	} {
		synctest.Test(t, func(t *testing.T) {
			var counts []int
			for seed := range uint64(testkit.Simulations(300)) {
				var calls atomic.Int64
				opts := slices.Concat(held, gates(c.rules...), []labtest.Option{labtest.Seed(seed)})
				report := evaluate(t, slow(c.agent(seed), &calls), cases, byOutput, opts...)
				assert.Equal(t, c.want, report.Verdict, report.VerdictNote)
				counts = append(counts, int(calls.Load()))
			}
			t.Logf("%s: a median of %d agent calls of 1,319", c.name, median(counts))
			assert.LessOrEqual(t, median(counts), c.most, c.name)
		})
	}
}

// Each dataset is sorted, its mean is on the bar or one case from it, and wrong
// answers take longer: each would mislead a naive rule.
func TestStopEarlyIsSeldomWrong(t *testing.T) {
	const n = 200
	cases := numbered(n)
	held := baselineFrom(t, below(140), cases, labtest.NoRegression(0.05))
	mixed := func(broken int) labtest.Agent[int, float64] { // and ten are fixed
		return scoring(func(_ context.Context, i int) float64 { return oneIf(i >= broken && i < 150) })
	}
	graded := scoring(func(_ context.Context, i int) float64 { return float64(i) / n })
	for _, c := range []struct {
		name  string
		agent labtest.Agent[int, float64]
		opts  []labtest.Option
	}{
		{"just under a floor", below(139), gates("score >= 0.7")},
		{"on a floor", below(140), gates("score >= 0.7")},
		{"on a strict floor", below(140), gates("score > 0.7")},
		{"graded, just under", graded, gates("score >= 0.5")},
		{"at the margin", below(130), held},
		{"just past the margin", below(129), held},
		{"at the margin, with some fixed", mixed(20), held},
		{"just past it, with some fixed", mixed(21), held},
		{"just under a floor, with a baseline", below(139), append(gates("score >= 0.7"), held...)},
		{"next to a confident floor", below(152), append(gates("score >= 0.7"), labtest.Confidence(0.95))},
	} {
		whole := evaluate(t, c.agent, cases, byOutput, c.opts...).Verdict
		synctest.Test(t, func(t *testing.T) {
			wrong, seeds := 0, testkit.Simulations(1000)
			for seed := range uint64(seeds) {
				report := evaluate(t, func(ctx context.Context, i int) (float64, error) {
					x, err := c.agent(ctx, i)
					wait(ctx, 1-x)
					return x, err
				}, cases, byOutput, append(slices.Clip(c.opts), labtest.StopEarly(), labtest.Seed(seed))...)
				wrong += int(oneIf(report.Verdict != whole))
			}
			t.Logf("%s: not %s in %d of %d", c.name, whole, wrong, seeds)
			assertAtMost(t, 0.05, wrong, seeds, c.name)
		})
	}
}

func TestStopEarlyRunsWhatTheBaselineLacks(t *testing.T) {
	held := baselineFrom(t, below(1000), numbered(1000), labtest.NoRegression(0.05), labtest.StopEarly())
	cases := numbered(1030)
	cases[500].Expected = 2
	report := evaluate(t, below(1030), cases, byOutput, held...)
	assert.Equal(t, scenario.Pass, report.Verdict)
	assert.Less(t, report.Count, 200)
	var ran []any
	for _, c := range report.Cases {
		ran = append(ran, c.Input)
	}
	assert.Subset(t, ran, []any{500, 1000, 1015, 1029})

	report = evaluate(t, failingOn(1029, 1029, below(1030)), cases, byOutput, held...)
	assert.Equal(t, scenario.Inconclusive, report.Verdict, "an added case errs")

	report = evaluate(t, below(2000), numbered(2000), byOutput, held...)
	assert.Equal(t, []any{scenario.Inconclusive, 2000}, []any{report.Verdict, report.Count}, "too few pair")
}

func TestStopEarlyOnADifferenceAndASlice(t *testing.T) {
	early := []labtest.Option{labtest.StopEarly(), labtest.Reference("old")}
	for rule, want := range map[string]scenario.Verdict{
		"diff > 0": scenario.Pass, "diff_low > 0": scenario.Pass,
		"diff >= 0.6": scenario.Fail, "diff < 0": scenario.Fail,
	} {
		c := compareAll(t, agents{"old": below(1000), "new": below(1600)}, 2000, append(gates(rule), early...)...)
		assert.Equal(t, want, c.Verdict, rule)
		assert.Less(t, len(c.Rows()), 200, rule)
	}
	cases := numbered(2000)
	for i := range cases {
		cases[i].Tags = map[string]string{"half": fmt.Sprint(i / 1000)}
	}
	for rule, want := range map[string]scenario.Verdict{"score[half=0] >= 0.8": scenario.Pass,
		"score[half=1] >= 0.4": scenario.Fail} {
		report := evaluate(t, below(1100), cases, byOutput, labtest.Gate(rule), labtest.StopEarly())
		assert.Equal(t, want, report.Verdict, rule)
		assert.Less(t, report.Count, 200, rule)
	}
}

// cruxeval returns, for the configurations that are wanted, each case's chance of passing.
func cruxeval(t *testing.T, wanted func(name string, trials int) bool) (names []string, chances map[string][]float64) {
	data, err := os.ReadFile(testkit.Shared(t, "data", "cruxeval", "output_prediction.jsonl"))
	require.NoError(t, err)
	chances = map[string][]float64{}
	for line := range strings.Lines(string(data)) {
		var row struct {
			Config string
			Trials []string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		if wanted(row.Config, len(row.Trials[0])) {
			names = append(names, row.Config)
			for _, trials := range row.Trials {
				chances[row.Config] = append(chances[row.Config],
					float64(strings.Count(trials, "1"))/float64(len(trials)))
			}
		}
	}
	return names, chances
}

// noisy passes each case with its own chance.
func noisy(chances []float64, seed uint64) labtest.Agent[int, float64] {
	return scoring(func(ctx context.Context, i int) float64 {
		return oneIf(chance(seed, i, labtest.Trial(ctx)) < chances[i])
	})
}

func TestRepeatUpToOnNoisyAgents(t *testing.T) {
	names, all := cruxeval(t,
		func(name string, trials int) bool { return strings.Contains(name, "+cot") && trials == 10 })
	cases, runs := numbered(30), testkit.Simulations(2000)
	var unchangedRed, droppedGreen int
	var unchangedTrials, droppedTrials []int
	for seed := range uint64(runs) {
		chances := slices.Clone(all[names[int(seed)%len(names)]])
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(chances),
			func(i, j int) { chances[i], chances[j] = chances[j], chances[i] })
		chances = chances[:len(cases)]
		held := baselineFrom(t, noisy(chances, 3*seed), cases, labtest.NoRegression(0.05), labtest.RepeatUpTo(20))

		var calls atomic.Int64
		run := func(seed uint64, trials *[]int) bool {
			agent := noisy(chances, seed)
			verdict := evaluate(t, func(ctx context.Context, i int) (float64, error) {
				calls.Add(1)
				return agent(ctx, i)
			}, cases, byOutput, held...).Verdict
			*trials = append(*trials, (int(calls.Swap(0))+len(cases)-1)/len(cases))
			return verdict == scenario.Pass
		}
		unchangedRed += int(oneIf(!run(3*seed+1, &unchangedTrials)))
		total := 0.0
		for _, p := range chances {
			total += p
		}
		for i := range chances {
			chances[i] *= 1 - 0.1*float64(len(cases))/total
		}
		droppedGreen += int(oneIf(run(3*seed+2, &droppedTrials)))
	}
	t.Logf("%d configurations, %d runs: unchanged is red in %d, after a median of %d trials; "+
		"a drop of 0.1 is green in %d, after %d",
		len(names), runs, unchangedRed, median(unchangedTrials), droppedGreen, median(droppedTrials))
	assertAtMost(t, 0.07, unchangedRed, runs, "an unchanged agent is red")
	assertAtMost(t, 0.03, droppedGreen, runs, "a drop is green")
	assert.LessOrEqual(t, max(median(unchangedTrials), median(droppedTrials)), 6)
}

func TestRepeatUpTo(t *testing.T) {
	cases, upTo := numbered(30), labtest.RepeatUpTo(20)
	oneTrial := append(baselineFrom(t, below(27), cases, labtest.NoRegression(0.05)), upTo)
	for _, c := range []struct {
		name  string
		agent labtest.Agent[int, float64]
		opts  []labtest.Option
		want  scenario.Verdict
		most  int
		note  string
	}{
		{"a baseline of one trial serves", below(27), oneTrial, scenario.Pass, 5, "of up to 20 trials"},
		{"and catches a drop", below(23), oneTrial, scenario.Fail, 3, "against the baseline"},
		{"a floor far below", below(30), gates("score >= 0.5"), scenario.Pass, 1, "after 1 of up to 20"},
		{"a time needs no more trials", below(30),
			gates("score >= 0.5", "latency_max_ms < 0"), scenario.Fail, 1, "latency_max_ms"},
		{"on the bar it takes them all", below(15), gates("score >= 0.5"), scenario.Pass, 20, "score 0.500 ["},
		{"errors decide nothing", failingOn(0, 19, below(30)),
			gates("score >= 0.5"), scenario.Inconclusive, 20, "did not complete"},
		{"a budget ends it", scoring(spending), append(gates("score >= 1"), labtest.TokenBudget(500)),
			scenario.Inconclusive, 20, "is spent"},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := evaluate(t, c.agent, cases, byOutput, append(slices.Clip(c.opts), upTo)...)
			assert.Equal(t, c.want, report.Verdict)
			assert.Contains(t, report.VerdictNote, c.note)
			assert.LessOrEqual(t, len(report.Cases), c.most*len(cases))
			assert.Equal(t, len(report.Cases), report.Metrics["calls"])
		})
	}
	for name, c := range map[string]struct {
		opts []labtest.Option
		want string
	}{
		"without a gate": {[]labtest.Option{upTo}, "no gate to decide"},
		"with StopEarly": {[]labtest.Option{upTo, labtest.StopEarly(), labtest.Gate("score > 0")}, "choose one"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := labtest.Evaluate(t.Context(), below(1), cases, byOutput, c.opts...)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

// quiet is a test whose log and failure are its own.
type quiet struct {
	testing.TB
	failed bool
	fatal  string
}

func (*quiet) Log(...any)                          {}
func (*quiet) Attr(string, string)                 {}
func (q *quiet) Error(...any)                      { q.failed = true }
func (q *quiet) Fatalf(format string, args ...any) { q.fatal = fmt.Sprintf(format, args...) }

func TestRaceOfManyModels(t *testing.T) {
	names, all := cruxeval(t, func(name string, _ int) bool { return strings.HasSuffix(name, "temp0.2") })
	require.Len(t, names, 35)
	total := func(name string) (sum float64) {
		for _, p := range all[name] {
			sum += p
		}
		return sum
	}
	best := slices.MaxFunc(names, func(a, b string) int { return int(10 * (total(a) - total(b))) })
	var counts []int
	lost, seeds := 0, testkit.Simulations(100)
	for seed := range uint64(seeds) {
		synctest.Test(t, func(t *testing.T) {
			var calls atomic.Int64
			field := agents{}
			for n, name := range names {
				field[name] = slow(noisy(all[name], seed*100+uint64(n)), &calls)
			}
			c := labtest.Race(&quiet{TB: t}, field, numbered(800), byOutput, labtest.Seed(seed))
			assert.Equal(t, scenario.Pass, c.Verdict)
			lost, counts = lost+int(oneIf(!slices.Contains(c.Best(), best))), append(counts, int(calls.Load()))
		})
	}
	share := float64(median(counts)) / (35 * 800)
	t.Logf("a median of %.1f%% of the agent calls; the best was dropped in %d of %d", 100*share, lost, seeds)
	assert.LessOrEqual(t, share, 0.18)
	assertAtMost(t, 0.05, lost, seeds, "the best is dropped")
}

func TestRaceOfEqualsSeldomHasAWinner(t *testing.T) {
	coin := slices.Repeat([]float64{0.6}, 400)
	for _, size := range []int{2, 4} {
		sole, seeds := 0, testkit.Simulations(500)
		for seed := range uint64(seeds) {
			field := agents{}
			for n := range size {
				field[fmt.Sprint(n)] = noisy(coin, seed*10+uint64(n))
			}
			sole += int(oneIf(len(labtest.Race(&quiet{TB: t}, field, numbered(len(coin)), byOutput).Best()) == 1))
		}
		t.Logf("%d agents: a sole winner in %d of %d", size, sole, seeds)
		assertAtMost(t, 0.05, sole, seeds, "a sole winner")
	}
}

func TestRace(t *testing.T) {
	race := func(field agents, opts ...labtest.Option) (*labtest.Comparison, *quiet) {
		q := &quiet{TB: t}
		return labtest.Race(q, field, numbered(500), byOutput, opts...), q
	}
	field := agents{"good": below(450), "poor": below(100), "down": failingOn(0, 499, below(500))}
	c, q := race(field)
	assert.Equal(t, []any{[]string{"good"}, scenario.Pass, false}, []any{c.Best(), c.Verdict, q.failed})
	assert.Regexp(t, `^dropped after \d+ cases, as worse than good`, c.Reports["poor"].VerdictNote)
	assert.Regexp(t, `down .* \d+ errors; dropped after`, c.String())
	assert.Less(t, c.Reports["good"].Count, 100, "with no rival and no gate, there is nothing left to learn")

	c, q = race(field, labtest.Gate("score >= 0.95"))
	assert.Equal(t, []any{scenario.Fail, true, 500}, []any{c.Verdict, q.failed, c.Reports["good"].Count})
	assert.Less(t, c.Reports["poor"].Count, 100)
	assert.Len(t, c.Rows(), 500)

	c, _ = race(agents{"a": below(300), "b": below(301), "poor": below(20)}, labtest.Gate("score >= 0.602"))
	assert.Equal(t, []any{[]string{"b", "a"}, scenario.Pass},
		[]any{c.Best(), c.Verdict}, "only the leader is held to the gate")

	c, _ = race(agents{"a": failingOn(0, 499, below(0)), "b": failingOn(0, 499, below(0))})
	assert.Equal(t, scenario.Inconclusive, c.Verdict, "nothing was measured")

	c, _ = race(agents{"good": below(500), "crashes": scoring(func(context.Context, int) float64 { panic("boom") })})
	assert.Equal(t, scenario.Fail, c.Verdict)

	_, q = race(field, labtest.NoRegression(0.05))
	assert.Contains(t, q.fatal, "Race does not work with NoRegression")
	_, q = race(field, labtest.Gate("diff > 0"))
	assert.Contains(t, q.fatal, "only Compare measures it")
}

func TestBestOfAComparison(t *testing.T) {
	c := compareAll(t, agents{"good": below(80), "close": below(79),
		"poor": below(40), "down": failingOn(0, 99, below(100))}, 100)
	assert.Equal(t, []string{"good", "close"}, c.Best())
}
