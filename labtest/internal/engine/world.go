package engine

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// A world is what Setup built for one call, if it has to be closed.
type world struct {
	close func() error
	once  sync.Once
}

// setUp builds the call's world. That is not the agent's work, so it is neither
// timed nor traced. A saved output has no world, since no agent acted on it.
func (c *call) setUp(i, trial int) error {
	p := c.plan
	if p.Setup == nil || p.Agents[c.agent].Saved != nil {
		return nil
	}
	built, err := p.Setup(c.scope, p.ids[i].name, trial, &p.Cases[i])
	if err != nil {
		return fmt.Errorf("set-up: %w", err)
	}
	c.scope.World = built
	switch built := built.(type) {
	case io.Closer:
		c.locked(func() { c.world = &world{close: built.Close} })
	case interface{ Close() }: // such as an httptest.Server
		c.locked(func() { c.world = &world{close: func() error { built.Close(); return nil }} })
	}
	return c.scope.Err() // no agent is paid for after a set-up that used up the time
}

// tearDown closes the call's world, once.
func (c *call) tearDown() (err error) {
	if c.plan.Setup == nil {
		return nil
	}
	var w *world
	if c.locked(func() { w = c.world }); w != nil {
		w.once.Do(func() {
			if err = w.close(); err != nil {
				err = &tearDownError{err}
			}
		})
	}
	return err
}

type tearDownError struct{ error }

func (e *tearDownError) Error() string { return "tear-down: " + e.error.Error() }
func (e *tearDownError) Unwrap() error { return e.error }

// abandon closes the world of a call that may never return. The call is an error
// already, so a Close that fails, panics or hangs has nothing to add.
func (c *call) abandon() {
	if c.plan.Setup == nil {
		return
	}
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		defer func() { _ = recover() }()
		_ = c.tearDown()
	}()
	const patience = 2 * time.Second
	select {
	case <-closed:
	case <-time.After(patience):
	}
}
