// Package scope is the private line between the engine and the packages that
// run inside one of its calls: scorers, goldens, model clients and recordings.
// Outside an eval From returns nil, on which every method is harmless.
package scope

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
)

// A Call is the context of one agent call and its scoring. The checks that
// come before a run share one Call, whose notes tell the engine which metrics
// the scorer will give.
type Call struct {
	context.Context
	trial, agents int
	subtest       string
	spoiled       atomic.Pointer[error]

	mu      sync.Mutex
	notes   *Notes // nil until something is noted
	repeats map[string]int
}

// Notes is what was said through a Call.
type Notes struct {
	Parts      map[string]float64 // named scores, for score.<name>
	Readable   *bool              // whether an answer could be read, if a scorer looked for one
	Traced     *bool              // whether the agent reported anything, if a scorer read its trace
	Label      *Label
	WrongTurn  int   // the first turn of a conversation that went wrong, from 1
	Updated    bool  // a golden file was accepted rather than compared
	Unworkable error // why no further call can succeed
	Asides     []Aside

	expected any
	changes  []func() error
}

// Aside is work inside an agent's call that is not the agent's, such as a
// simulated user's turn. It counts in the budgets, and in no metric.
type Aside struct {
	Took  time.Duration
	Early bool // it came before the agent's first token
	Usage *record.Usage
}

// Label is the outcome of a classification.
type Label struct{ Expected, Actual string }

type key struct{}

// New returns the Call for a trial, counted from 0, of a run of that many agents.
func New(ctx context.Context, trial, agents int) *Call {
	return &Call{Context: ctx, trial: trial, agents: agents}
}

// From returns the Call that ctx belongs to, or nil.
func From(ctx context.Context) *Call {
	c, _ := ctx.Value(key{}).(*Call)
	return c
}

// Value implements [context.Context].
func (c *Call) Value(k any) any {
	if k == (key{}) {
		return c
	}
	return c.Context.Value(k)
}

// Trial returns which trial of its case this call is, from 0.
func (c *Call) Trial() int {
	if c == nil {
		return 0
	}
	return c.trial
}

// Shared reports whether several agents answer each case.
func (c *Call) Shared() bool { return c != nil && c.agents > 1 }

// Repeat returns how many times it was called with id before in this call.
func (c *Call) Repeat(id string) int {
	if c == nil {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.repeats == nil {
		c.repeats = map[string]int{}
	}
	c.repeats[id]++
	return c.repeats[id] - 1
}

// Part notes a named score. During a check it declares the name.
func (c *Call) Part(name string, value float64) {
	c.note(func(n *Notes) {
		if n.Parts == nil {
			n.Parts = map[string]float64{}
		}
		n.Parts[name] = value
	})
}

// Read notes whether an answer could be read from the output; one failure
// sticks. During a check it declares the metric "unreadable".
func (c *Call) Read(ok bool) {
	c.note(func(n *Notes) {
		if n.Readable == nil || *n.Readable {
			n.Readable = new(ok)
		}
	})
}

// Traced notes that a scorer read a trace, and whether the agent had reported
// anything in it; one report sticks.
func (c *Call) Traced(reported bool) {
	c.note(func(n *Notes) {
		if n.Traced == nil || !*n.Traced {
			n.Traced = new(reported)
		}
	})
}

// Classified notes the right label and the one given. During a check it
// declares the classification metrics.
func (c *Call) Classified(expected, actual string) {
	c.note(func(n *Notes) { n.Label = &Label{expected, actual} })
}

// WrongTurn notes that a turn, counted from 1, went wrong. The earliest is kept.
// During a check it declares that the checks in a script will be applied.
func (c *Call) WrongTurn(turn int) {
	c.note(func(n *Notes) {
		if n.WrongTurn == 0 || turn < n.WrongTurn {
			n.WrongTurn = turn
		}
	})
}

// Updated notes that the output was accepted as the new expectation.
func (c *Call) Updated() { c.note(func(n *Notes) { n.Updated = true }) }

// Unworkable notes a fault that every later call will meet too, such as a wrong
// key. It spoils this call, and stops the run.
func (c *Call) Unworkable(why error) {
	c.note(func(n *Notes) { n.Unworkable = why })
	c.Spoil(why)
}

// Spoil notes a fault of the test that kept a model from being asked, such as a
// missing recording. The call is then an error, whatever answer is made up for it.
func (c *Call) Spoil(why error) {
	if c != nil {
		c.spoiled.CompareAndSwap(nil, &why)
	}
}

// Spoiled returns the error for a spoiled call that seemed to succeed, or nil.
func (c *Call) Spoiled() error {
	if why := c.spoiled.Load(); why != nil {
		return fmt.Errorf("carried on without the model, after: %w", *why)
	}
	return nil
}

// SetAside notes work that is not the agent's.
func (c *Call) SetAside(a Aside) { c.note(func(n *Notes) { n.Asides = append(n.Asides, a) }) }

// Notes returns what has been noted so far.
func (c *Call) Notes() Notes {
	if c == nil {
		return Notes{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.notes == nil {
		return Notes{}
	}
	n := *c.notes
	n.Parts = maps.Clone(n.Parts)
	return n
}

func (c *Call) note(change func(*Notes)) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.notes == nil {
		c.notes = new(Notes)
	}
	change(c.notes)
}
