package labels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Labels that are stored count only while the queue keeps its order.
func TestQueueIsTheSameInEveryRelease(t *testing.T) {
	assert.Equal(t, []int{4, 5, 7, 3, 2, 0, 1, 6}, newTrial(1, 8, generous).queue(&File{}))
	d := record.Detail{Actual: "\xff"}
	d.Steps = steps.FromLists([]record.ToolCall{{Name: "refund", Arguments: "{}"}}, nil,
		[]record.Turn{{User: "a", Agent: "b"}})
	assert.Equal(t, "350b77bfefbdc531", rest(&d).String())
}

func TestQueueResumesAndLeavesOutErrors(t *testing.T) {
	run := newTrial(1, 50, generous)
	run.Cases[7].Status = record.Errored
	all := run.queue(&File{})
	assert.Len(t, all, 49)
	assert.NotContains(t, all, 7)
	assert.Equal(t, all[10:], run.queue(run.work(&File{}, 10)))
}

func TestScoreNeedsEnoughLabels(t *testing.T) {
	run := newTrial(1, 200, generous)
	f := run.work(&File{}, Fewest-1)
	assert.Equal(t, Score{Labels: Fewest - 1, Needed: 1}, run.score(f))
	assert.Equal(t, "no corrected score yet: it needs 1 more label from the queue", run.score(f).String())

	few := run.score(run.work(f, 1))
	many := run.score(run.work(f, 80))
	require.True(t, few.Known)
	assert.Less(t, many.High-many.Low, (few.High-few.Low)/2)
	assert.Equal(t, "corrected score 0.700 [0.700, 0.700], from 200 labels", run.score(run.work(f, 100)).String())

	small := newTrial(1, 10, generous)
	assert.False(t, small.score(small.work(&File{}, 9)).Known)
	assert.Equal(t, Bounds{0.7, 0.7, 0.7}, small.score(small.work(&File{}, 10)).Bounds)
	assert.False(t, newTrial(1, 0, generous).score(f).Known)
}

func TestOnlyTheHeadOfTheQueueCounts(t *testing.T) {
	run := newTrial(1, 400, generous)
	f := run.work(&File{}, 40)
	before, waiting := run.score(f), run.queue(f)

	run.label(f, false, waiting[:100]...)
	assert.Equal(t, before, run.score(f), "labels given out of turn")
	assert.Equal(t, waiting, run.queue(f), "the queue still asks for them")

	run.label(f, true, waiting[200:]...)
	assert.Equal(t, before, run.score(f), "labels from far down the queue")

	run.Name = "TestOther"
	assert.False(t, run.score(f).Known, "labels of another test")
}

func TestLabelIsTiedToWhatWasJudged(t *testing.T) {
	refund, look := record.ToolCall{Name: "refund", Arguments: `{"id":1}`}, record.ToolCall{Name: "look"}
	output := func(change func(*record.Plan, *record.Case)) Output {
		p, c := record.Plan{Name: "TestA", Agent: "a"}, record.Case{}
		c.Name, c.Input, c.Actual = "one", "in", "out\xff"
		c.Steps = steps.FromLists([]record.ToolCall{refund, look}, nil, nil)
		change(&p, &c)
		return OutputOf(&p, c)
	}
	f := &File{}
	f.Put(Label{Output: output(func(*record.Plan, *record.Case) {})})
	for name, row := range map[string]struct {
		change func(*record.Plan, *record.Case)
		kept   bool
	}{
		"test":           {func(p *record.Plan, _ *record.Case) { p.Name = "TestB" }, false},
		"eval in a test": {func(p *record.Plan, _ *record.Case) { p.Ordinal = 1 }, false},
		"case":           {func(_ *record.Plan, c *record.Case) { c.Name = "two" }, false},
		"input":          {func(_ *record.Plan, c *record.Case) { c.Input += " " }, false},
		"output":         {func(_ *record.Plan, c *record.Case) { c.Actual = "Out\xff" }, false},
		"invalid byte":   {func(_ *record.Plan, c *record.Case) { c.Actual = "out\xfe" }, false},
		"arguments":      {func(_ *record.Plan, c *record.Case) { c.Steps[0].Arguments = `{"id":2}` }, false},
		"earlier turn": {func(_ *record.Plan, c *record.Case) {
			c.Steps = append(c.Steps, steps.Step{Turn: &record.Turn{Agent: "no"}})
		}, false},
		"image":          {func(_ *record.Plan, c *record.Case) { c.Media = []string{"ab"} }, false},
		"agent":          {func(p *record.Plan, _ *record.Case) { p.Agent = "b" }, true},
		"trial":          {func(_ *record.Plan, c *record.Case) { c.Trial = 2 }, true},
		"grade":          {func(_ *record.Plan, c *record.Case) { c.Expected, c.Score = "new", 1 }, true},
		"order of tools": {func(_ *record.Plan, c *record.Case) { slices.Reverse(c.Steps) }, true},
	} {
		assert.Equal(t, row.kept, f.Find(output(row.change)) != nil, name)
	}
}

