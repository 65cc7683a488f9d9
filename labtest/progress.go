package labtest

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
)

// flushEvery bounds how long a finished case waits for its batch to fill, and
// so how much a kill can lose.
const flushEvery = 200 * time.Millisecond

// progress counts ended calls by their status.
type progress [record.Passed + 1]atomic.Int64

func (p *progress) add(s record.Status) { p[s].Add(1) }

func (p *progress) line(planned int, elapsed time.Duration) string {
	passed, wrong := int(p[record.Passed].Load()), int(p[record.Wrong].Load())
	errors := int(p[record.Errored].Load() + p[record.Panicked].Load())
	done := passed + wrong + errors
	text := fmt.Sprintf("%s of %s done in %v: %s passed, %s wrong, %s", explain.Count(done), explain.Count(planned),
		elapsed.Round(time.Second), explain.Count(passed), explain.Count(wrong), explain.Plural(errors, "error"))
	if done > 0 {
		left := time.Duration(float64(elapsed) * float64(planned-done) / float64(done))
		text += fmt.Sprintf("; about %v left", left.Round(time.Second))
	}
	return text
}

// watch flushes records and, under -v, shows progress at growing intervals.
func (e *engine[I, O]) watch() (stop func()) {
	s := e.stage
	if s.tb == nil || s.bench != nil || s.bubbled || !testing.Verbose() {
		return func() {}
	}
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		ticker := time.NewTicker(flushEvery)
		defer ticker.Stop()
		for start, due := time.Now(), time.Second; ; {
			select {
			case <-quit:
				return
			case <-ticker.C:
			}
			for _, l := range e.lanes {
				if l.writer != nil {
					l.writer.Flush()
				}
			}
			if elapsed := time.Since(start); elapsed >= due {
				due = elapsed + min(elapsed, 30*time.Second)
				fmt.Fprintln(s.tb.Output(), e.progress.line(e.plan.Planned*len(e.lanes), elapsed))
			}
		}
	}()
	return func() {
		close(quit)
		<-done
	}
}
