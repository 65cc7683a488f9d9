package labels

import (
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
)

// A Marker holds the calls of one test against the labels from its queue. With its
// marks [Estimate] needs neither the file nor any text, so shards can be joined.
type Marker struct {
	plan      *record.Plan
	test      string
	given     map[string][]*Label               // by case
	witnessed map[record.Digest][]record.Digest // ids, by lot
}

// NewMarker returns a Marker that is safe for concurrent use.
func NewMarker(p *record.Plan, f *File) *Marker {
	m := &Marker{p, testOf(p), map[string][]*Label{}, map[record.Digest][]record.Digest{}}
	for i := range f.Labels {
		if l := &f.Labels[i]; l.Queue && l.Test == m.test {
			m.given[l.Case] = append(m.given[l.Case], l)
			m.witnessed[l.Witness[0]] = append(m.witnessed[l.Witness[0]], l.Witness[1])
		}
	}
	return m
}

// Mark sets the Review of a call, whose text must be as it will be stored.
func (m *Marker) Mark(c *record.Case) {
	c.Review = new(m.mark(&c.Outcome, lot(m.test, &c.Outcome), func() Key { return OutputOf(m.plan, *c).Key }))
}

func (m *Marker) mark(o *record.Outcome, lot record.Digest, readKey func() Key) record.Review {
	mark := record.Review{Lot: lot}
	own, ids := m.given[valid(o.Name)], m.witnessed[lot]
	if !o.Status.Completed() {
		// A case that was labelled wrong stays so if it errs. Otherwise the error
		// would take a bad label out of the sample, and raise the score.
		if slices.ContainsFunc(own, func(l *Label) bool { return !l.Right }) {
			mark.Right = new(false)
		}
		return mark
	}
	if own == nil && ids == nil {
		return mark
	}
	key := readKey()
	for _, l := range own {
		if l.Key == key {
			mark.Right = new(l.Right)
		}
		if l.Trial == o.Trial {
			recheck(&mark.Own, l.Key == key)
		}
	}
	for _, id := range ids {
		recheck(&mark.Witnessed, id == key.id())
	}
	return mark
}

func recheck(count *record.Recheck, same bool) {
	if same {
		count.Same++
	} else {
		count.Changed++
	}
}
