// Package pool runs calls concurrently and isolates their faults: an error, a
// panic, runtime.Goexit or a call that never returns costs that call alone.
//
// Calls run on the workers' own goroutines, which is much cheaper than one
// goroutine each. A worker that is stuck in a call is abandoned and replaced.
package pool

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long Run waits for abandoned calls. Those that heed their
// context then end before the test does, and can still log to it.
const linger = 100 * time.Millisecond

// Job describes the work. Its functions are called from many goroutines.
type Job[T any] struct {
	Workers int
	Timeout time.Duration // for each call of Work
	// Next returns the next item, or false if there is none. It may block, but
	// not past the end of the run's context.
	Next func() (T, bool)
	Work func(context.Context, T) error
	// Done is called exactly once for each item, and never after Run returns.
	// The error is that of Work, a *Panic, a *Timeout, or ErrStopped. After the
	// last two, Work may still be running.
	Done func(T, error)
}

// ErrStopped is the error of a call that was under way when the run's context ended.
var ErrStopped = errors.New("stopped")

// Timeout is the error of a call that took too long.
type Timeout struct{ After time.Duration }

func (t *Timeout) Error() string { return fmt.Sprintf("timed out after %v", t.After) }

// Unwrap returns context.DeadlineExceeded.
func (t *Timeout) Unwrap() error { return context.DeadlineExceeded }

// Panic is the error of a call that panicked or ended its goroutine.
type Panic struct {
	Message string
	Stack   string
	Value   any // what was passed to panic
}

func (p *Panic) Error() string { return p.Message }

type pool[T any] struct {
	Job[T]
	ctx    context.Context
	origin *origin
	slots  []slot[T]

	open    atomic.Int64 // slots that may still take an item
	drained chan struct{}
	alive   atomic.Int64 // goroutines, abandoned ones included, and Run itself
	gone    chan struct{}
}

// A slot is one worker's call in flight. Whoever takes the call out of the
// slot, the worker or the supervisor, reports it.
type slot[T any] struct {
	mu   sync.Mutex
	call *callContext
	item T
}

// Run works until Next has no more items or ctx ends.
func Run[T any](ctx context.Context, job Job[T]) {
	if job.Workers < 1 {
		return
	}
	p := &pool[T]{Job: job, ctx: ctx, origin: &origin{ctx, time.Now()}, slots: make([]slot[T], job.Workers),
		drained: make(chan struct{}), gone: make(chan struct{})}
	p.open.Store(int64(job.Workers))
	p.alive.Store(1)
	for i := range p.slots {
		p.spawn(&p.slots[i], nil)
	}
	p.supervise()
	p.leave()
	select {
	case <-p.gone:
	case <-time.After(linger):
	}
}

func (p *pool[T]) supervise() {
	timer := time.NewTimer(p.Timeout)
	defer timer.Stop()
	for {
		select {
		case <-p.drained:
			return
		case <-timer.C:
			timer.Reset(p.sweep())
		case <-p.ctx.Done():
			p.sweep()
			<-p.drained
			return
		}
	}
}

// sweep abandons the calls that are over, and returns when to look again.
func (p *pool[T]) sweep() time.Duration {
	wait := p.Timeout
	for i := range p.slots {
		s := &p.slots[i]
		s.mu.Lock()
		call, item := s.call, s.item
		s.mu.Unlock()
		if call == nil {
			continue
		}
		if err := p.over(call); err == nil {
			wait = min(wait, call.left())
		} else if s.take(call) {
			p.spawn(s, func() { p.Done(item, err) })
		}
	}
	return wait
}

// over returns why a call's result no longer counts, or nil. An answer given
// because the context ended is not the agent's answer.
func (p *pool[T]) over(call *callContext) error {
	switch {
	case p.ctx.Err() != nil:
		return ErrStopped
	case call.left() <= 0:
		return &Timeout{p.Timeout}
	}
	return nil
}

func (s *slot[T]) take(call *callContext) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.call != call {
		return false
	}
	s.call = nil
	return true
}

// spawn starts a worker for the slot, which first reports its predecessor's call.
func (p *pool[T]) spawn(s *slot[T], report func()) {
	p.alive.Add(1)
	go func() {
		defer p.leave()
		if report != nil {
			report()
		}
		for p.ctx.Err() == nil {
			item, ok := p.Next()
			if !ok {
				break
			}
			if !p.do(s, item) {
				return
			}
		}
		if p.open.Add(-1) == 0 {
			close(p.drained)
		}
	}()
}

func (p *pool[T]) leave() {
	if p.alive.Add(-1) == 0 {
		close(p.gone)
	}
}

// do makes one call, and reports whether this goroutine still owns the slot.
func (p *pool[T]) do(s *slot[T], item T) (owner bool) {
	call := &callContext{origin: p.origin, due: time.Since(p.origin.start) + p.Timeout}
	s.mu.Lock()
	s.call, s.item = call, item
	s.mu.Unlock()

	var err error
	returned := false
	defer func() {
		if !returned {
			fault := &Panic{Message: "runtime.Goexit was called, as t.Fatal, t.FailNow and t.Skip do: " +
				"return an error instead", Stack: string(debug.Stack())}
			if fault.Value = recover(); fault.Value != nil {
				fault.Message = fmt.Sprint("panic: ", fault.Value)
			}
			err = fault
		} else if over := p.over(call); over != nil {
			err = over
		}
		call.end()
		switch {
		case !s.take(call):
		case returned:
			p.Done(item, err)
			owner = true
		default: // Goexit cannot be stopped, so the slot gets a new goroutine
			p.spawn(s, func() { p.Done(item, err) })
		}
	}()
	// Checked after the slot is filled, so that the last sweep misses no call.
	if p.ctx.Err() == nil {
		err = p.Work(call, item)
	}
	returned = true
	return false
}
