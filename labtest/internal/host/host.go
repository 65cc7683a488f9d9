// Package host is the engine's side that faces go test: the test's name, flags
// and deadline, Ctrl-C, benchmarks, the records under -json, the log, and
// failing the test.
package host

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/scenario"
)

// A Host is a test or a benchmark, for one call of an entry point.
type Host struct {
	tb       testing.TB
	bench    *testing.B // tb, if it is one
	test     *testState
	settings settings.Settings
	plan     record.Plan // the fields that name the test and its binary

	// ctx ends on Ctrl-C and shortly before go test's time-out, with the reason as
	// its cause.
	ctx      context.Context
	release  func()
	inBubble bool                           // of testing/synctest, which forbids signals and subtests
	writers  map[*record.Run]*record.Writer // nil unless go test has -json
}

var errDeadline = errors.New("go test's time-out was near: raise it with -timeout")

// New returns the Host for a call in a test, or stops the test. The caller must
// Close it.
func New(tb testing.TB) *Host {
	tb.Helper()
	settings.DefeatCache()
	h := &Host{tb: tb, plan: record.ThisBinary(), inBubble: inBubble()}
	h.test, h.plan.Ordinal = enter(tb)
	h.plan.Name, h.plan.Started = tb.Name(), time.Now()
	h.bench, _ = tb.(*testing.B)
	var err error
	if h.settings, err = settings.Read(); err != nil {
		h.Refuse(err)
	}
	if h.bench == nil && strings.HasPrefix(h.plan.Name, "Benchmark") {
		h.Refuse(fmt.Errorf("in a benchmark labtest needs the *testing.B itself, for its b.Loop, and not a %T", tb))
	}
	if h.bench != nil && (h.plan.Ordinal > 0 || h.bench.N == 0) {
		h.Refuse(errors.New("a benchmark can have only one b.Loop, and each labtest run is one: " +
			"give each its own b.Run, outside any loop of yours"))
	}
	if settings.JSON() {
		h.writers = map[*record.Run]*record.Writer{}
	}
	if h.writers != nil || h.settings.Resume != "" {
		h.plan.Binary = binaryDigest()
	}

	ctx, cancel := context.WithCancelCause(context.Background())
	h.ctx, h.release = ctx, func() { cancel(nil) }
	if h.inBubble {
		return h
	}
	stopCatching, stopTimer := catchInterrupt(cancel), func() {}
	if end, ok := stoppingTime(tb); ok {
		h.ctx, stopTimer = context.WithDeadlineCause(ctx, end, errDeadline)
	}
	h.release = func() {
		stopTimer()
		cancel(nil)
		stopCatching()
	}
	return h
}

// Close lets a signal that came during the call end the process.
func (h *Host) Close() { h.release() }

// Refuse stops the test for misuse.
func (h *Host) Refuse(err error) {
	h.tb.Helper()
	h.tb.Fatalf("labtest: %s", safetext.Block(secret.NewMasker().Mask(err.Error())))
}

// inBubble reports whether the caller is inside testing/synctest, whose clock
// alone has no monotonic reading.
func inBubble() bool { return !strings.Contains(time.Now().String(), " m=") }

// stoppingTime returns when to stop so as to report before go test kills the
// process: a tenth of the time-out before it, and at most 10 seconds.
func stoppingTime(tb testing.TB) (time.Time, bool) {
	t, ok := tb.(interface{ Deadline() (time.Time, bool) })
	if !ok {
		return time.Time{}, false
	}
	deadline, ok := t.Deadline()
	timeout, _ := time.ParseDuration(settings.Flag("test.timeout"))
	margin := max(min(timeout/10, 10*time.Second), min(timeout/2, 400*time.Millisecond))
	return deadline.Add(-margin), ok
}

// reserve returns a context that ends sooner than h.ctx by d, or by two thirds of
// the time left if that is less.
func (h *Host) reserve(d time.Duration) (context.Context, context.CancelFunc) {
	end, ok := h.ctx.Deadline()
	if !ok {
		return h.ctx, func() {}
	}
	return context.WithDeadlineCause(h.ctx, end.Add(-min(d, time.Until(end)*2/3)), errDeadline)
}

// interruption returns the fault of a run that Ctrl-C came during, if it did.
func (h *Host) interruption() []record.Gate {
	if !errors.Is(context.Cause(h.ctx), errInterrupted) {
		return nil
	}
	return []record.Gate{{Rule: "not interrupted", Verdict: scenario.Inconclusive, Note: errInterrupted.Error()}}
}
