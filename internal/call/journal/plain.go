package journal

import (
	"cmp"
	"slices"
	"time"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// plainSteps returns the steps if all are tool calls and retrievals that the
// agent reported by hand. Those have no other witness and no parent, so [Build]
// would take four times the memory to leave them as they are.
func plainSteps(entries []*Entry, start time.Duration) (list []steps.Step, ok bool) {
	for _, e := range entries {
		r, over := e.reporter.(*Report)
		if !over || r.Source != ByHand || r.Kind != steps.Tool && r.Kind != steps.Retrieval {
			return nil, false
		}
		step := r.Step
		step.Parent, step.StartMS = steps.NoParent, between(start, r.Start)
		list = append(slices.Grow(list, len(entries)-len(list)), step)
	}
	slices.SortStableFunc(list, func(a, b steps.Step) int { return cmp.Compare(a.StartMS, b.StartMS) })
	return list, true
}
