package labtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/scope"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/labtest/internal/pool"
	"github.com/golabtest/go-labtest/scenario"
)

// The engine takes agents through a dataset, for every entry point: dataset,
// pool, case results, tally.
type engine[I, O any] struct {
	request[I, O]
	stage   *stage
	cfg     *config
	plan    record.Plan // what the lanes' plans share
	workers int
	lanes   []*lane[I, O]

	// These are by position in the dataset.
	ids    []identity
	boxed  []boxedCase
	labels []string // expected, if the scorer classifies

	goldens map[int]any // what the scorer expects in place of a case's Expected

	chosen     []int // the positions that this process runs, ascending
	unlabelled bool  // no case has an expected text

	ctx      context.Context // ends when no further call can count
	halt     context.CancelCauseFunc
	budget   budget
	progress progress
	early    *earlyStop[I, O]

	spare sync.Pool // of calls that have returned

	// stray is a panic in a call that is not among the results.
	stray atomic.Pointer[pool.Panic]
}

// A lane is one agent's part of the run. Its results and its run's cases have
// a slot for each trial of each chosen case, in dataset order.
type lane[I, O any] struct {
	*engine[I, O]
	agent   Agent[I, O]
	run     *record.Run
	results []CaseResult
	writer  *record.Writer
	scores  baselineScores
	earlier earlierCalls
	spool   *record.Spool // holds the text of earlier

	mu    sync.Mutex // for the passes of a benchmark after its first
	tally *tally.Tally
}

// run makes the calls and returns the concluded runs.
func (e *engine[I, O]) run() []*record.Run {
	ctx, cancel := e.stage.reserve(e.windUp())
	defer cancel()
	e.ctx, e.halt = context.WithCancelCause(ctx)
	defer e.halt(nil)
	defer scope.Begin(e.plan.Name, e.timed())()
	e.budget = budget{tokenLimit: e.cfg.tokenBudget, costLimit: e.cfg.costBudget}
	for _, l := range e.lanes {
		l.writer = e.stage.announce(l.run)
	}
	stopWatching := e.watch()
	e.warmUp()
	var busy time.Duration
	if e.stage.bench != nil && len(e.chosen) > 0 {
		busy = e.loop(e.stage.bench)
	} else {
		e.early = newEarlyStop(e)
		busy = e.pass(e.keep)
		e.settle()
	}
	stopWatching()

	runs, tallies := make([]*record.Run, len(e.lanes)), make([]*tally.Tally, len(e.lanes))
	for i, l := range e.lanes {
		runs[i], tallies[i] = l.run, l.tally
		l.tally.Checks = e.cfg.checks
		if e.throughput() && l.earlier == nil {
			l.tally.Busy = busy.Seconds()
		}
		if len(l.run.Cases) < e.plan.Total*e.plan.Trials || l.earlier != nil || !l.tally.Complete() {
			scope.Unfinished.Add(1)
		}
		l.writeBaseline()
	}
	tally.Finish(tallies...)
	for _, l := range e.lanes {
		if fault := e.stray.Load(); fault != nil {
			tally.Impose(l.run, record.Gate{Rule: "no panic", Verdict: scenario.Fail, Note: "in a call that is not counted: " + fault.Message})
		}
		if e.stage.bench != nil && l.run.Stopped != "" && l.run.Verdict == scenario.Pass {
			tally.Impose(l.run, record.Gate{Rule: "the benchmark runs to its end", Verdict: scenario.Inconclusive, Note: l.run.Stopped})
		}
		if l.scores.unwritten != nil {
			tally.Impose(l.run, *l.scores.unwritten)
		}
	}
	return runs
}

// timed reports whether the point of the run, or its verdict, may be how long calls take.
func (e *engine[I, O]) timed() bool {
	return e.kind == record.Benchmark || e.stage.bench != nil || len(e.cfg.checks) > 0 || slices.ContainsFunc(e.cfg.rules, func(rule string) bool {
		return strings.Contains(rule, "_ms") || strings.Contains(rule, "_per_s")
	})
}

// windUp returns a generous estimate of the time needed to report every case as
// not reached, which go test's time-out has to leave room for.
func (e *engine[I, O]) windUp() (d time.Duration) {
	const perCall, perByte = 20 * time.Microsecond, 100 * time.Nanosecond
	for _, i := range e.chosen {
		d += perCall + time.Duration(len(e.ids[i].input)+len(e.ids[i].expected))*perByte
	}
	return d * time.Duration(e.plan.Trials*len(e.lanes))
}

