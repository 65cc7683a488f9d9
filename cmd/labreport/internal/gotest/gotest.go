// Package gotest runs go test for labreport, and shows and saves what happens.
package gotest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/skipped"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/scenario"
)

// The files in the folder of one labreport run.
const (
	StreamFile = "stream.jsonl"
	ReportFile = "report.json"
	// FailuresFile is a report of the cases that run -failed has yet to see pass.
	FailuresFile = "failures.json"
)

// ResultsFolder returns the folder that holds the folders of all runs.
func ResultsFolder() string { return cmp.Or(os.Getenv("LABTEST_RESULTS"), "results") }

// MayBeARun reports whether a file may hold a report or a stream. It passes over
// the list of labreport run -failed, which only has a report's form.
func MayBeARun(name string) bool {
	isJSON := slices.Contains([]string{".json", ".jsonl"}, strings.ToLower(path.Ext(name)))
	return isJSON && path.Base(name) != FailuresFile
}

// FinalForm returns the report that takes the place of a stream when its run ends.
// Any other name, which is slash-separated, stays as it is.
func FinalForm(name string) string {
	if path.Base(name) == StreamFile {
		return path.Join(path.Dir(name), ReportFile)
	}
	return name
}

// A Result is what came of one go test.
type Result struct {
	Report *record.Report
	Folder string
	// Unsaved is why the stream could not be saved whole. The report is whole.
	Unsaved error
}

// Run runs go test with args and further variables, each NAME=value, and shows
// its progress on the screen. It returns an error if go test cannot start or does
// not understand its arguments.
func Run(args Args, env []string, spool *record.Spool, screen *Screen) (*Result, error) {
	cmd, err := command(args, env)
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

	// By its time, labreport view tells a run that is waiting from one that was killed.
	defer every(2*time.Second, func(now time.Time) { _ = os.Chtimes(file.Name(), now, now) })()
	var skips []stream.Skip
	watch := stream.Watcher{
		Run: screen.Run, Tests: screen.Tests, Skipped: func(s stream.Skip) { skips = append(skips, s) },
	}
	report, interrupted, err := follow(cmd, saved, spool, screen, watch)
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
	explained := report.Tests.Failed > 0 || slices.ContainsFunc(report.Problems, func(p record.Problem) bool {
		return !p.Provisional && p.Kind == ""
	})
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
	report.Problems = append(report.Problems, skipped.Evals(skips, args.list)...)
	report.Commit = commit
	if unsaved != nil {
		unsaved = fmt.Errorf("cannot save the stream: %w", unsaved)
	}
	return &Result{report, folder, unsaved}, nil
}

// every calls do at intervals, until stop has returned.
func every(interval time.Duration, do func(now time.Time)) (stop func()) {
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(interval); ; {
			select {
			case now := <-tick:
				do(now)
			case <-done:
				return
			}
		}
	}()
	return func() { done <- struct{}{} }
}

func command(args Args, env []string) (*exec.Cmd, error) {
	cmd := exec.Command("go", append([]string{"test", "-json", "-count=1"}, args.words...)...)
	cmd.Dir = args.dir
	cmd.Env = cmd.Environ()
	// Each test runs in its package's folder, but the user meant this one.
	for _, name := range []string{"LABTEST_RESUME", "LABTEST_RESULTS"} {
		if value := os.Getenv(name); value != "" {
			absolute, err := filepath.Abs(value)
			if err != nil {
				return nil, err
			}
			cmd.Env = append(cmd.Env, name+"="+absolute)
		}
	}
	cmd.Env = append(cmd.Env, env...)
	return cmd, nil
}

// follow runs cmd to its end, and reads its output as a stream.
func follow(cmd *exec.Cmd, saved io.Writer, spool *record.Spool, screen *Screen, watch stream.Watcher) (
	report *record.Report, interrupted bool, err error,
) {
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

	report, err = stream.Follow(io.TeeReader(out, saved), spool, watch)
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
