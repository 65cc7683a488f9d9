package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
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

type tree struct {
	Label, Tag string // with a tag, the label selects its cases
	Height     int
	Estimates  []estimate
	Values     []figure
	metric     string
	lowest     float64
}

// forests plots the slices of the score by each tag, its named parts, and the
// metrics of repeated trials.
func forests(runs []*record.Run) []*forest {
	metrics := map[string]bool{}
	for _, run := range runs {
		for name := range run.Metrics {
			metrics[name] = true
		}
	}
	a, byTitle := newAxis("score", 0, 1), map[string]*forest{}
	for _, metric := range slices.Sorted(maps.Keys(metrics)) {
		title, t := classify(metric)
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
func sliceOf(metric string) string {
	if tag, ok := strings.CutPrefix(metric, "score["); ok {
		return strings.TrimSuffix(tag, "]")
	}
	return ""
}

// classify returns the title of the forest that a metric belongs in, if any.
func classify(metric string) (string, tree) {
	t := tree{Label: metric, metric: metric, lowest: 1}
	if t.Tag = sliceOf(metric); t.Tag != "" {
		key, value, _ := strings.Cut(t.Tag, "=")
		t.Label = cmp.Or(value, "(empty)")
		return "Score by " + key, t
	}
	if part, ok := strings.CutPrefix(metric, "score."); ok {
		t.Label = part
		return "Score by scorer", t
	}
	if strings.HasPrefix(metric, "pass@") {
		return "Some of k trials pass", t
	}
	if strings.HasPrefix(metric, "pass^") {
		return "All of k trials pass", t
	}
	return "", t
}

func (t *tree) measure(a *axis, runs []*record.Run) bool {
	for r, run := range runs {
		if x := run.Metrics.Float(t.metric); x >= 0 && x <= 1 {
			e := newEstimate(a, t.metric, x, outline.Interval(run, t.metric), hue(r))
			e.Y = rowMargin + rowPitch/2 + rowPitch*len(t.Estimates)
			t.Estimates, t.lowest = append(t.Estimates, e), min(t.lowest, x)
			t.Values = append(t.Values, figure{Value: outline.Metric(t.metric, x), Tone: hue(r)})
		}
	}
	t.Height = 2*rowMargin + rowPitch*len(t.Estimates)
	return len(t.Estimates) > 0
}

// trimmed puts the weakest slices first, and k in its order.
func (f *forest) trimmed() *forest {
	byK, which := strings.HasPrefix(f.Trees[0].metric, "pass"), "lowest"
	slices.SortStableFunc(f.Trees, func(a, b tree) int {
		if byK {
			return cmp.Compare(len(a.metric), len(b.metric))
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
