package score

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// caseTB is a testing.TB that belongs to one case. No real test is behind it.
type caseTB struct {
	testing.TB // nil; only for the interface's private method
	ctx        context.Context
	name       string

	mu              sync.Mutex
	log             strings.Builder
	failed, skipped bool
	unscored        error
	panicked        string
	cleanups        []func()
}

func runAssertions(ctx context.Context, name string, f func(testing.TB)) (Score, error) {
	ctx, cancel := context.WithCancel(ctx)
	t := &caseTB{ctx: ctx, name: name}
	t.run(func() { f(t) })
	cancel()
	for cleanup := t.nextCleanup(); cleanup != nil; cleanup = t.nextCleanup() {
		t.run(cleanup)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.panicked != "":
		panic(t.panicked)
	case t.unscored != nil:
		return Score{}, t.unscored
	case t.failed:
		return Score{Reason: cmp.Or(stableLog(t.log.String()), "an assertion failed")}, nil
	case t.skipped:
		return Score{}, fmt.Errorf("the assertions were skipped, so the output has no score: %s",
			stableLog(t.log.String()))
	}
	return hit, nil
}

// ScoresACase tells package golden that this is no test of its own.
func (*caseTB) ScoresACase() {}

// run gives f a goroutine of its own, for FailNow to end.
func (t *caseTB) run(f func()) {
	done := make(chan struct{})
	go func() {
		returned := false
		defer close(done)
		defer func() {
			p := recover()
			t.locked(func() {
				if p != nil {
					t.panicked = fmt.Sprintf("%v\n\n%s", p, debug.Stack())
				} else if !returned && !t.failed && !t.skipped && t.unscored == nil {
					t.unscored = fmt.Errorf("the assertions called runtime.Goexit: " +
						"make them on the t that the function is given, not on the test's")
				}
			})
		}()
		f()
		returned = true
	}()
	<-done
}

var (
	// testify's stack holds absolute paths, and its last line repeats the name.
	testifyPlace = pattern.Lazy(`(?m)^\tError Trace:.*\n(\t +\t.*\n)*|^\tTest: +\t.*\n`)
	testifyLabel = pattern.Lazy(`(?m)^\t(Error: +| +)\t`)
)

// stableLog drops what differs between machines and runs. That includes the
// no-break spaces that cmp.Diff, which gotest.tools uses, mixes in at random.
func stableLog(log string) string {
	log = testifyLabel().ReplaceAllString(testifyPlace().ReplaceAllString(log, ""), "")
	log = strings.NewReplacer("\u00a0", " ", "\tMessages:   \t", "", "\n\n", "\n").Replace(log)
	return safetext.Block(safetext.Clip(strings.TrimSpace(log), 4096))
}

func (t *caseTB) locked(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}

func (t *caseTB) nextCleanup() (f func()) {
	t.locked(func() {
		if n := len(t.cleanups); n > 0 {
			f, t.cleanups = t.cleanups[n-1], t.cleanups[:n-1]
		}
	})
	return f
}

// abandon ends the assertions with no score.
func (t *caseTB) abandon(err error) {
	t.locked(func() { t.unscored = err })
	runtime.Goexit()
}

func (t *caseTB) Write(p []byte) (int, error) {
	t.locked(func() { t.log.Write(p) })
	return len(p), nil
}

func (t *caseTB) Log(args ...any)                   { fmt.Fprintln(t, args...) }
func (t *caseTB) Logf(format string, args ...any)   { t.Log(fmt.Sprintf(format, args...)) }
func (t *caseTB) Error(args ...any)                 { t.Log(args...); t.Fail() }
func (t *caseTB) Errorf(format string, args ...any) { t.Logf(format, args...); t.Fail() }
func (t *caseTB) Fatal(args ...any)                 { t.Log(args...); t.FailNow() }
func (t *caseTB) Fatalf(format string, args ...any) { t.Logf(format, args...); t.FailNow() }
func (t *caseTB) Skip(args ...any)                  { t.Log(args...); t.SkipNow() }
func (t *caseTB) Skipf(format string, args ...any)  { t.Logf(format, args...); t.SkipNow() }
func (t *caseTB) Fail()                             { t.locked(func() { t.failed = true }) }
func (t *caseTB) FailNow()                          { t.Fail(); runtime.Goexit() }
func (t *caseTB) SkipNow()                          { t.locked(func() { t.skipped = true }); runtime.Goexit() }
func (t *caseTB) Failed() (is bool)                 { t.locked(func() { is = t.failed }); return is }
func (t *caseTB) Skipped() (is bool)                { t.locked(func() { is = t.skipped }); return is }
func (t *caseTB) Cleanup(f func())                  { t.locked(func() { t.cleanups = append(t.cleanups, f) }) }
func (t *caseTB) Attr(key, value string)            { t.Log(key, value) }
func (t *caseTB) Context() context.Context          { return t.ctx }
func (t *caseTB) Name() string                      { return t.name }
func (t *caseTB) Output() io.Writer                 { return t }
func (t *caseTB) Helper()                           {}
func (t *caseTB) ArtifactDir() string               { return t.TempDir() }
func (t *caseTB) Setenv(string, string)             { t.abandon(errShared("Setenv")) }
func (t *caseTB) Chdir(string)                      { t.abandon(errShared("Chdir")) }

func errShared(method string) error {
	return fmt.Errorf("t.%s would affect the other cases, which run at the same time: "+
		"call it in the test, before the eval", method)
}

func (t *caseTB) TempDir() string {
	dir, err := os.MkdirTemp("", "labtest-assert-")
	if err != nil {
		t.abandon(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
