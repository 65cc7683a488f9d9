package llm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Failing returns a copy of the tool that gives err, without running, on the
// chosen calls, or on every call if none is chosen. Calls count from 1 in each
// case and trial, and those with invalid arguments do not count.
func (t Tool) Failing(err error, calls ...int) Tool {
	if err == nil {
		t.broken = errors.New("it was given a nil error to fail with")
	}
	return t.before(calls, func(context.Context) error { return err })
}

// Stalling returns a copy of the tool that hangs for d on the chosen calls, as
// in [Tool.Failing], and then reports a time-out without running. If the case's
// own time-out comes first, the case is an error.
func (t Tool) Stalling(d time.Duration, calls ...int) Tool {
	return t.before(calls, func(ctx context.Context) error {
		if err := sleep(ctx, d); err != nil {
			return err
		}
		return fmt.Errorf("timed out after %v: %w", d, context.DeadlineExceeded)
	})
}

// before puts a fault in the place of the chosen calls.
func (t Tool) before(calls []int, fault func(context.Context) error) Tool {
	if slices.ContainsFunc(calls, func(n int) bool { return n < 1 }) {
		t.broken = fmt.Errorf("tool calls count from 1, so a fault on %v would never happen", calls)
	}
	run := t.run
	if run == nil {
		return t
	}
	t.run = func(ctx context.Context, arguments string, number int) (Result, error) {
		if len(calls) == 0 || slices.Contains(calls, number) {
			return Result{}, fault(ctx)
		}
		return run(ctx, arguments, number)
	}
	return t
}