// Each row is a way to end up with labels that are no random sample. None may put
// the low end above the truth much more often than the 2.5% that it promises.
func TestNoHabitOrChangeFlattersTheScore(t *testing.T) {
	const seeds, cases = 200, 400
	// spoil changes an output to one that fools the grader.
	spoil := func(run *trial, i int) { run.answer(i, "changed", true, false) }
	spoilShare := func(p float64) func(*trial, *File, *rand.Rand) {
		return func(run *trial, f *File, random *rand.Rand) {
			run.work(f, 60)
			for i := range cases {
				if random.Float64() < p {
					spoil(run, i)
				}
			}
		}
	}
	skip := func(p float64) func(*trial, *File, *rand.Rand) {
		return func(run *trial, f *File, random *rand.Rand) {
			hard := func(i int) bool { return !run.truth[i] && random.Float64() < p }
			run.label(f, true, slices.DeleteFunc(run.queue(f)[:80], hard)...)
		}
	}
	for name, act := range map[string]func(*trial, *File, *rand.Rand){
		"skips every wrong output":     skip(1),
		"skips half of the wrong ones": skip(0.5),
		"a tenth of outputs go bad":    spoilShare(0.1),
		"half of outputs go bad":       spoilShare(0.5),
		"half go bad, and are labelled": func(run *trial, f *File, random *rand.Rand) {
			spoilShare(0.5)(run, f, random)
			run.work(f, 30)
		},
		"all go bad but the labelled": func(run *trial, f *File, _ *rand.Rand) {
			for _, i := range run.queue(run.work(f, 60)) {
				spoil(run, i)
			}
		},
		"only those labelled wrong are reworded": func(run *trial, f *File, _ *rand.Rand) {
			head := run.queue(f)[:60]
			run.work(f, 60)
			for _, i := range head {
				if !run.truth[i] {
					spoil(run, i)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			var known, above int
			for seed := range seeds {
				run, f := newTrial(seed, cases, generous), &File{}
				act(run, f, rand.New(rand.NewPCG(1, uint64(seed))))
				if got := run.score(f); got.Known {
					known++
					if got.Low > share(run.truth) {
						above++
					}
				}
			}
			t.Logf("of %d seeds, %d have a score, and %d a low end above the truth", seeds, known, above)
			assert.LessOrEqual(t, above, seeds/20)
		})
	}
}

func TestAChangedOutputIsAGapUntilItIsLabelled(t *testing.T) {
	run := newTrial(1, 200, func(int) (bool, bool) { return true, true })
	f := run.work(&File{}, 200)
	run.answer(5, "changed", true, true)
	got := run.score(f)
	assert.Equal(t, "corrected score 0.995 [0.995, 1.000], from 199 labels, "+
		"with 1 skipped or changed output counted as wrong", got.String())
	assert.Equal(t, 1.0, got.Best.Value)
	assert.Equal(t, []int{5}, run.queue(f))
	assert.Equal(t, 1.0, run.score(run.work(f, 1)).Low)
}

func TestScoreReturnsSoonAfterADatasetGrows(t *testing.T) {
	f := newTrial(1, 200, generous).work(&File{}, 200)
	grown := newTrial(1, 400, generous)
	got := grown.score(grown.work(f, 20))
	assert.Greater(t, got.Labels, 30, "the new labels, and the old ones among them")
	assert.Zero(t, got.Gaps)
}

func TestAnErrorNeverHelps(t *testing.T) {
	for seed := range 5 {
		run := newTrial(seed, 120, generous)
		f := run.work(&File{}, 30)
		before := run.score(f)
		for i := range run.Cases {
			status := run.Cases[i].Status
			run.Cases[i].Status = record.Errored
			after := run.score(f)
			assert.Less(t, after.Value, before.Value+1e-12, "seed %d, case %d", seed, i)
			assert.Greater(t, after.Best.Value, after.Value)
			run.Cases[i].Status = status
		}
		run.Planned *= 2
		assert.InDelta(t, before.Value/2, run.score(f).Value, 1e-12, "calls that never came")
	}
}

func TestCallsMarkedApartGiveTheSameScore(t *testing.T) {
	run := newTrial(1, 200, generous)
	f := run.work(&File{}, 40)
	joined := &record.Run{Plan: run.Plan}
	for i := range slices.Backward(run.Cases) {
		c := run.Case(i)
		NewMarker(&run.Plan, f).Mark(&c)
		joined.Cases = append(joined.Cases, c.Outcome)
	}
	assert.Equal(t, run.score(f), Estimate(joined, 0.95))
}

func TestPosteriorIsBetaBinomial(t *testing.T) {
	// After one right output, Beta(1.5, 0.5) gives two more these chances.
	assert.InDeltaSlice(t, []float64{1. / 8, 2. / 8, 5. / 8}, newPosterior(1, 0, 2).chance, 1e-12)

	// With many left, it is Jeffreys' interval: for 50 of 100, 0.4032 to 0.5968.
	got := total(newPosterior(50, 50, 200_000), newPosterior(0, 0, 0), 0.95)
	assert.InDelta(t, 0.4032, got.Low/200_100, 3e-4)
	assert.InDelta(t, 0.5968, got.High/200_100, 3e-4)
	assert.False(t, math.IsNaN(got.Value))
}

func BenchmarkReview(b *testing.B) {
	for name, cases := range map[string]int{"10k": 10_000, "100k": 100_000} {
		run := newTrial(1, cases, generous)
		f, review := run.work(&File{}, 100), NewReview(run.Run)
		b.Run("open/"+name, func(b *testing.B) {
			for b.Loop() {
				NewReview(run.Run)
			}
		})
		b.Run("score/"+name, func(b *testing.B) {
			for b.Loop() {
				review.Score(f)
			}
		})
	}
}
