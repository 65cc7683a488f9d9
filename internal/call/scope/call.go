// Package scope lets the packages that run inside one call of the engine reach
// it through their context: goldens, model clients and recordings.
//
// What a scorer finds goes into its Score, not here. This is for what must reach
// the engine even if user code in between drops an error or rebuilds a Score,
// because losing it would make a run green that was not measured.
//
// Outside an eval [From] returns nil, on which every method is harmless.
package scope

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Place says which call of a run a [Call] is.
type Place struct {
	Case    string // its name
	Subtest string // the name by which -run selects it, or "" outside a test
	Trial   int    // from 0
	Agents  int    // how many answer each case
}

// A Call is the context of one agent call and its grading.
type Call struct {
	context.Context
	place Place
	// World is what the option Setup built. The engine sets it before the agent starts.
	World any

	notes atomic.Pointer[notebook] // nil until something is noted, which keeps a plain call cheap
}

type notebook struct {
	sync.Mutex
	Notes
	repeats map[string]int // not in Notes, whose copies leave the lock
}

// Notes is what was said through a [Call].
type Notes struct {
	// Invalid is why the call is an error, whatever answer was made up for it.
	Invalid error
	// Abort is set if every later call would meet that fault too.
	Abort bool
	// Unrecorded is set if the fault is a missing or damaged recording.
	Unrecorded bool
	// Traced says whether the agent reported anything, if a scorer read its trace.
	Traced *bool
	// Updates are changes to golden files, to be made if the call is graded.
	Updates []func() error
	// Excluded is work within the call that is not the agent's.
	Excluded []Excluded
	// Models identifies the model clients that were asked; see [ModelMade].
	Models []string
	// Live is set if a request went to a real server, rather than to a recording.
	Live bool
}

type callKey struct{}

// New returns the Call for a place in a run.
func New(ctx context.Context, place Place) *Call { return &Call{Context: ctx, place: place} }

// From returns the Call that ctx belongs to, or nil.
func From(ctx context.Context) *Call {
	c, _ := ctx.Value(callKey{}).(*Call)
	return c
}

// Value implements [context.Context].
func (c *Call) Value(key any) any {
	if key == (callKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// Place returns which call this is, or the zero Place outside an eval.
func (c *Call) Place() Place {
	if c == nil {
		return Place{}
	}
	return c.place
}

// Repeat returns how many times it was called with id before in this call.
func (c *Call) Repeat(id string) (before int) {
	c.Note(func(*Notes) {
		book := c.notes.Load()
		if book.repeats == nil {
			book.repeats = map[string]int{}
		}
		before = book.repeats[id]
		book.repeats[id]++
	})
	return before
}

// Note changes the call's notes, under their lock.
func (c *Call) Note(change func(*Notes)) {
	if c == nil {
		return
	}
	if c.notes.Load() == nil {
		c.notes.CompareAndSwap(nil, new(notebook))
	}
	book := c.notes.Load()
	book.Lock()
	defer book.Unlock()
	change(&book.Notes)
}

// Notes returns what has been noted so far.
func (c *Call) Notes() (notes Notes) {
	if c != nil && c.notes.Load() != nil {
		c.Note(func(n *Notes) { notes = *n })
	}
	return notes
}

// Invalidate notes a fault of the test that kept a model from being asked. The
// call is then an error, even if the agent swallows the fault.
func (c *Call) Invalidate(why error) {
	c.Note(func(n *Notes) { n.Invalid = cmp.Or(n.Invalid, why) })
}

// AbortRun is [Call.Invalidate] for a fault that every later call would meet
// too, such as a wrong key. It stops the run.
func (c *Call) AbortRun(why error) {
	c.Note(func(n *Notes) { n.Invalid, n.Abort = why, true })
}

// Unrecorded is [Call.Invalidate] for a recording that is missing or damaged. No
// gate can then pass the run.
func (c *Call) Unrecorded(why error) {
	c.Invalidate(why)
	c.Note(func(n *Notes) { n.Unrecorded = true })
}

// Invalid returns the error for a call that was invalidated but seemed to
// succeed, or nil.
func (c *Call) Invalid() error {
	if why := c.Notes().Invalid; why != nil {
		return fmt.Errorf("carried on without the model, after: %w", why)
	}
	return nil
}

// ReadTrace notes that a scorer read the trace, and whether it held anything.
func (c *Call) ReadTrace(reported bool) {
	c.Note(func(n *Notes) { n.Traced = new(reported || n.Traced != nil && *n.Traced) })
}

// AskedModel notes that the call used the client with that id.
func (c *Call) AskedModel(id string) {
	c.Note(func(n *Notes) {
		if !slices.Contains(n.Models, id) {
			n.Models = append(n.Models, id)
		}
	})
}

// Excluded is work inside an agent's call that is not the agent's, such as a
// simulated user's turn. It counts in the budgets, and in no metric.
type Excluded struct {
	TookMS float64
	Early  bool // it came before the agent's first token
	Usage  steps.Usage
}

// ExcludeFromMetrics notes work that is not the agent's.
func (c *Call) ExcludeFromMetrics(work Excluded) {
	c.Note(func(n *Notes) { n.Excluded = append(n.Excluded, work) })
}
