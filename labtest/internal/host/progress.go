package host

import (
	"fmt"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
)

// flushEvery bounds how long a finished case waits for its batch to fill, and
// so how much a kill can lose.
const flushEvery = 200 * time.Millisecond

func progressLine(e *engine.Engine, planned int, elapsed time.Duration) string {
	passed, wrong := e.Ended(record.Passed), e.Ended(record.Wrong)
	errors := e.Ended(record.Errored) + e.Ended(record.Panicked)
	done := passed + wrong + errors
	text := fmt.Sprintf("%s of %s done in %v: %s passed, %s wrong, %s", explain.Count(done), explain.Count(planned),
		elapsed.Round(time.Second), explain.Count(passed), explain.Count(wrong), explain.Plural(errors, "error"))
	if done > 0 {
		left := time.Duration(float64(elapsed) * float64(planned-done) / float64(done))
		text += fmt.Sprintf("; about %v left", left.Round(time.Second))
	}
	return text
}

// showProgress flushes records and, under -v, logs progress at growing intervals.
func (h *Host) showProgress(e *engine.Engine) (stop func()) {
	planned := e.Runs()[0].Planned * len(e.Runs())
	if h.inBubble || !testing.Verbose() {
		return func() {}
	}
	quit, tick := make(chan struct{}), time.Tick(flushEvery)
	go func() {
		for start, due := time.Now(), time.Second; ; {
			select {
			case <-quit:
				return
			case <-tick:
			}
			for _, w := range h.writers {
				w.Flush()
			}
			if elapsed := time.Since(start); elapsed >= due {
				due = elapsed + min(elapsed, 30*time.Second)
				fmt.Fprintln(h.tb.Output(), progressLine(e, planned, elapsed))
			}
		}
	}()
	return func() { quit <- struct{}{} } // a send, so that nothing is logged after it
}
