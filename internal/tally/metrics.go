package tally

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/tally/stats"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	// level is the confidence of score_low and score_high, and the default one.
	level = 0.95
	// unbounded stands for infinity, which JSON cannot hold.
	unbounded = math.MaxFloat64
	// maxSlices is the most values of one tag, or labels, that get metrics
	// without a rule asking for them.
	maxSlices = 200
)

// spread is a number in each view.
type spread [3]float64

func inViews(f func(view) float64) spread { return spread{f(observed), f(worst), f(best)} }

func (t *Tally) set(name string, s spread) {
	r := t.Run
	r.Metrics[name] = s[observed]
	if s[worst] != s[observed] {
		r.Worst[name] = s[worst]
	}
	if s[best] != s[observed] {
		r.Best[name] = s[best]
	}
}

// setCount is set for a metric that users read as an int.
func (t *Tally) setCount(name string, s spread) {
	t.set(name, s)
	t.Run.Metrics[name] = int(s[observed])
}

func (t *Tally) resetMetrics() {
	r := t.Run
	r.Metrics, r.Worst, r.Best = scenario.Metrics{}, map[string]float64{}, map[string]float64{}
	r.Intervals, r.Reach = map[string]record.Interval{}, map[string]record.Interval{}
}

func (t *Tally) measure() {
	r := t.Run
	t.resetMetrics()
	r.Metrics["cases"], r.Metrics["errors"], r.Metrics["calls"] = len(t.cases), t.errors(), t.calls
	// With these, the metrics alone show that no gate can pass.
	for name, n := range map[string]int{"updated": t.rewrote, "unrecorded": t.unrecorded, "panics": t.panics} {
		if n > 0 {
			r.Metrics[name] = n
		}
	}
	r.Replayed, r.Live, r.Reused = t.replayed, t.live, t.reused
	r.Flaky, r.NotApplicable = nil, nil
	if t.absent > 0 {
		r.Best["errors"] = float64(t.errors() - t.absent)
	}

	t.measureTimes("latency", &t.latency)
	t.measureTimes("first_token", &t.firstToken)
	t.measureSpending("", t.usage, t.unanswered)
	t.measureSpending("judge_", t.judgeUsage, t.errors())
	t.measureSteps()
	if t.Busy > 0 && !t.replayed {
		rate := float64(t.passed) / t.Busy
		t.set("calls_per_s", spread{rate, rate, float64(t.passed+t.errors()) / t.Busy})
	}
	if !r.Kind.Scored() || len(t.cases) == 0 {
		return
	}
	t.findClusters()
	t.measureScores()
	t.measureCorrected()
	t.measureParts()
	t.measureTrials()
	t.measureLabels()
}

// findClusters numbers the groups of the ClusterBy tag. A case without the tag
// is a group of its own.
func (t *Tally) findClusters() {
	t.clusters = nil
	if t.Run.ClusterBy == "" {
		return
	}
	numbers := map[string]int{}
	for i, c := range t.cases {
		value, tagged := c.first.Tags[t.Run.ClusterBy]
		if _, seen := numbers[value]; tagged && !seen {
			numbers[value] = i
		}
		if tagged {
			i = numbers[value]
		}
		t.clusters = append(t.clusters, i)
	}
}

// A caseValue is a number from 0 to 1 for each case, in each view.
type caseValue func(*caseSum, view) float64

// An estimate is a mean with its interval.
type estimate struct {
	mean float64
	record.Interval
}

// meanOf estimates the mean of a value over the cases at members, or over all if
// that is nil, at the worst and at the best.
func (t *Tally) meanOf(members []int, value caseValue, level float64) (low, high estimate) {
	n := cmp.Or(len(members), len(t.cases))
	t.scratch = slices.Grow(t.scratch[:0], 2*n)
	lows, highs := t.scratch[:n], t.scratch[n:2*n]
	var clusters []int
	for at := range n {
		i := at
		if members != nil {
			i = members[at]
		}
		lows[at], highs[at] = value(&t.cases[i], worst), value(&t.cases[i], best)
		if t.clusters != nil {
			clusters = append(clusters, t.clusters[i])
		}
	}
	if low = estimateOf(lows, clusters, level); slices.Equal(lows, highs) {
		return low, low
	}
	return low, estimateOf(highs, clusters, level)
}

func estimateOf(values []float64, clusters []int, level float64) estimate {
	low, high, worth := stats.Bounded(values, clusters, level)
	outright := !slices.ContainsFunc(values, func(x float64) bool { return x != 0 && x != 1 })
	in := record.Interval{Low: low, High: high, Cases: len(values), Wilson: outright && int(worth) == len(values)}
	return estimate{stats.MeanOf(values, nil).Value, in}
}

// setMean records the mean of a value of each case, with its interval.
func (t *Tally) setMean(name string, members []int, value caseValue) (low, high estimate) {
	low, high = t.meanOf(members, value, cmp.Or(t.Run.Confidence, level))
	t.set(name, spread{low.mean, low.mean, high.mean})
	t.setIntervals(name, low.Interval, low.Interval, high.Interval)
	return low, high
}

