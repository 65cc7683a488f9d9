package labels

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/stats"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// Fewest is how many labels a corrected score needs, unless the run has fewer outputs.
const Fewest = 20

// Score is the share of a run's calls that people would have passed.
type Score struct {
	Known bool // false with too few labels
	// Bounds counts each gap and each errored call as wrong, except that its High
	// counts gaps as right.
	Bounds
	Worst, Best Bounds // with all of those as wrong, and as right

	Labels int // in the sample; with no score, those at the head of the queue
	Gaps   int // outputs in the sample that were skipped or have changed
	Unseen int // about how many changed outside it, with none like them in it; they count as gaps do
	Needed int // with no score, how many more labels will give one at the latest
}

// Bounds is an estimate with its interval.
type Bounds struct{ Value, Low, High float64 }

// String says what the score is and rests on, or what it still needs.
func (s Score) String() string {
	switch {
	case !s.Known && s.Needed == 0:
		return "no corrected score: the run has no output to label"
	case !s.Known:
		return "no corrected score yet: it needs " + explain.Plural(s.Needed, "more label") + " from the queue"
	}
	text := fmt.Sprintf("corrected score %.3f [%.3f, %.3f], from %s",
		s.Value, s.Low, s.High, explain.Plural(s.Labels, "label"))
	if s.Gaps > 0 {
		text += ", with " + explain.Plural(s.Gaps, "skipped or changed output") + " counted as wrong"
	}
	if s.Unseen > 0 {
		text += "; about " + explain.Plural(s.Unseen, "output") + " changed where no label looks, and count as wrong"
	}
	return text
}

// Estimate returns the corrected score of a run whose cases a [Marker] has
// marked, with an interval at the level.
func Estimate(run *record.Run, level float64) Score {
	return draw(run, func(i int) *record.Review { return run.Cases[i].Review }).score(level)
}

// A sample is the head of a run's queue, split by the grader's verdict.
type sample struct {
	failed, passed part
	calls          int // of the whole run, errors included
	erred          int // calls in the sample that were labelled wrong, and now err
	labels, needed int
}

// A part is the outputs of a run that got one verdict from the grader.
type part struct {
	size               int
	right, wrong, gaps int // of those in the sample
	unseen             int // of the others, those that the sample does not stand for
}

type marked struct {
	record.Review
	status record.Status
}

func draw(run *record.Run, mark func(int) *record.Review) sample {
	s := sample{calls: len(run.Cases)}
	if run.Early == nil {
		s.calls = max(s.calls, run.Planned)
	}
	parts := map[record.Status]*part{record.Wrong: &s.failed, record.Passed: &s.passed}
	var queue []marked
	for i := range run.Cases {
		// An output with no mark was never held against the labels, as in a run
		// that was killed. It is left to count as an error.
		if m, status := mark(i), run.Cases[i].Status; m != nil {
			queue = append(queue, marked{*m, status})
			if status.Completed() {
				parts[status].size++
			}
		}
	}
	slices.SortFunc(queue, func(a, b marked) int { return cmp.Compare(a.Lot, b.Lot) })

	fewest := min(Fewest, s.failed.size+s.passed.size)
	end := sampleEnd(queue, fewest)
	for _, m := range queue[:end] {
		switch p := parts[m.status]; {
		case p == nil:
			s.erred++
		case m.Right == nil:
			p.gaps++
		case *m.Right:
			p.right++
			s.labels++
		default:
			p.wrong++
			s.labels++
		}
	}
	share := unseenShare(queue)
	for _, p := range parts {
		p.unseen = int(math.Ceil(share * float64(p.unsampled())))
	}
	if end == 0 {
		queue = slices.DeleteFunc(queue, func(m marked) bool { return !m.status.Completed() })
		for _, m := range queue[:fewest] {
			if m.Right == nil {
				s.needed++
			}
		}
		s.labels = fewest - s.needed
	}
	return s
}

// sampleEnd returns how much of the queue is the sample, or 0 with too few labels.
//
// Only a whole stretch from the head is a random sample: the labelled outputs alone
// are those that were easy to label, or that did not change. The stretch ends where
// labelling gave out, or else before the first gap, if that leaves less in doubt, as
// it does once a dataset has grown. A freer choice would pick a lucky stretch.
func sampleEnd(queue []marked, fewest int) int {
	const gaveOut = 10 // outputs in a row with no label
	type stretch struct{ end, labels, gaps int }
	var whole, unbroken stretch
	unlabelled := 0
	for i := 0; i < len(queue) && unlabelled < gaveOut; i++ {
		switch m := queue[i]; {
		case m.Right != nil:
			whole.end, whole.gaps, unlabelled = i+1, whole.gaps+unlabelled, 0
			if m.status.Completed() {
				whole.labels++
			}
		case m.status.Completed():
			unlabelled++
		}
		if whole.gaps == 0 {
			unbroken = whole
		}
	}
	end, least := 0, math.Inf(1)
	for _, s := range []stretch{whole, unbroken} {
		n := float64(s.labels + s.gaps)
		doubt := float64(s.gaps)/n + 2/math.Sqrt(n) // about the width of the interval
		if s.labels >= max(fewest, s.gaps, 1) && doubt < least {
			end, least = s.end, doubt
		}
	}
	return end
}

// unseenShare returns the share of outputs that changed while the sample did not.
//
// A change that is blind to the sample reaches labelled outputs and their witnesses
// alike, so the gaps account for it, and this is 0. It is more where witnesses
// changed more often than chance allows, as when an agent was given the labelled
// answers as examples.
func unseenShare(queue []marked) float64 {
	var own, ownChanged, witnesses, changed float64
	for _, m := range queue {
		own += float64(m.Own.Same + m.Own.Changed)
		ownChanged += float64(m.Own.Changed)
		witnesses += float64(m.Witnessed.Same + m.Witnessed.Changed)
		changed += float64(m.Witnessed.Changed)
	}
	if own == 0 || changed == 0 {
		return 0
	}
	const standardErrors = 3
	both := (ownChanged + changed) / (own + witnesses)
	noise := math.Sqrt(both * (1 - both) * (1/own + 1/witnesses))
	if changed/witnesses-ownChanged/own <= standardErrors*noise {
		return 0
	}
	_, high := stats.Wilson(changed/witnesses, witnesses, 0.95)
	return high - ownChanged/own
}

func (s sample) score(level float64) Score {
	score := Score{Labels: s.labels, Gaps: s.failed.gaps + s.passed.gaps, Needed: s.needed}
	if s.needed > 0 || s.labels == 0 {
		return score
	}
	// The grader gave no verdict on a call that erred, so it weighs on both parts.
	worst := func(p part) posterior {
		return newPosterior(p.right, p.wrong+p.gaps+s.erred, p.unsampled())
	}
	best := func(p part) posterior { return newPosterior(p.right+p.gaps, p.wrong, p.unsampled()) }
	share := func(count Bounds, more int) Bounds {
		of := func(x float64) float64 { return (x + float64(more)) / float64(s.calls) }
		return Bounds{of(count.Value), of(count.Low), of(count.High)}
	}
	high := total(best(s.failed), best(s.passed), level)

	score.Known, score.Unseen = true, s.failed.unseen+s.passed.unseen
	score.Worst = share(total(worst(s.failed), worst(s.passed), level), 0)
	score.Best = share(high, score.Unseen+s.calls-s.failed.size-s.passed.size)
	score.Bounds = Bounds{score.Worst.Value, score.Worst.Low, share(high, score.Unseen).High}
	return score
}

func (p part) unsampled() int { return p.size - p.right - p.wrong - p.gaps - p.unseen }
