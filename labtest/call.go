package labtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/scope"
	"github.com/golabtest/go-labtest/labtest/internal/pool"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Trial returns which trial of its case the call with this context is, from 0
// to one less than the number given to [Repeat]. Outside a run it returns 0.
func Trial(ctx context.Context) int { return scope.From(ctx).Place().Trial }

// A call is one agent answering one case, and the scoring of that answer.
type call[I, O any] struct {
	lane     *lane[I, O]
	slot     int
	unscored bool

	// mu guards the rest, which a call that has timed out may still be writing.
	mu           sync.Mutex
	scope        *scope.Call
	agent, judge *trace.Recorder
	start        time.Time
	latency      time.Duration
	answered     bool
	actual       any
	actualText   string
	score        score.Score
}

// boxedCase holds a case's values as interfaces, made once for all their uses.
type boxedCase struct{ input, expected any }

// subtest returns the name by which -run selects a case, or "" outside a test.
func (e *engine[I, O]) subtest(i int) string {
	if e.stage.tb == nil {
		return ""
	}
	return cmp.Or(e.ids[i].subtest, e.ids[i].name)
}

func (e *engine[I, O]) sample(i int, actual any) score.Sample[any, any] {
	c := &e.dataset[i]
	s := score.Sample[any, any]{
		Name: e.ids[i].name, Input: e.boxed[i].input, Expected: e.boxed[i].expected, Actual: actual,
		Tags: c.Tags, Metadata: c.Metadata,
		NoExpected: (c.origin.noExpected || e.unlabelled) && e.ids[i].expected == "",
	}
	for _, answer := range c.Accepted {
		s.Accepted = append(s.Accepted, answer)
	}
	if s.NoExpected && len(s.Accepted) > 0 {
		s.Expected, s.Accepted, s.NoExpected = s.Accepted[0], s.Accepted[1:], false
	}
	return s
}

// make runs on a worker of the pool, which catches whatever goes wrong in it.
func (c *call[I, O]) make(ctx context.Context) error {
	l := c.lane
	i := l.chosen[c.slot/l.plan.Trials]
	notes := scope.New(ctx, scope.Place{Case: l.ids[i].name, Subtest: l.subtest(i), Trial: c.slot % l.plan.Trials, Agents: len(l.lanes)})
	recorder, input := trace.Record(notes), l.dataset[i].Input
	c.mu.Lock()
	c.scope, c.agent = notes, recorder
	c.mu.Unlock()

	start := time.Now()
	output, err := l.agent(recorder, input)
	latency := time.Since(start)
	if err != nil {
		_ = err.Error() // a broken error panics here, where that costs one case
		return err
	}
	if err := cmp.Or(ctx.Err(), notes.Invalid()); err != nil {
		return err
	}

	actual, text := any(output), valueText(output)
	var judge *trace.Recorder
	if l.kind.Scored() && !c.unscored {
		judge = trace.Record(notes)
	}
	c.mu.Lock()
	c.start, c.latency, c.answered, c.actual, c.actualText, c.judge = start, latency, true, actual, text, judge
	c.mu.Unlock()
	if judge == nil {
		return nil
	}

	sample := l.sample(i, actual)
	sample.Trace = recorder.Trace()
	result, err := l.scorer.Score(judge, sample)
	if err != nil {
		_ = err.Error()
		return err
	}
	if err := cmp.Or(notes.Invalid(), record.CheckScore(result.Value)); err != nil {
		return err
	}
	for _, update := range notes.Notes().Updates {
		if err := update(); err != nil {
			return err
		}
	}
	c.mu.Lock()
	c.score = result
	c.mu.Unlock()
	return nil
}

// noTrace is shared by the calls that report nothing.
var noTrace trace.Trace

// describe fills in what is known of a slot without any call.
func (l *lane[I, O]) describe(slot int, o *record.Outcome, result *CaseResult) {
	i := l.chosen[slot/l.plan.Trials]
	c, id := &l.dataset[i], &l.ids[i]
	o.Name, o.Subtest, o.Index, o.Trial = id.name, id.subtest, i, slot%l.plan.Trials
	o.Fingerprint, o.Tags = id.fingerprint, c.Tags
	if len(c.Metadata) > 0 && l.plan.Binary != "" {
		o.Metadata = record.Digest(hashText(hashStart, valueText(c.Metadata)))
	}
	if l.labels != nil {
		o.Label = &record.Label{Expected: l.labels[i]}
	}
	l.scores.pair(o)
	result.Name, result.Trial, result.Trace = id.name, o.Trial, &noTrace
	if l.boxed != nil {
		result.Input, result.Expected = l.boxed[i].input, l.boxed[i].expected
		if golden := l.goldens[i]; golden != nil {
			// A result is not resumed once its golden has changed.
			result.Expected, o.Metadata = golden, record.Digest(hashText(uint64(o.Metadata), valueText(golden)))
		}
	} else {
		result.Input = c.Input
	}
}

