package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/labtest/internal/pool"
	"github.com/golabtest/go-labtest/scenario"
)

// An Engine carries out one run. Its methods are called in this order: Start,
// Pass, and then Finish. A benchmark calls Pass many times.
type Engine struct {
	// OnCase, if it is set before Start, is given each case of the first pass as
	// soon as it is known to count, with the files that it refers to. It is called
	// from many goroutines.
	OnCase func(agent int, c record.Case, files []record.File)

	plan   *plan
	agents []*agentRun
	budget budget

	ctx  context.Context // ends when no further call can count
	halt context.CancelCauseFunc
	// issuing ends when no further call may start. Those under way may still count.
	issuing     context.Context
	stopIssuing func()
	end         func()
	busy        time.Duration // in passes

	ended [record.Passed + 1]atomic.Int64 // calls, by their status
	spare sync.Pool                       // of calls that have returned, which are large
	stray atomic.Pointer[pool.Panic]      // in a call that is not among the results
}

// New does all that can be done before the first agent call. An error from it is
// misuse, and names the fix.
func New(ctx context.Context, spec Spec, around Surroundings) (*Engine, error) {
	p, err := newPlan(ctx, spec, around)
	if err != nil {
		return nil, err
	}
	e := &Engine{plan: p, budget: budget{tokenLimit: p.TokenBudget, costLimit: p.CostBudget}}
	for _, agent := range p.Agents {
		a, err := newAgentRun(p, agent.Name)
		if err != nil {
			return nil, err
		}
		e.agents = append(e.agents, a)
	}
	p.findSavedOutputs(e.Runs())
	return e, nil
}

// Runs returns each agent's run. Until Finish, only its plan may be read.
func (e *Engine) Runs() (runs []*record.Run) {
	for _, a := range e.agents {
		runs = append(runs, a.record)
	}
	return runs
}

// Ended returns how many calls have ended with a status. It may be called at any time.
func (e *Engine) Ended(status record.Status) int { return int(e.ended[status].Load()) }

// ReportingTime returns a generous estimate of the time needed to report every
// case as not reached, which a deadline has to leave room for.
func (e *Engine) ReportingTime() (d time.Duration) {
	const perCall, perByte = 20 * time.Microsecond, 100 * time.Nanosecond
	p := e.plan
	for _, i := range p.chosen {
		d += perCall + time.Duration(len(p.ids[i].input)+len(p.ids[i].expected))*perByte
	}
	return d * time.Duration(p.shared.Trials*len(e.agents))
}

// Start begins the run, and makes its warm-up calls. The run stops when ctx ends.
func (e *Engine) Start(ctx context.Context) {
	p := e.plan
	e.ctx, e.halt = context.WithCancelCause(journal.WithPrices(ctx, p.Prices))
	e.issuing, e.stopIssuing = context.WithCancel(e.ctx)
	e.end = scope.Begin(p.shared.Name, p.timed())
	if p.shared.Planned == 0 || p.Agents[0].Saved != nil {
		return
	}
	var issued atomic.Int64
	e.drive(func() *call {
		n := int(issued.Add(1) - 1)
		if n >= p.Warmup*len(e.agents) {
			return nil
		}
		slot := n / len(e.agents) % len(p.chosen) * p.shared.Trials
		return &call{plan: p, job: job{n % len(e.agents), slot}, ungraded: true}
	}, func(_ job, r *result) { e.noteStray(r.Err) })
}

// Pass calls each agent once for each planned trial, or until the gates are
// decided. It returns false, and does nothing, if the run had been stopped.
func (e *Engine) Pass() bool {
	start := time.Now()
	defer func() { e.busy += time.Since(start) }()
	if e.agents[0].tally == nil {
		e.firstPass()
		return true
	}
	if why := e.whyStopped(); why != nil {
		for _, a := range e.agents {
			a.record.Stopped = why.Error()
		}
		return false
	}
	e.laterPass()
	return true
}

func (e *Engine) firstPass() {
	p := e.plan
	order := newSchedule(e.issuing, p, e.Runs(), e.report, e.halt)
	keep := func(j job, r *result) {
		e.agents[j.agent].store(p, j.slot, r)
		e.ended[r.Status].Add(1)
		order.ended(j)
	}
	e.drive(func() *call {
		for {
			j, ok := order.next()
			if !ok {
				return nil
			}
			r := e.agents[j.agent].resume(p, j.slot)
			if r == nil {
				return e.newCall(j)
			}
			keep(j, r)
		}
	}, keep)

	for n, a := range e.agents {
		e.settle(n, order)
		a.tally = tally.New(a.record)
	}
}

