package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/internal/pool"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// A result is one call's record, with the Go values behind it. This file is the
// one place where a call becomes a record.
type result struct {
	record.Case
	Values
}

// begin fills in a blank result with what is known of a slot before its call.
func (r *result) begin(p *plan, slot *record.Outcome) {
	r.Name, r.Subtest, r.Index, r.Trial, r.Tags = slot.Name, slot.Subtest, slot.Index, slot.Trial, slot.Tags
	r.Fingerprint, r.Metadata = slot.Fingerprint, slot.Metadata
	r.Baseline, r.BaselineNoise, r.Changed = slot.Baseline, slot.BaselineNoise, slot.Changed

	c, id := &p.Cases[r.Index], &p.ids[r.Index]
	r.Input, r.Source = id.input, c.source()
	if p.Kind.Scored() {
		r.Detail.Expected, r.Expected = id.expected, c.Expected
	}
	for _, answer := range c.Accepted {
		r.Accepted = append(r.Accepted, record.Text(answer))
	}
	r.expect(p.goldens[r.Index])
}

// expect replaces the expected output by a golden file's, unless that is nil. The
// digest changes with it, so that a result is not resumed once its golden has.
func (r *result) expect(golden any) {
	if golden != nil {
		r.Expected, r.Detail.Expected = golden, record.Text(golden)
		r.Metadata = record.Digest(hashText(uint64(r.Metadata), r.Detail.Expected))
	}
}

func (r *result) fail(status record.Status, err error) {
	r.Status, r.Err, r.Error = status, err, cmp.Or(err.Error(), "an error with no message")
}

// end returns what came of a call that the pool has finished with, and what
// was noted during it. stopped says why the run ended, if it did.
func (c *call) end(slot *record.Outcome, err error, stopped func() error) (*result, scope.Notes) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r, notes := &c.result, c.scope.Notes()
	r.begin(c.plan, slot)
	r.Live, r.Models = notes.Live, notes.Models
	c.addAgent(r, notes.Excluded)
	if t := reportedTo(c.judgeTrace); t != nil {
		r.JudgeUsage, r.Replayed = usageOf(t), r.Replayed || t.Replayed > 0
	}
	if err != nil {
		r.Unrecorded = notes.Unrecorded
		r.fail(c.fault(err, notes, stopped))
		return r, notes
	}
	r.Updated, r.Traced = len(notes.Updates) > 0, notes.Traced
	if c.plan.goldens[r.Index] == nil {
		r.expect(c.score.Expected)
	}
	r.addScore(&c.score)
	r.grade(c.plan.shared.Threshold)
	return r, notes
}

var noTrace trace.Trace

// addAgent adds the output, the trace and the times.
func (c *call) addAgent(r *result, excluded []scope.Excluded) {
	t := cmp.Or(c.trace(), &noTrace)
	if len(t.Steps) > 0 || t.Usage != (trace.Usage{}) || !t.FirstToken.IsZero() || t.Replayed > 0 {
		r.Trace, r.Steps, r.Counts, r.Usage, r.Replayed = t, t.Steps, countSteps(t.Steps), usageOf(t), t.Replayed > 0
	}
	if n := len(t.Turns); n > 0 && t.Turns[n-1].Error != "" && !c.answered {
		r.WrongTurn = n
	}
	if !c.answered {
		return
	}
	r.Answered, r.Actual, r.Detail.Actual = true, c.actual, c.actualText
	if c.saved != nil {
		r.LatencyMS, r.Untimed = milliseconds(c.latency), c.latency == 0
		if c.saved.FirstToken > 0 {
			r.FirstTokenMS = new(milliseconds(c.saved.FirstToken))
		}
		return
	}
	var all, early float64 // the time that was not the agent's, and that before its first token
	for _, work := range excluded {
		if all += work.TookMS; work.Early {
			early += work.TookMS
		}
	}
	r.LatencyMS = max(0, milliseconds(c.latency)-all) + milliseconds(t.Replayed)
	if !t.FirstToken.IsZero() {
		r.FirstTokenMS = new(milliseconds(t.FirstToken.Sub(c.start)) - early)
	}
}

func (r *result) addScore(got *score.Score) {
	r.Detail.Reason, r.Reason = got.Reason, got.Reason
	r.Score, r.Parts, r.Readable = got.Value, maps.Clone(got.Parts), got.Readable
	r.Label, r.WrongTurn, r.WrongStep = (*record.Label)(got.Label), got.Turn, got.Step
	for _, name := range got.Skipped {
		// A part may apply to one turn of a conversation and not to another.
		if _, scored := got.Parts[name]; !scored && !slices.Contains(r.Skipped, name) {
			r.Skipped = append(r.Skipped, name)
		}
	}
}

// grade marks a completed call as passed or wrong.
func (r *result) grade(threshold float64) {
	if r.Status = record.Wrong; Reaches(r.Score, threshold) {
		r.Status = record.Passed
	}
}

// Reaches reports whether a score passes at a threshold.
func Reaches(value, threshold float64) bool {
	const rounding = 1e-12 // a weighted mean of ones can fall this short of 1
	return value >= threshold*(1-rounding)
}

// fault says how a call that gave an error ended.
func (c *call) fault(err error, notes scope.Notes, stopped func() error) (record.Status, error) {
	if err == pool.ErrStopped { //nolint:errorlint // only the pool's own, not one that an agent wraps
		return record.Unreached, fmt.Errorf("not finished: %w", stopped())
	}
	crash, panicked := errors.AsType[*pool.Panic](err)
	if panicked && notes.Invalid != nil && crash.Value == any(notes.Invalid) {
		err, panicked = notes.Invalid, false // labtest.World has no other way to say no
	}
	if _, closing := errors.AsType[*tearDownError](err); c.judgeTrace != nil && !closing {
		err = fmt.Errorf("scorer: %w", err)
	}
	if panicked {
		return record.Panicked, fmt.Errorf("%w\n%s", err, userFrames(crash.Stack))
	}
	return record.Errored, err
}

// userFrames cuts a stack down to what lies between the panic and labtest.
func userFrames(stack string) string {
	lines := strings.Split(stack, "\n")
	start := slices.IndexFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "panic(") || strings.HasPrefix(line, "runtime.Goexit(")
	})
	end := slices.IndexFunc(lines, func(line string) bool {
		return strings.Contains(line, "/engine.(*call).") || strings.Contains(line, "/labtest.untypedAgent[")
	})
	if start < 0 || end < start+2 {
		return stack
	}
	return strings.Join(lines[start+2:end], "\n")
}

func countSteps(list []steps.Step) (n record.Counts) {
	for i := range list {
		switch s := &list[i]; s.Kind {
		case steps.Model:
			n.ModelCalls++
			n.Unreadable = n.Unreadable || s.Model != nil && s.Model.Unreadable
		case steps.Tool:
			if n.ToolCalls++; s.Error != "" {
				n.ToolErrors++
			}
		}
	}
	return n
}

func usageOf(t *trace.Trace) *record.Usage {
	if t.Usage == (trace.Usage{}) {
		return nil
	}
	return new(record.Usage(t.Usage))
}

// TraceOf returns the trace that a record holds.
func TraceOf(c *record.Case) trace.Trace {
	t := trace.FromSteps(c.Steps)
	if c.Usage != nil {
		t.Usage = trace.Usage(*c.Usage)
	}
	return t
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Duration is the inverse of a record's milliseconds.
func Duration(ms float64) time.Duration { return time.Duration(ms*float64(time.Millisecond) + 0.5) }