// end turns a call that the pool has finished with into its outcome and result.
func (c *call[I, O]) end(err error, o *record.Outcome, result *CaseResult) {
	l := c.lane
	l.describe(c.slot, o, result)
	c.mu.Lock()
	defer c.mu.Unlock()

	if c.agent != nil {
		if t := c.agent.Trace(); len(t.ToolCalls)+len(t.Documents)+len(t.Turns) > 0 || t.Usage != (trace.Usage{}) || !t.FirstToken.IsZero() || t.Replayed > 0 {
			result.Trace = new(t)
		}
		o.Usage, o.Replayed = storedUsage(result.Trace.Usage), result.Trace.Replayed > 0
	}
	if c.judge != nil {
		t := c.judge.Trace()
		o.JudgeUsage, o.Replayed = storedUsage(t.Usage), o.Replayed || t.Replayed > 0
	}
	l.budget.spend(o.Usage)
	l.budget.spend(o.JudgeUsage)
	notes := c.scope.Notes()
	for _, aside := range notes.Excluded {
		l.budget.spend(&aside.Usage)
		took := time.Duration(aside.TookMS * 1e6)
		if c.latency = max(0, c.latency-took); aside.Early {
			c.start = c.start.Add(took)
		}
	}
	if c.answered {
		result.Actual, result.actualText, result.Latency = c.actual, c.actualText, c.latency+result.Trace.Replayed
		o.Answered, o.LatencyMS = true, milliseconds(result.Latency)
		if first := result.Trace.FirstToken; !first.IsZero() {
			o.FirstTokenMS = new(milliseconds(first.Sub(c.start)))
		}
	}
	result.wrongTurn, o.Updated = c.score.Turn, err == nil && len(notes.Updates) > 0
	if turns := result.Trace.Turns; err != nil && len(turns) > 0 && turns[len(turns)-1].Error != "" {
		result.wrongTurn = len(turns)
	}

	if err != nil {
		o.Status, result.Err = c.fault(err)
		if notes.Abort {
			l.halt(notes.Invalid)
		}
		return
	}
	o.Score, o.Parts, o.Readable, o.Traced = c.score.Value, c.score.Parts, c.score.Readable, notes.Traced
	if c.score.Label != nil {
		o.Label = (*record.Label)(c.score.Label)
	}
	result.Reason = c.score.Reason
	l.grade(o, result)
}

func reaches(value, threshold float64) bool {
	const rounding = 1e-12 // a weighted mean of ones can fall this short of 1
	return value >= threshold*(1-rounding)
}

// grade marks a completed call as passed or wrong.
func (l *lane[I, O]) grade(o *record.Outcome, result *CaseResult) {
	o.Status = record.Wrong
	if result.Score, result.Passed = o.Score, reaches(o.Score, l.plan.Threshold); result.Passed {
		o.Status = record.Passed
	}
}

func (c *call[I, O]) fault(err error) (record.Status, error) {
	if err == pool.ErrStopped { //nolint:errorlint // only the pool's own, not one that an agent wraps
		return record.Unreached, fmt.Errorf("not finished: %w", c.lane.whyStopped())
	}
	if c.judge != nil {
		err = fmt.Errorf("scorer: %w", err)
	}
	if fault, ok := errors.AsType[*pool.Panic](err); ok {
		return record.Panicked, fmt.Errorf("%w\n%s", err, userFrames(fault.Stack))
	}
	return record.Errored, err
}

// userFrames cuts a stack down to what lies between the panic and the engine.
func userFrames(stack string) string {
	lines := strings.Split(stack, "\n")
	start := slices.IndexFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "panic(") || strings.HasPrefix(line, "runtime.Goexit(")
	})
	end := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "/labtest.(*call[") })
	if start < 0 || end < start+2 {
		return stack
	}
	return strings.Join(lines[start+2:end], "\n")
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func storedUsage(u trace.Usage) *record.Usage {
	if u == (trace.Usage{}) {
		return nil
	}
	return new(record.Usage(u))
}

// Detail implements record.Details.
func (l *lane[I, O]) Detail(o *record.Outcome) record.Detail {
	slot, _ := slices.BinarySearchFunc(l.run.Cases, o, func(a record.Outcome, b *record.Outcome) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Trial, b.Trial))
	})
	return l.detail(slot)
}

func (l *lane[I, O]) detail(slot int) record.Detail {
	i, result := l.run.Cases[slot].Index, &l.results[slot]
	d := record.Detail{Input: l.ids[i].input, Actual: result.actualText, Reason: result.Reason, Source: l.dataset[i].origin.source()}
	if l.kind.Scored() {
		if d.Expected = l.ids[i].expected; l.goldens[i] != nil {
			d.Expected = valueText(l.goldens[i])
		}
	}
	if result.Err != nil {
		d.Error = cmp.Or(result.Err.Error(), "an error with no message")
	}
	d.Accepted = convert(l.dataset[i].Accepted, valueText)
	d.ToolCalls = convert(result.Trace.ToolCalls, func(c trace.ToolCall) record.ToolCall { return record.ToolCall(c) })
	d.Documents = convert(result.Trace.Documents, func(d trace.Document) record.Document { return record.Document(d) })
	d.Turns = convert(result.Trace.Turns, func(t trace.Turn) record.Turn { return record.Turn(t) })
	d.WrongTurn, d.Steps = result.wrongTurn, result.Trace.Steps
	return d
}

func convert[A, B any](from []A, f func(A) B) (to []B) {
	for _, a := range from {
		to = append(to, f(a))
	}
	return to
}
