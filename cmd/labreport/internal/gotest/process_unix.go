//go:build unix

package gotest

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// isolate gives the go command a process group of its own. The go command passes
// no signal on, so only that group reaches the test binaries.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// signalAll interrupts or kills the go command and its children.
func signalAll(p *os.Process, hard bool) {
	s := syscall.SIGINT
	if hard {
		s = syscall.SIGKILL
	}
	_ = syscall.Kill(-p.Pid, s) // they may have ended
}

// shareSuspension makes Ctrl-Z and fg act on the group as well, so that no calls
// are paid for while labreport sleeps.
func shareSuspension(p *os.Process) (end func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTSTP, syscall.SIGCONT)
	go func() {
		for s := range signals {
			_ = syscall.Kill(-p.Pid, s.(syscall.Signal))
			if s == syscall.SIGTSTP {
				_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
