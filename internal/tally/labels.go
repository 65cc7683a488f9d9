package tally

import (
	"maps"
	"math"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
)

// confusion counts classifications by label.
type confusion map[string]*labelCount

type labelCount struct {
	expected float64 // errored calls included
	errored  float64 // of those expected
	given    float64
	right    float64
}

func (m *confusion) of(label string) *labelCount {
	if *m == nil {
		*m = confusion{}
	}
	if (*m)[label] == nil {
		(*m)[label] = &labelCount{}
	}
	return (*m)[label]
}

func (m *confusion) add(o *record.Outcome) {
	if o.Label == nil {
		return
	}
	expected := m.of(o.Label.Expected)
	expected.expected++
	if !o.Status.Completed() {
		expected.errored++
		return
	}
	m.of(o.Label.Actual).given++
	if o.Label.Actual == o.Label.Expected {
		expected.right++
	}
}

// measureLabels follows scikit-learn: the labels are all those expected or
// given, and a ratio with nothing to divide by is 0. An errored call gave no
// label. At its best it gave the right one; at its worst, for each metric, the
// one that hurts that metric most.
func (t *Tally) measureLabels() {
	if len(t.labels) == 0 {
		return
	}
	ratio := func(a, b float64) float64 { return a / max(b, 1) }
	n, errors := float64(t.calls), float64(t.errors())
	var agreed, chance spread
	macro := map[string]*spread{"precision": {}, "recall": {}, "f1": {}}
	commonest := 0.0
	for _, label := range slices.Sorted(maps.Keys(t.labels)) {
		c := t.labels[label]
		right := spread{c.right, c.right, c.right + c.errored}
		given := spread{c.given, c.given + errors - c.errored, c.given + c.errored}
		for what, s := range map[string]spread{
			"precision": inViews(func(v view) float64 { return ratio(right[v], given[v]) }),
			"recall":    inViews(func(v view) float64 { return ratio(right[v], c.expected) }),
			"f1":        inViews(func(v view) float64 { return ratio(2*right[v], given[v]+c.expected) }),
		} {
			if name := what + "[" + label + "]"; len(t.labels) <= maxSlices || t.asked(name) {
				t.set(name, s)
			}
			for v := range s {
				macro[what][v] += s[v]
			}
		}
		for v := range agreed {
			agreed[v] += right[v]
			chance[v] += c.expected * (c.given + view(v).credit(int(c.errored)))
		}
		commonest = max(commonest, c.expected)
	}
	labels := float64(len(t.labels))
	for what, s := range macro {
		// At its worst each errored call invents a label of its own.
		t.set("macro_"+what, spread{s[observed] / labels, s[worst] / (labels + errors), s[best] / labels})
	}
	t.set("accuracy", inViews(func(v view) float64 { return agreed[v] / n }))

	chance[worst] += errors * commonest
	kappa := inViews(func(v view) float64 { return (agreed[v]*n - chance[v]) / (n*n - chance[v]) })
	// Kappa is undefined where both sides only ever use one and the same label.
	if sum := kappa[observed] + kappa[best]; !math.IsNaN(sum) {
		kappa[worst] = max(kappa[worst], -1)
		t.set("kappa", kappa)
	}
}