// setIntervals takes a mean's interval in each view, at the run's confidence.
func (t *Tally) setIntervals(name string, in, worst, best record.Interval) {
	r := t.Run
	if r.Intervals[name] = in; r.Confidence > 0 {
		in.Low, in.High = min(in.Low, worst.Low, best.Low), max(in.High, worst.High, best.High)
		r.Reach[name] = in
	}
}

func (t *Tally) measureScores() {
	low, high := t.setMean("score", nil, (*caseSum).mean)
	if t.Run.Confidence > 0 {
		low, high = t.meanOf(nil, (*caseSum).mean, level)
	}
	t.setSlices("score", nil, (*caseSum).mean)
	t.set("score_low", spread{low.Low, low.Low, high.Low})
	t.set("score_high", spread{low.High, low.High, high.High})
	t.Run.Resolution = low.mean - low.Low
	t.setMean("pass_rate", nil, (*caseSum).passRate)

	var passed spread
	for i := range t.cases {
		c := &t.cases[i]
		for v := range passed {
			passed[v] += math.Floor(c.passRate(view(v)))
		}
		if c.passed > 0 && c.passed+c.errors < c.trials {
			t.Run.Flaky = append(t.Run.Flaky, c.first.Name)
		}
	}
	t.setCount("passed", passed)
	if t.read {
		n := float64(t.unreadable)
		t.setCount("unreadable", spread{n, n + float64(t.errors()), n})
	}
}

func (c *caseSum) passRate(v view) float64 {
	return (float64(c.passed) + v.credit(c.errors)) / float64(c.trials)
}

// part returns the value of a named part. A call that lacks it counts as an
// errored one does, unless the part does not apply there.
func part(name string) caseValue {
	return func(c *caseSum, v view) float64 {
		p := c.parts[name]
		trials := c.trials - p.skipped
		return (p.sum + v.credit(trials-p.seen)) / float64(trials)
	}
}

func (c *caseSum) hasPart(name string) bool { return c.parts[name].skipped < c.trials }

func (t *Tally) measureParts() {
	r, names := t.Run, map[string]bool{}
	for _, name := range r.Parts {
		names[name] = true
	}
	for i := range t.cases {
		for name := range t.cases[i].parts {
			names[name] = true
		}
	}
	for name := range names {
		members := make([]int, 0, len(t.cases))
		for i := range t.cases {
			if t.cases[i].hasPart(name) {
				members = append(members, i)
			}
		}
		if left := len(t.cases) - len(members); left > 0 {
			if r.NotApplicable == nil {
				r.NotApplicable = map[string]int{}
			}
			r.NotApplicable[name] = left
		}
		if len(members) > 0 {
			t.setMean("score."+name, members, part(name))
			t.setSlices("score."+name, members, part(name))
		}
	}
}

// setSlices is setMean for each value of each tag.
func (t *Tally) setSlices(name string, members []int, value caseValue) {
	byTag := map[string]map[string][]int{}
	for n := range cmp.Or(len(members), len(t.cases)) {
		i := n
		if members != nil {
			i = members[n]
		}
		for tag, tagValue := range t.cases[i].first.Tags {
			if byTag[tag] == nil {
				byTag[tag] = map[string][]int{}
			}
			byTag[tag][tagValue] = append(byTag[tag][tagValue], i)
		}
	}
	for tag, tagValues := range byTag {
		for tagValue, cases := range tagValues {
			if slice := metric.Slice(name, tag, tagValue); len(tagValues) <= maxSlices || t.asked(slice) {
				t.setMean(slice, cases, value)
			}
		}
	}
}

// asked reports whether a rule is on a metric.
func (t *Tally) asked(name string) bool {
	return slices.ContainsFunc(t.Run.Rules, func(rule string) bool { return strings.HasPrefix(rule, name+" ") })
}

func (t *Tally) measureTrials() {
	if t.Run.Trials <= 1 && !t.asked("pass@1") && !t.asked("pass^1") {
		return
	}
	fewest := slices.MinFunc(t.cases, func(a, b caseSum) int { return cmp.Compare(a.trials, b.trials) }).trials
	for k := 1; k <= min(t.Run.Trials, fewest); k++ {
		known := map[[2]int][2]float64{}
		chances := func(c *caseSum, v view) [2]float64 {
			key := [2]int{c.trials, c.passed + int(v.credit(c.errors))}
			both, ok := known[key]
			if !ok {
				both[0], both[1] = stats.PassK(key[0], key[1], k)
				known[key] = both
			}
			return both
		}
		t.setMean(fmt.Sprint("pass@", k), nil, func(c *caseSum, v view) float64 { return chances(c, v)[0] })
		t.setMean(fmt.Sprint("pass^", k), nil, func(c *caseSum, v view) float64 { return chances(c, v)[1] })
	}
}
