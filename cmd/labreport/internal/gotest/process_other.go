//go:build !unix

package gotest

import (
	"os"
	"os/exec"
)

// A Windows console sends Ctrl-C to every process attached to it, so the tests
// need no help to hear it.

func isolate(*exec.Cmd) {}

func signalAll(p *os.Process, hard bool) {
	if hard {
		_ = p.Kill() // it may have ended
	}
}

func shareSuspension(*os.Process) (end func()) { return func() {} }