// settle accounts for the slots of an agent that were not reported in the pass.
func (e *Engine) settle(agent int, order schedule) {
	p, a := e.plan, e.agents[agent]
	for slot := range a.record.Cases {
		j := job{agent, slot}
		switch order.fate(j) {
		case reported:
			continue
		case notNeeded:
			if content := a.contents[slot]; content != nil {
				e.noteStray(content.Err)
			}
			continue
		case pending:
		}
		if a.record.Cases[slot].Status == record.Unreached {
			if r := a.resume(p, slot); r != nil { // or the next resume would pay for it again
				a.store(p, slot, r)
			} else if a.record.Stopped = e.whyStopped().Error(); a.contents[slot] == nil {
				var r result
				r.begin(p, &a.record.Cases[slot])
				r.fail(record.Unreached, fmt.Errorf("not reached: %w", e.whyStopped()))
				a.store(p, slot, &r)
			}
		}
		e.report(j)
	}
	order.conclude(agent)
	a.keepOnly(func(slot int) bool { return order.fate(job{agent, slot}) != notNeeded })
}

// laterPass tallies every call, but keeps only the first result of each slot that
// did not pass, so that memory does not grow.
func (e *Engine) laterPass() {
	p := e.plan
	order := &inOrder{plan: p}
	var mu sync.Mutex
	e.drive(func() *call {
		if j, ok := order.next(); ok {
			return e.newCall(j)
		}
		return nil
	}, func(j job, r *result) {
		mu.Lock()
		defer mu.Unlock()
		a := e.agents[j.agent]
		a.tally.Add(&r.Outcome)
		if r.Status == record.Panicked || r.Status != record.Passed && a.record.Cases[j.slot].Status == record.Passed {
			a.store(p, j.slot, r)
		}
	})
}

func (e *Engine) newCall(j job) *call {
	c, ok := e.spare.Get().(*call)
	if !ok {
		c = new(call)
	}
	*c = call{plan: e.plan, job: j}
	return c
}

// drive makes calls until next returns nil or the budget is spent, and hands
// their results to done.
func (e *Engine) drive(next func() *call, done func(job, *result)) {
	p := e.plan
	pool.Run(e.ctx, pool.Job[*call]{
		Workers: min(p.workers, max(p.shared.Planned, p.Warmup)*len(e.agents)),
		Timeout: p.Timeout,
		Next: func() (*call, bool) {
			c := next()
			return c, c != nil && e.issuing.Err() == nil
		},
		Work: func(ctx context.Context, c *call) error { return c.run(ctx) },
		Done: func(c *call, err error) {
			if err != nil {
				c.abandon()
			}
			r, notes := c.end(&e.agents[c.agent].record.Cases[c.slot], err, e.whyStopped)
			if c.saved == nil {
				e.budget.spend(r.Usage)
			}
			e.budget.spend(r.JudgeUsage)
			for _, work := range notes.Excluded {
				e.budget.spend(&work.Usage)
			}
			if e.budget.exhausted() != nil {
				e.stopIssuing()
			}
			if err != nil && notes.Abort {
				e.halt(notes.Invalid)
			}
			if done(c.job, r); err == nil { // after an error the call may still be running
				e.spare.Put(c)
			}
		},
	})
}

// report hands a stored case to OnCase.
func (e *Engine) report(j job) {
	if a := e.agents[j.agent]; e.OnCase != nil {
		c := record.Case{Outcome: a.record.Cases[j.slot], Detail: a.contents[j.slot].detail}
		e.OnCase(j.agent, c, a.filesOf(&c.Detail))
	}
}

func (e *Engine) noteStray(err error) {
	if crash, ok := errors.AsType[*pool.Panic](err); ok {
		e.stray.CompareAndSwap(nil, crash)
	}
}

// whyStopped returns why no further call is made, or nil.
func (e *Engine) whyStopped() error {
	if why := e.budget.exhausted(); why != nil && e.ctx.Err() == nil {
		return why
	}
	return context.Cause(e.ctx)
}

// Finish judges the runs, and writes their baselines if that was asked for. The
// faults are what the host knows against them.
func (e *Engine) Finish(faults ...record.Gate) (results []Result) {
	p := e.plan
	e.halt(nil)
	e.end()
	if crash := e.stray.Load(); crash != nil {
		note := "in a trial that is not counted: " + crash.Message
		faults = append(faults, record.Gate{Rule: tally.NoPanic, Verdict: scenario.Fail, Note: note})
	}
	var tallies []*tally.Tally
	for _, a := range e.agents {
		r, t := a.record, a.tally
		r.Faults, r.Stopped = deep.MapStrings(faults, p.mask), p.mask(r.Stopped)
		t.Checks, t.LeftOut, t.ReplacesBaseline = p.Checks, a.leftOut, p.replacesBaseline()
		if p.measuresThroughput() && len(a.resumed) == 0 {
			t.Busy = e.busy.Seconds()
		}
		if len(r.Cases) < p.shared.Total*p.Trials || len(a.resumed) > 0 || !t.Complete() || r.Regraded {
			scope.Unfinished.Add(1)
		}
		tallies, results = append(tallies, t), append(results, Result{r, a.contents})
	}
	tally.Finish(tallies...)
	unfit := func(t *tally.Tally) bool { return t.Run.Verdict != scenario.Pass || !t.Complete() }
	allPass := !slices.ContainsFunc(tallies, unfit)
	for _, t := range tallies {
		if t.ReplacesBaseline {
			replaceBaseline(t, allPass)
		}
	}
	return results
}
