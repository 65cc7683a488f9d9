package gotest

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	// grace is how long tests get to record their finished cases and end.
	grace = 20 * time.Second
	// One key press can arrive twice, since go tool passes signals on.
	echo = 300 * time.Millisecond
)

// MarkInterrupted notes that Ctrl-C or a signal cut the report short. That comes
// first, as the cause of its other problems.
func MarkInterrupted(report *record.Report) {
	problem := record.Problem{Verdict: scenario.Inconclusive, Note: "interrupted before go test had ended"}
	report.Problems = slices.Insert(report.Problems, 0, problem)
}

// OnInterrupt keeps Ctrl-C from ending the process, so that it can still report.
// It says so on w and calls ask; on a second Ctrl-C, or if release is not called
// soon, it calls force. Release reports whether there was an interrupt.
func OnInterrupt(w io.Writer, ask, force func()) (release func() bool) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	released, interrupted := make(chan struct{}), make(chan bool, 1)
	go func() {
		select {
		case <-released:
			interrupted <- len(signals) > 0
			return
		case <-signals:
			interrupted <- true
		}
		ask()
		fmt.Fprintln(w, "labreport: waiting for the tests to keep their finished cases; Ctrl-C again stops at once")
		for first, timeout := time.Now(), time.After(grace); ; {
			select {
			case <-released:
				return
			case <-signals:
				if time.Since(first) < echo {
					continue
				}
			case <-timeout:
			}
			force()
			return
		}
	}()
	return func() bool {
		close(released)
		was := <-interrupted
		if !was { // otherwise a late echo would cost the report
			signal.Stop(signals)
		}
		return was
	}
}