// pass calls each agent once for each slot, and hands the ended calls to done.
// Agents take turns, and take turns going first, so that drift hits all alike.
func (e *engine[I, O]) pass(done func(*call[I, O], error)) time.Duration {
	var issued atomic.Int64
	agents, trials := len(e.lanes), e.plan.Trials
	next := func() (*call[I, O], bool) {
		for e.early.admit(e.ctx) && e.budget.spent.Load() == nil {
			n := int(issued.Add(1) - 1)
			if n >= e.plan.Planned*agents {
				break
			}
			turn := n / agents
			l, slot := e.lanes[(n+turn)%agents], e.early.visit(turn/trials)*trials+turn%trials
			if !l.reuse(slot) {
				return e.newCall(l, slot), true
			}
			e.kept(l, slot)
		}
		return nil, false
	}
	return e.drive(e.plan.Planned*agents, next, done)
}

func (e *engine[I, O]) newCall(l *lane[I, O], slot int) *call[I, O] {
	c, ok := e.spare.Get().(*call[I, O])
	if !ok {
		c = new(call[I, O])
	}
	*c = call[I, O]{lane: l, slot: slot}
	return c
}

func (e *engine[I, O]) drive(calls int, next func() (*call[I, O], bool), done func(*call[I, O], error)) time.Duration {
	start := time.Now()
	pool.Run(e.ctx, pool.Job[*call[I, O]]{
		Workers: min(e.workers, calls),
		Timeout: e.cfg.timeout,
		Next:    next,
		Work:    func(ctx context.Context, c *call[I, O]) error { return c.make(ctx) },
		Done: func(c *call[I, O], err error) {
			if done(c, err); err == nil { // after an error the call may still be running
				e.spare.Put(c)
			}
		},
	})
	return time.Since(start)
}

func (e *engine[I, O]) warmUp() {
	if e.plan.Planned == 0 {
		return
	}
	var issued atomic.Int64
	calls := e.cfg.warmup * len(e.lanes)
	e.drive(calls, func() (*call[I, O], bool) {
		n := int(issued.Add(1) - 1)
		slot := n / len(e.lanes) % len(e.chosen) * e.plan.Trials
		return &call[I, O]{lane: e.lanes[n%len(e.lanes)], slot: slot, unscored: true}, n < calls && e.budget.spent.Load() == nil
	}, func(c *call[I, O], err error) {
		c.end(err, new(record.Outcome), new(CaseResult))
		e.noteStray(err)
	})
}

func (e *engine[I, O]) noteStray(err error) {
	if fault, ok := errors.AsType[*pool.Panic](err); ok {
		e.stray.CompareAndSwap(nil, fault)
	}
}

// keep stores an ended call in its slot.
func (e *engine[I, O]) keep(c *call[I, O], err error) {
	l := c.lane
	c.end(err, &l.run.Cases[c.slot], &l.results[c.slot])
	e.kept(l, c.slot)
}

func (e *engine[I, O]) kept(l *lane[I, O], slot int) {
	o := &l.run.Cases[slot]
	e.progress.add(o.Status)
	switch {
	case e.early != nil:
		e.early.ended(l, slot)
	case o.Status != record.Unreached && e.stage.bench == nil:
		l.send(slot)
	}
}

// send records the call in a slot.
func (l *lane[I, O]) send(slot int) {
	if l.writer != nil {
		l.writer.Case(&record.Case{Outcome: l.run.Cases[slot], Detail: l.detail(slot)})
	}
}

// settle accounts for the calls that the first pass did not finish, and starts
// each lane's tally.
func (e *engine[I, O]) settle() {
	var decided []map[string]scenario.Verdict
	if e.early != nil {
		decided = e.early.settle()
	}
	why := e.whyStopped()
	unreached := fmt.Errorf("not reached: %w", why)
	for n, l := range e.lanes {
		for slot := range l.run.Cases {
			o, result := &l.run.Cases[slot], &l.results[slot]
			if o.Status != record.Unreached {
				continue
			}
			if l.reuse(slot) { // or the next resume would have to pay for it again
				l.send(slot)
				continue
			}
			l.run.Stopped = why.Error()
			if result.Err == nil {
				l.describe(slot, o, result)
				result.Err = unreached
			}
			if e.stage.bench == nil {
				l.send(slot)
			}
		}
		l.tally = tally.New(l.run)
		if decided != nil {
			l.tally.Decided = decided[n]
		}
	}
}

// whyStopped returns why no further call is made, or nil.
func (e *engine[I, O]) whyStopped() error {
	if spent := e.budget.spent.Load(); spent != nil && e.ctx.Err() == nil {
		return *spent
	}
	return context.Cause(e.ctx)
}
