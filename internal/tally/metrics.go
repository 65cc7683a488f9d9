package tally

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/stats"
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

func (t *Tally) measure() {
	r := t.Run
	r.Metrics = scenario.Metrics{"cases": len(t.cases), "errors": t.errors(), "calls": t.calls}
	if t.rewrote > 0 {
		r.Metrics["updated"] = t.rewrote // so that the metrics alone show that nothing was compared
	}
	r.Worst, r.Best = map[string]float64{}, map[string]float64{}
	r.Intervals, r.Reach = map[string]record.Interval{}, map[string]record.Interval{}
	r.Replayed, r.Reused, r.Flaky = t.replayed, t.reused, nil

	t.measureTimes("latency", &t.latency)
	t.measureTimes("first_token", &t.firstToken)
	t.measureSpending("", t.usage, t.unanswered)
	t.measureSpending("judge_", t.judgeUsage, t.errors())
	if t.Busy > 0 && !t.replayed {
		t.set("calls_per_s", inViews(func(v view) float64 { return (float64(t.passed) + v.credit(t.errors())) / t.Busy }))
	}
	if !r.Kind.Scored() || len(t.cases) == 0 {
		return
	}
	t.findClusters()
	t.measureScores()
	t.measureParts()
	t.measureSlices()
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

// A sample is one value for each of some cases.
type sample struct {
	stats.Mean
	cases  int
	binary bool // the values are 0 or 1, and independent
	// outright is set if the values are made of passes and fails, by trials or clusters.
	outright bool
}

// sample gathers value over the cases at members, or over all if that is nil.
func (t *Tally) sample(members []int, value func(*caseSum) float64) sample {
	values, clusters := t.scratch[:0], t.clusters
	if members == nil {
		values = slices.Grow(values, len(t.cases))
		for i := range t.cases {
			values = append(values, value(&t.cases[i]))
		}
	} else {
		clusters = nil
		for _, i := range members {
			values = append(values, value(&t.cases[i]))
			if t.clusters != nil {
				clusters = append(clusters, t.clusters[i])
			}
		}
	}
	t.scratch = values
	s := sample{Mean: stats.MeanOf(values, clusters), cases: len(values)}
	s.binary = s.Units == s.cases && !slices.ContainsFunc(values, func(x float64) bool { return x != 0 && x != 1 })
	return s
}

func (s sample) interval(level float64) record.Interval {
	in := record.Interval{Cases: s.cases, Wilson: s.binary}
	if s.binary {
		in.Low, in.High = stats.Wilson(s.Value, s.cases, level)
	} else {
		in.Low, in.High = s.Within(0, 1, level)
	}
	if s.outright && !s.binary {
		// One miss in many passes gives t little spread to go by, and must not
		// make a run look surer than one with no miss.
		low, high := stats.Mean{Value: s.Value, Units: s.Units}.Within(0, 1, level)
		in.Low, in.High = min(in.Low, low), max(in.High, high)
	}
	return in
}

// setMean records the mean of a value of each case, with its interval, and
// returns the samples with errors at their worst and best.
func (t *Tally) setMean(name string, members []int, value func(*caseSum, view) float64) (low, high sample) {
	low = t.sample(members, func(c *caseSum) float64 { return value(c, worst) })
	high = t.sample(members, func(c *caseSum) float64 { return value(c, best) })
	low.outright = !t.graded || strings.HasPrefix(name, "pass")
	high.outright = low.outright
	t.set(name, spread{low.Value, low.Value, high.Value})
	t.setIntervals(name, func(v view, level float64) record.Interval {
		return [...]sample{low, low, high}[v].interval(level)
	})
	return low, high
}

func (t *Tally) setIntervals(name string, interval func(view, float64) record.Interval) {
	r := t.Run
	in := interval(observed, cmp.Or(r.Confidence, level))
	r.Intervals[name] = in
	if r.Confidence > 0 {
		low, high := interval(worst, r.Confidence), interval(best, r.Confidence)
		in.Low, in.High = min(in.Low, low.Low, high.Low), max(in.High, low.High, high.High)
		r.Reach[name] = in
	}
}

func (t *Tally) measureScores() {
	low, high := t.setMean("score", nil, (*caseSum).mean)
	a, b := low.interval(level), high.interval(level)
	t.set("score_low", spread{a.Low, a.Low, b.Low})
	t.set("score_high", spread{a.High, a.High, b.High})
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

// measureParts counts a call that lacks a part as it does an errored one.
func (t *Tally) measureParts() {
	names := map[string]bool{}
	for _, name := range t.Run.Parts {
		names[name] = true
	}
	for i := range t.cases {
		for name := range t.cases[i].parts {
			names[name] = true
		}
	}
	for name := range names {
		t.setMean("score."+name, nil, func(c *caseSum, v view) float64 {
			return (c.parts[name].sum + v.credit(c.trials-c.parts[name].seen)) / float64(c.trials)
		})
	}
}

func (t *Tally) measureSlices() {
	members := map[string]map[string][]int{}
	for i := range t.cases {
		for tag, value := range t.cases[i].first.Tags {
			if members[tag] == nil {
				members[tag] = map[string][]int{}
			}
			members[tag][value] = append(members[tag][value], i)
		}
	}
	for tag, values := range members {
		for value, cases := range values {
			if name := SliceName(tag, value); len(values) <= maxSlices || t.asked(name) {
				t.setMean(name, cases, (*caseSum).mean)
			}
		}
	}
}

// SliceName returns the name of the mean score of the cases with a tag.
func SliceName(tag, value string) string { return "score[" + tag + "=" + value + "]" }

func (t *Tally) asked(metric string) bool {
	return slices.ContainsFunc(t.Run.Rules, func(rule string) bool { return strings.HasPrefix(rule, metric+" ") })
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
			if _, ok := known[key]; !ok {
				one, all := stats.PassK(key[0], key[1], k)
				known[key] = [2]float64{one, all}
			}
			return known[key]
		}
		t.setMean(fmt.Sprint("pass@", k), nil, func(c *caseSum, v view) float64 { return chances(c, v)[0] })
		t.setMean(fmt.Sprint("pass^", k), nil, func(c *caseSum, v view) float64 { return chances(c, v)[1] })
	}
}

// inView returns a run's metrics with errored calls at their worst or best.
func inView(r *record.Run, changes map[string]float64) scenario.Metrics {
	m := maps.Clone(r.Metrics)
	for name, x := range changes {
		if _, whole := m[name].(int); whole && x < math.MaxInt32 {
			m[name] = int(x)
		} else {
			m[name] = x
		}
	}
	return m
}
