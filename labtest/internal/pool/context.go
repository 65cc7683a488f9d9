package pool

import (
	"context"
	"sync/atomic"
	"time"
)

// origin is what the contexts of a run share.
type origin struct {
	parent context.Context
	start  time.Time
}

// A callContext behaves as context.WithDeadline does, but makes the real thing
// only when a caller waits on it. That saves a timer and two contended locks
// on each call that never blocks.
type callContext struct {
	*origin
	due  time.Duration // after start
	real atomic.Pointer[realContext]
}

type realContext struct {
	context.Context
	cancel context.CancelFunc
}

// ended stands in for the real context of a call that returned without one.
var ended = func() *realContext {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return &realContext{ctx, cancel}
}()

func (c *callContext) left() time.Duration { return c.due - time.Since(c.start) }

func (c *callContext) Deadline() (time.Time, bool) {
	deadline := c.start.Add(c.due)
	if outer, ok := c.parent.Deadline(); ok && outer.Before(deadline) {
		return outer, true
	}
	return deadline, true
}

func (c *callContext) Done() <-chan struct{} { return c.realize().Done() }

func (c *callContext) Err() error {
	if c.real.Load() == nil && c.parent.Err() == nil && c.left() > 0 {
		return nil
	}
	return c.realize().Err()
}

func (c *callContext) Value(key any) any {
	if real := c.real.Load(); real != nil && real != ended {
		return real.Value(key)
	}
	return c.parent.Value(key)
}

func (c *callContext) realize() context.Context {
	if c.real.Load() == nil {
		ctx, cancel := context.WithDeadline(c.parent, c.start.Add(c.due))
		if !c.real.CompareAndSwap(nil, &realContext{ctx, cancel}) {
			cancel()
		}
	}
	return c.real.Load().Context
}

func (c *callContext) end() {
	if !c.real.CompareAndSwap(nil, ended) {
		c.real.Load().cancel()
	}
}
