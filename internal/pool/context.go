package pool

import (
	"context"
	"sync"
	"time"
)

// A callContext behaves as context.WithDeadline does, but makes the real thing
// only when a caller waits on it. That saves a timer and two contended locks
// on each call that never blocks.
type callContext struct {
	parent   context.Context
	deadline time.Time

	mu     sync.Mutex
	real   context.Context
	cancel context.CancelFunc
	ended  bool
}

func (c *callContext) expired() bool { return time.Until(c.deadline) <= 0 }

func (c *callContext) Deadline() (time.Time, bool) {
	if outer, ok := c.parent.Deadline(); ok && outer.Before(c.deadline) {
		return outer, true
	}
	return c.deadline, true
}

func (c *callContext) Done() <-chan struct{} { return c.realize().Done() }

func (c *callContext) Err() error {
	c.mu.Lock()
	live := c.real == nil && !c.ended
	c.mu.Unlock()
	if live && c.parent.Err() == nil && !c.expired() {
		return nil
	}
	return c.realize().Err()
}

func (c *callContext) Value(key any) any {
	c.mu.Lock()
	inner := c.real
	c.mu.Unlock()
	if inner == nil {
		inner = c.parent
	}
	return inner.Value(key)
}

func (c *callContext) realize() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.real == nil && c.ended {
		c.real, c.cancel = context.WithCancel(c.parent)
		c.cancel()
	} else if c.real == nil {
		c.real, c.cancel = context.WithDeadline(c.parent, c.deadline)
	}
	return c.real
}

func (c *callContext) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
	if c.real != nil {
		c.cancel()
	}
}
