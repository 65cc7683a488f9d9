// Package gotest runs go test for labreport, and shows and saves what happens.
package gotest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/stream"
	"github.com/golabtest/go-labtest/scenario"
)

// The files in the folder of one labreport run.
const (
	StreamFile = "stream.jsonl"
	ReportFile = "report.json"
)

// ResultsFolder returns the folder that holds the folders of all runs.
func ResultsFolder() string { return cmp.Or(os.Getenv("LABTEST_RESULTS"), "results") }

// A Result is what came of one go test.
type Result struct {
	Report *record.Report
	Folder string
	// Unsaved is why the stream could not be saved whole. The report is whole.
	Unsaved error
}

// Run runs go test with args, and shows its progress on the screen. It returns
// an error if go test cannot start or does not understand its arguments.
func Run(args []string, spool *record.Spool, screen *Screen) (*Result, error) {
	cmd, err := command(args)
	if err != nil {
		return nil, err
	}
	folder, err := scenario.NewRunFolder(ResultsFolder())
	if err != nil {
		return nil, fmt.Errorf("%w: set LABTEST_RESULTS to a folder that can be written", err)
	}
	file, err := os.Create(filepath.Join(folder, StreamFile))
	if err != nil {
		return nil, err
	}
	saved := &patientWriter{w: file}
	commit := commit(cmd.Dir)

	report, interrupted, err := follow(cmd, saved, spool, screen)
	unsaved := errors.Join(saved.err, file.Close())
	if err == nil && cmd.ProcessState.ExitCode() == 2 && saved.n == 0 {
		err = errors.New("go test did not accept its arguments")
	}
	if err != nil {
		if saved.n == 0 {
			_ = os.RemoveAll(folder) // nothing of value is in it
		}
		return nil, err
	}

	// A stream that is cut between two packages looks whole.
	explained := report.Tests.Failed > 0 || slices.ContainsFunc(report.Problems, func(p record.Problem) bool { return !p.Provisional })
	add := func(v scenario.Verdict, note string) {
		report.Problems = append(report.Problems, record.Problem{Verdict: v, Note: note, Output: screen.messages()})
	}
	switch state := cmd.ProcessState; {
	case interrupted:
		MarkInterrupted(report)
	case !state.Exited():
		add(scenario.Inconclusive, "go test was stopped ("+state.String()+")")
	case !state.Success() && (!explained || saved.n == 0):
		add(scenario.Fail, "go test failed ("+state.String()+")")
	}
	report.Commit = commit
	if unsaved != nil {
		unsaved = fmt.Errorf("cannot save the stream: %w", unsaved)
	}
	return &Result{report, folder, unsaved}, nil
}

func command(args []string) (*exec.Cmd, error) {
	// The go command takes -C only as its first flag.
	var dir string
	if len(args) > 1 && args[0] == "-C" {
		dir, args = args[1], args[2:]
	} else if len(args) > 0 && strings.HasPrefix(args[0], "-C=") {
		dir, args = args[0][len("-C="):], args[1:]
	}
	cmd := exec.Command("go", append([]string{"test", "-json", "-count=1"}, args...)...)
	cmd.Dir = dir
	cmd.Env = cmd.Environ()
	// Each test runs in its package's folder, but the user meant this one.
	for _, name := range []string{"LABTEST_RESUME", "LABTEST_RESULTS"} {
		if path := os.Getenv(name); path != "" {
			path, err := filepath.Abs(path)
			if err != nil {
				return nil, err
			}
			cmd.Env = append(cmd.Env, name+"="+path)
		}
	}
	return cmd, nil
}

// follow runs cmd to its end, and reads its output as a stream.
func follow(cmd *exec.Cmd, saved io.Writer, spool *record.Spool, screen *Screen) (report *record.Report, interrupted bool, err error) {
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, false, err
	}
	cmd.Stderr, cmd.WaitDelay = screen, grace
	isolate(cmd)
	started := make(chan struct{})
	stop := func(hard bool) {
		if <-started; cmd.Process != nil {
			signalAll(cmd.Process, hard)
		}
	}
	release := OnInterrupt(screen, func() { stop(false) }, func() { stop(true) })
	err = cmd.Start()
	close(started)
	if err != nil {
		release()
		return nil, false, fmt.Errorf("cannot start go test: %w", err)
	}
	defer shareSuspension(cmd.Process)()
	defer screen.show()()

	report, err = stream.Follow(io.TeeReader(out, saved), spool, screen)
	if err != nil {
		// What is being paid for is still worth saving.
		_, _ = io.Copy(saved, out)
	}
	if waitErr := cmd.Wait(); cmd.ProcessState == nil {
		err = waitErr
	}
	return report, release(), err
}

// A patientWriter keeps its first error for later, so that a full disk does not
// end a run.
type patientWriter struct {
	w   io.Writer
	n   int
	err error
}

func (p *patientWriter) Write(b []byte) (int, error) {
	if p.n += len(b); p.err == nil {
		_, p.err = p.w.Write(b)
	}
	return len(b), nil
}

// commit returns the commit that dir has checked out, or "".
func commit(dir string) string {
	cmd := exec.Command("git", "describe", "--always", "--abbrev=12", "--exclude=*", "--dirty")
	cmd.Dir = dir
	out, _ := cmd.Output() // a project need not use git
	return strings.TrimSpace(string(out))
}
