package labtest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/scenario"
)

// A stage is where runs take place: in a test, or with no tb in a plain program.
// In a test the order of calls is
//
//	s := newStage(tb)
//	defer s.close()
//	run := &record.Run{Plan: s.plan} // and s.whole(&run.Plan) if it cannot be sharded
//	s.announce(run)
//	... work under s.ctx, inside one b.Loop if s.bench is set ...
//	s.finish(run)
type stage struct {
	tb       testing.TB
	bench    *testing.B // tb, if it is one
	test     *testState
	settings settings.Settings
	plan     record.Plan // the fields that all runs here share
	// ctx ends on Ctrl-C and shortly before go test's time-out, with the reason
	// as its cause.
	ctx     context.Context
	close   func()
	bubbled bool // inside testing/synctest, which forbids signals and subtests
	writers map[*record.Run]*record.Writer
}

var errDeadline = errors.New("go test's time-out was near: raise it with -timeout")

// plainStage returns the stage of a run outside a test.
func plainStage(ctx context.Context) (*stage, error) {
	settings.DefeatCache() // the caller may be a test all the same
	s, err := settings.Read()
	s.Shard, s.Shards, s.Resume = 0, 0, "" // these need labreport to put runs together
	return &stage{ctx: ctx, settings: s, plan: record.Plan{Started: time.Now()}}, err
}

// newStage returns the stage of a run in a test, or stops the test.
func newStage(tb testing.TB) *stage {
	tb.Helper()
	settings.DefeatCache()
	s := &stage{tb: tb, plan: record.ThisBinary(), bubbled: inBubble()}
	s.test, s.plan.Ordinal = enter(tb)
	s.plan.Name, s.plan.Started = tb.Name(), time.Now()
	s.bench, _ = tb.(*testing.B)
	var err error
	if s.settings, err = settings.Read(); err != nil {
		s.refuse(err)
	}
	if s.bench == nil && strings.HasPrefix(s.plan.Name, "Benchmark") {
		s.refuse(fmt.Errorf("in a benchmark labtest needs the *testing.B itself, for its b.Loop, and not a %T", tb))
	}
	if s.bench != nil && (s.plan.Ordinal > 0 || s.bench.N == 0) {
		s.refuse(errors.New("a benchmark can have only one b.Loop, and each labtest run is one: give each its own b.Run, outside any loop of yours"))
	}
	if settings.JSON() {
		s.writers = map[*record.Run]*record.Writer{}
	}
	if s.writers != nil || s.settings.Resume != "" {
		s.plan.Binary = binaryDigest()
	}

	ctx, cancel := context.WithCancelCause(context.Background())
	s.ctx, s.close = ctx, func() { cancel(nil) }
	if s.bubbled {
		return s
	}
	release, stop := catchInterrupt(cancel), func() {}
	if end, ok := windUpTime(tb); ok {
		s.ctx, stop = context.WithDeadlineCause(ctx, end, errDeadline)
	}
	s.close = func() {
		stop()
		cancel(nil)
		release()
	}
	return s
}

// inBubble reports whether the caller is inside testing/synctest, whose clock
// alone has no monotonic reading.
func inBubble() bool { return !strings.Contains(time.Now().String(), " m=") }

// windUpTime returns when to stop so as to report before go test kills the
// process: a tenth of the time-out before it, and at most 10 seconds.
func windUpTime(tb testing.TB) (time.Time, bool) {
	t, ok := tb.(interface{ Deadline() (time.Time, bool) })
	if !ok {
		return time.Time{}, false
	}
	deadline, ok := t.Deadline()
	timeout, _ := time.ParseDuration(settings.Flag("test.timeout"))
	margin := max(min(timeout/10, 10*time.Second), min(timeout/2, 400*time.Millisecond))
	return deadline.Add(-margin), ok
}

// reserve returns a context that ends sooner than s.ctx by d, or by two thirds of
// the time left if that is less.
func (s *stage) reserve(d time.Duration) (context.Context, context.CancelFunc) {
	end, ok := s.ctx.Deadline()
	if !ok || s.tb == nil {
		return s.ctx, func() {}
	}
	return context.WithDeadlineCause(s.ctx, end.Add(-min(d, time.Until(end)*2/3)), errDeadline)
}

// refuse stops the test for misuse.
func (s *stage) refuse(err error) {
	s.tb.Helper()
	s.tb.Fatalf("labtest: %s", safetext.Block(err.Error()))
}

// whole marks a run that cannot be split between shards. If p.Shard.Elsewhere
// is then true, the caller does no work and concludes it with tally.Conclude.
func (s *stage) whole(p *record.Plan) {
	if n := s.settings.Shards; n > 1 {
		p.Shard = &record.Shard{Index: s.settings.Shard, Count: n, Whole: true, Owner: shardOf(p.Name, n)}
	}
}

func shardOf(name string, shards int) int {
	return int(mix(hashText(hashStart, name)) % uint64(shards))
}

// announce starts the records of a run. It returns nil unless go test has -json.
func (s *stage) announce(r *record.Run) *record.Writer {
	if s.writers == nil {
		return nil
	}
	s.tb.Helper()
	w, err := record.NewWriter(r, s.tb.Attr)
	if err != nil {
		s.refuse(err)
	}
	s.writers[r] = w
	return w
}

// finish records concluded runs, shows them, and fails the test if they call
// for it. In a benchmark that has not run its loop it does not return.
func (s *stage) finish(runs ...*record.Run) {
	s.tb.Helper()
	interrupted := errors.Is(context.Cause(s.ctx), errInterrupted)
	for _, r := range runs {
		r.Seconds = time.Since(r.Started).Seconds()
		if interrupted && (r.Verdict == scenario.Pass || !strings.Contains(r.VerdictNote, errInterrupted.Error())) {
			tally.Impose(r, record.Gate{Rule: "not interrupted", Verdict: scenario.Inconclusive, Note: errInterrupted.Error()})
		}
		if w := s.writers[r]; w != nil {
			if err := w.Close(r); err != nil {
				s.refuse(err)
			}
		}
	}
	s.show(runs, interrupted)
	if s.bench != nil && !s.bench.Failed() && !slices.ContainsFunc(runs, func(r *record.Run) bool {
		return !r.Shard.Elsewhere() && r.Stopped == "" && (r.Planned > 0 || r.Kind == record.Scenario)
	}) {
		s.bench.SkipNow() // or go test would call the function again for each b.N
	}
}

// testState is what the runs of one test share.
type testState struct {
	sync.Mutex
	runs      int
	baselines []string // the dataset of each run that named its baseline after the test
}

var testsUnderWay sync.Map // name to *testState

// enter returns the state of a test, and how many runs it has had before.
func enter(tb testing.TB) (*testState, int) {
	name := tb.Name()
	found, known := testsUnderWay.LoadOrStore(name, new(testState))
	if !known {
		tb.Cleanup(func() { testsUnderWay.Delete(name) })
	}
	state := found.(*testState)
	state.Lock()
	defer state.Unlock()
	state.runs++
	return state, state.runs - 1
}

// binaryDigest identifies the code under test. It is "" if the binary cannot be
// read, and then matches no other.
var binaryDigest = sync.OnceValue(func() string {
	path, _ := os.Executable()
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
})
