package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// A job is one trial of one case, for one agent.
type job struct{ agent, slot int }

// A call carries out a job: set up, produce, grade, tear down.
type call struct {
	job
	plan     *plan
	ungraded bool        // a warm-up
	score    score.Score // read only if run has returned no error
	result   result      // once it has ended

	// mu guards the rest, which a call that has timed out may still be writing.
	mu         sync.Mutex
	scope      *scope.Call
	world      *world
	agentTrace *trace.Recorder
	judgeTrace *trace.Recorder // set once grading has begun
	saved      *Output         // in place of agentTrace, if the output was made earlier
	start      time.Time
	latency    time.Duration
	answered   bool
	actual     any
	actualText string
}

func (c *call) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

// run is called on a worker of the pool, which catches whatever goes wrong in it.
func (c *call) run(ctx context.Context) (err error) {
	i, trial := c.plan.at(c.slot)
	inCall := scope.New(ctx, c.plan.place(i, trial))
	c.locked(func() { c.scope = inCall })
	defer func() {
		if closeErr := c.tearDown(); err == nil {
			err = closeErr
		}
		if err != nil {
			_ = err.Error() // a broken error panics here, where that costs one case
		}
	}()

	if err := c.setUp(i, trial); err != nil {
		return err
	}
	if err := c.produce(i, trial); err != nil {
		return err
	}
	if c.plan.Scorer == nil || c.ungraded {
		return nil
	}
	return c.grade(i)
}

// produce gets the output, from the agent or from where it was saved.
func (c *call) produce(i, trial int) error {
	agent := c.plan.Agents[c.agent]
	if agent.Saved != nil {
		saved := agent.Saved(i, trial)
		c.locked(func() { c.saved = &saved })
		if saved.Err == nil {
			c.keepOutput(saved.Actual, time.Time{}, saved.Latency)
		}
		return saved.Err
	}

	// The agent gets a copy, so that no other call sees what it does to it.
	input := c.plan.Cases[i].Input
	mutable := !scalar(input)
	if mutable {
		input = deep.Copy(input)
	}
	recorder := trace.Record(c.scope)
	c.locked(func() { c.agentTrace = recorder })

	start := time.Now()
	actual, err := agent.Answer(recorder, input)
	latency := time.Since(start)
	if err := cmp.Or(err, c.scope.Err(), c.scope.Invalid()); err != nil {
		return err
	}
	if mutable && record.Text(input) != c.plan.ids[i].input {
		return errors.New("the agent changed its input, which the scorer and other trials share: " +
			"have it work on a copy, or give it something to change with labtest.Setup")
	}
	c.keepOutput(actual, start, latency)
	return nil
}

// scalar reports whether a value holds no other, and so can neither be changed in
// place nor hold a file.
func scalar(v any) bool {
	kind := reflect.ValueOf(v).Kind()
	return kind <= reflect.Complex128 || kind == reflect.String
}

func (c *call) keepOutput(actual any, start time.Time, latency time.Duration) {
	text := record.Text(actual) // now, in case a scorer changes it
	c.locked(func() { c.answered, c.actual, c.actualText, c.start, c.latency = true, actual, text, start, latency })
}

// grade scores the output. Whatever the scorer spends is recorded apart from the agent's.
func (c *call) grade(i int) (err error) {
	recorder := trace.Record(c.scope)
	c.locked(func() { c.judgeTrace = recorder })
	sample := c.plan.sample(i, c.actual)
	if t := c.trace(); t != nil {
		sample.Trace = *t
	}
	c.score, err = c.plan.Scorer.Score(recorder, sample)
	if err := cmp.Or(err, c.scope.Invalid()); err != nil {
		return err
	}
	if err := checkScore(&c.score); err != nil {
		return err
	}
	for _, update := range c.scope.Notes().Updates {
		if err := update(); err != nil {
			return err
		}
	}
	return nil
}

// trace returns what the agent has reported so far, or nil if that is nothing.
func (c *call) trace() *trace.Trace {
	if c.saved != nil {
		return &c.saved.Trace
	}
	return reportedTo(c.agentTrace)
}

func reportedTo(recorder *trace.Recorder) *trace.Trace {
	if recorder == nil || journal.From(recorder).Empty() {
		return nil
	}
	return new(recorder.Trace())
}

func checkScore(got *score.Score) error {
	if got.NotApplicable {
		return errors.New("no scorer applies to this case, so it would be a free pass: " +
			"add one that does, or remove the case")
	}
	for name, value := range got.Parts {
		if err := record.CheckScore(value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return record.CheckScore(got.Value)
}
