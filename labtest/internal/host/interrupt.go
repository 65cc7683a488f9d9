package host

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

var errInterrupted = errors.New("interrupted")

// interrupts coordinates the runs of parallel tests: on Ctrl-C each stops
// and reports, and the last to do so lets the signal end the process.
var interrupts struct {
	sync.Mutex
	running int
	caught  os.Signal
	raised  chan struct{} // closed if the process outlives the signal
}

// catchInterrupt turns Ctrl-C and SIGTERM into a call of cancel until release
// is called. After such a signal release ends the process, and returns only if
// the program handles the signal itself.
func catchInterrupt(cancel context.CancelCauseFunc) (release func()) {
	signals := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	interrupts.Lock()
	interrupts.running++
	if interrupts.caught != nil {
		cancel(errInterrupted)
	}
	interrupts.Unlock()

	watched := make(chan struct{})
	go func() {
		defer close(watched)
		for sig := range signals {
			interrupts.Lock()
			if interrupts.caught == nil {
				interrupts.caught, interrupts.raised = sig, make(chan struct{})
			}
			interrupts.Unlock()
			cancel(errInterrupted)
		}
	}()

	return func() {
		signal.Stop(signals)
		close(signals)
		<-watched

		interrupts.Lock()
		interrupts.running--
		raised := interrupts.raised
		if raised != nil && interrupts.running == 0 {
			select {
			case <-raised:
			default:
				raise(interrupts.caught)
				close(raised)
			}
		}
		interrupts.Unlock()
		if raised != nil {
			<-raised
		}
	}
}

func raise(sig os.Signal) {
	self, err := os.FindProcess(os.Getpid())
	if err != nil || self.Signal(sig) != nil {
		os.Exit(130) // Windows cannot send it; this is a shell's code for Ctrl-C
	}
	time.Sleep(time.Second) // delivery is not immediate
}
