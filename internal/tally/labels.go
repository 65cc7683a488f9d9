package tally

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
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

// add counts a completed call.
func (m *confusion) add(label *record.Label) {
	if label == nil {
		return
	}
	m.of(label.Expected).expected++
	m.of(label.Actual).given++
	if label.Actual == label.Expected {
		m.of(label.Expected).right++
	}
}

// labelErrors finds the label that each errored call should have given. No scorer
// saw such a call, so it is that of a case with the same expected output, or
// else that output itself.
func (t *Tally) labelErrors() {
	if t.errors() == t.absent {
		return
	}
	expected := func(c *caseSum) string {
		if c.first == &nameless || t.Run.Details == nil {
			return ""
		}
		return strings.TrimSpace(t.Run.Details.Detail(c.first).Expected)
	}
	known := map[string]string{}
	for i := range t.cases {
		if c := &t.cases[i]; c.label != "" {
			known[expected(c)] = c.label
		}
	}
	for i := range t.cases {
		if c := &t.cases[i]; c.errors > 0 && c.first != &nameless {
			c.label = cmp.Or(c.label, known[expected(c)], safetext.Clip(expected(c), 80))
			t.labels.of(c.label).errored += float64(c.errors)
			t.labels.of(c.label).expected += float64(c.errors)
		}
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
	t.labelErrors()
	set := func(name string, s spread) {
		if t.absent > 0 { // with labels that nobody knows, it could be anything
			s[worst], s[best] = -1, 1
		}
		t.set(name, s)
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
				set(name, s)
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
		set("macro_"+what, spread{s[observed] / labels, s[worst] / (labels + errors), s[best] / labels})
	}
	set("accuracy", inViews(func(v view) float64 { return agreed[v] / n }))

	chance[worst] += errors * commonest
	kappa := inViews(func(v view) float64 { return (agreed[v]*n - chance[v]) / (n*n - chance[v]) })
	// Kappa is undefined where both sides only ever use one and the same label.
	if sum := kappa[observed] + kappa[best]; !math.IsNaN(sum) {
		kappa[worst] = max(kappa[worst], -1)
		set("kappa", kappa)
	}
}
