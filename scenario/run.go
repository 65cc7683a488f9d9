package scenario

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"runtime/debug"
	"time"
)

// A Scenario is one experiment. It should return when its context ends.
type Scenario interface {
	RunScenario(context.Context, Folders) (RunResult, error)
}

// Func makes a [Scenario] of a function.
type Func func(context.Context, Folders) (RunResult, error)

// RunScenario calls f.
func (f Func) RunScenario(ctx context.Context, folders Folders) (RunResult, error) {
	return f(ctx, folders)
}

// Outcome is the result of a run, with what the run left on disk.
type Outcome struct {
	RunResult
	Folder string   // results/{run_id} as an absolute path; empty if it could not be made
	Files  []string // within Folder, slash-separated
}

// grace is how long a scenario has, once its context has ended, to hand in what
// it has measured.
const grace = 250 * time.Millisecond

// Run runs a scenario in a new folder inside results (see [NewRunFolder]), and
// saves its result and configuration in the conclusion folder, however it ends.
//
// The error says what kept the run from ending normally, and the outcome then
// never passes. It fails after a panic or runtime.Goexit. It is inconclusive if
// the scenario returned an error, if its files could not be written, or if ctx
// ended first; Run does not wait for a scenario that ignores ctx. A verdict of
// fail is not an error.
func Run(ctx context.Context, s Scenario, results string) (Outcome, error) {
	if isNil(s) {
		return refused(errors.New("the scenario is nil"))
	}
	dir, err := NewRunFolder(results)
	if err != nil {
		return refused(err)
	}
	folders := foldersIn(dir)
	var b *Builder
	if err = prepare(dir, folders, s); err != nil {
		b = NewBuilder().MarkInconclusive(err.Error())
	} else {
		b, err = supervise(ctx, s, folders)
	}
	if blueprint, ok := s.(*Blueprint); ok {
		blueprint.label(b)
	}
	if unsaved := saveResult(folders, b.Finalize()); unsaved != nil && err == nil {
		err = unsaved
		b.add(Inconclusive, err.Error())
	}
	return Outcome{b.Finalize(), dir, filesIn(dir)}, err
}

func refused(why error) (Outcome, error) {
	return Outcome{RunResult: NewBuilder().MarkInconclusive(why.Error()).Finalize()}, why
}

func isNil(s Scenario) bool {
	v := reflect.ValueOf(s)
	return s == nil || (v.Kind() == reflect.Func || v.Kind() == reflect.Pointer) && v.IsNil()
}

type ending struct {
	result *Builder
	err    error
}

// supervise runs s on a goroutine of its own, so that neither a Goexit nor a hang
// takes the caller with it.
func supervise(ctx context.Context, s Scenario, folders Folders) (*Builder, error) {
	if ctx.Err() == nil {
		done := make(chan ending, 1)
		go call(ctx, s, folders, done)
		select {
		case end := <-done:
			return end.result, end.err
		case <-ctx.Done():
		}
		select {
		case end := <-done:
			return end.result, end.err
		case <-time.After(grace):
		}
	}
	err := stopped(ctx)
	return NewBuilder().MarkInconclusive(err.Error()), err
}

func call(ctx context.Context, s Scenario, folders Folders, done chan<- ending) {
	returned := false
	defer func() {
		if returned {
			return
		}
		err := errors.New("the scenario called runtime.Goexit, as t.Fatal and t.Skip do, and did not return")
		if p := recover(); p != nil {
			err = fmt.Errorf("the scenario panicked: %v", p)
		}
		done <- ending{NewBuilder().MarkFail(err.Error()).Summarize(ownFrames(string(debug.Stack()))), err}
	}()

	result, err := s.RunScenario(ctx, folders)
	if ctx.Err() != nil {
		// Even without an error: it may have judged only part of its work.
		err = stopped(ctx)
	} else if err != nil {
		err = fmt.Errorf("the scenario returned an error: %w", err)
	}
	b := resume(result)
	if err != nil {
		b.MarkInconclusive(err.Error())
	}
	returned = true
	done <- ending{b, err}
}

var framesOfScenario = regexp.MustCompile(`(?s)\n(?:panic|runtime\.Goexit)\([^\n]*\n[^\n]*\n(.*?)` +
	`\n\S*/scenario\.(?:Func\.RunScenario|\(\*Blueprint\)\.RunScenario|call)\(`)

// ownFrames cuts a stack down to what lies between the fault and this package.
func ownFrames(stack string) string {
	if m := framesOfScenario.FindStringSubmatch(stack); m != nil {
		return m[1]
	}
	return stack
}

func stopped(ctx context.Context) error {
	return fmt.Errorf("the scenario did not finish: %w", context.Cause(ctx))
}
