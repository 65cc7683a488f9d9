package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// Limits on the plots of one section. The list of metrics has the rest.
const (
	maxForests = 8
	maxTrees   = 12
)

// The height of one agent's part of a row, and the room around a row, in pixels.
const rowPitch, rowMargin = 14, 5

// A forest plots several means, each with its interval for each agent.
type forest struct {
	*axis
	Title, Note string
	Trees       []tree
}

// A tree is a labelled row of a plot, with a value for each agent as an estimate or a bar.
type tree struct {
	Label, Tag string // with a tag, the label selects its cases
	Height     int
	Estimates  []estimate
	Bars       []bar
	Values     []figure
	metric     metric.Metric
	lowest     float64
}

// forests plots the slices of the score by each tag, its named parts, and the
// metrics of repeated trials.
func forests(runs []*record.Run) []*forest {
	a, byTitle := newAxis("score", 0, 1), map[string]*forest{}
	for _, name := range record.Numbers(runs...) {
		title, t := classify(metric.Of(name))
		if title == "" || !t.measure(a, runs) {
			continue
		}
		if byTitle[title] == nil {
			byTitle[title] = &forest{axis: a, Title: title}
		}
		byTitle[title].Trees = append(byTitle[title].Trees, t)
	}
	var list []*forest
	for _, title := range slices.Sorted(maps.Keys(byTitle)) {
		list = append(list, byTitle[title].trimmed())
	}
	return list[:min(len(list), maxForests)]
}

// sliceOf returns the key=value of a metric such as score[key=value], or "".
func sliceOf(m metric.Metric) string {
	if m.Tag == "" {
		return ""
	}
	return m.Tag + "=" + m.Value
}

// classify returns the title of the forest that a metric belongs in, if any. A
// slice of a named part has none: there would be a plot for each part and tag.
func classify(m metric.Metric) (title string, t tree) {
	t = tree{Label: m.Name, Tag: sliceOf(m), metric: m, lowest: 1}
	switch {
	case m.Tag != "" && m.Part == "":
		title, t.Label = "Score by "+m.Tag, cmp.Or(m.Value, "(empty)")
	case m.Tag == "" && m.Part != "":
		title, t.Label = "Score by scorer", m.Part
	case m.Base == "pass@":
		title = "Some of k trials pass"
	case m.Base == "pass^":
		title = "All of k trials pass"
	}
	return title, t
}

func (t *tree) measure(a *axis, runs []*record.Run) bool {
	for r, run := range runs {
		if x := run.Metrics.Float(t.metric.Name); x >= 0 && x <= 1 {
			e := newEstimate(a, t.metric.Name, x, explain.IntervalOf(run, t.metric.Name), hue(r))
			e.Y = rowMargin + rowPitch/2 + rowPitch*len(t.Estimates)
			t.Estimates, t.lowest = append(t.Estimates, e), min(t.lowest, x)
			t.Values = append(t.Values, figure{Value: explain.Metric(t.metric.Name, x), Tone: hue(r)})
		}
	}
	t.Height = 2*rowMargin + rowPitch*len(t.Estimates)
	return len(t.Estimates) > 0
}

// trimmed puts the weakest slices first, and k in its order.
func (f *forest) trimmed() *forest {
	byK, which := f.Trees[0].metric.K > 0, "lowest"
	slices.SortStableFunc(f.Trees, func(a, b tree) int {
		if byK {
			return cmp.Compare(a.metric.K, b.metric.K)
		}
		return cmp.Compare(a.lowest, b.lowest)
	})
	if byK {
		which = "first"
	}
	if n := len(f.Trees); n > maxTrees {
		f.Trees, f.Note = f.Trees[:maxTrees], fmt.Sprintf("the %s %d of %s", which, maxTrees, explain.Count(n))
	}
	return f
}
