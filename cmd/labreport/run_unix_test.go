//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
)

const botTests = `package bot

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
)

func cases() (all labtest.Cases) {
	for i := range 4 {
		all = append(all, labtest.Case[string, string]{
			Name: fmt.Sprint("case ", i), Input: fmt.Sprint(i), Expected: fmt.Sprint(i)})
	}
	return all
}

func echo(ctx context.Context, in string) (string, error) {
	if ready := os.Getenv("HANG"); ready != "" && in == "3" {
		os.WriteFile(ready, nil, 0o644)
		<-ctx.Done()
		return "", ctx.Err()
	}
	return in, nil
}

func wrong(_ context.Context, in string) (string, error) {
	log.Print("asked ", in)
	return "no", nil
}

func down(context.Context, string) (string, error) { return "", errors.New("down") }

func TestEcho(t *testing.T) { labtest.Eval(t, echo, cases(), nil, labtest.Concurrency(1)) }

func TestWrong(t *testing.T) { labtest.Eval(t, wrong, cases(), nil) }

func TestGate(t *testing.T) { labtest.Eval(t, wrong, cases(), nil, labtest.Gate("score >= 0.5")) }

func TestDown(t *testing.T) {
	t.Run("inner", func(t *testing.T) { labtest.Eval(t, down, cases(), nil) })
}

func TestTwoFaults(t *testing.T) {
	labtest.Eval(t, wrong, cases(), nil)
	t.Error("a fault of its own")
}
`

func (d *desk) results(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(d.dir, pattern))
	require.NoError(d.tb, err)
	return paths
}

func TestRunWithGo(t *testing.T) {
	t.Parallel()
	m := testkit.NewModule(t, map[string]string{"bot/bot_test.go": botTests})

	t.Run("saves what it reports", func(t *testing.T) {
		d := &desk{tb: t, dir: m.Dir, module: m}
		result := d.run(0, "run", "-run", "Echo", "./...", "-o", "also.json", "-require", "TestEcho")
		assert.Contains(t, result.Stdout, "PASS  TestEcho  every case passed")
		assert.NotContains(t, result.Stderr, "\x1b")
		assert.Contains(t, d.read("results/.gitignore"), "*")
		saved := d.results("results/*/*")
		require.Len(t, saved, 2)
		for _, file := range append(saved, "also.json") {
			assert.Equal(t, result.Stdout, d.run(0, file).Stdout)
		}
	})

	t.Run("tells each failure once", func(t *testing.T) {
		d := &desk{tb: t, dir: m.Dir, module: m, env: []string{"LABTEST_RESULTS=failures"}}
		out := d.run(1, "run", "./bot").Stdout
		assert.Equal(t, 1, strings.Count(out, "\nFAIL  TestTwoFaults failed"), out)
		assert.Contains(t, out, "a fault of its own")
		assert.Equal(t, 3, strings.Count(out, "case 0 (score 0)"), out)
		assert.NotRegexp(t, `Test(Wrong|Gate|Down)\S* (failed|has)`, out)

		saved := d.results("failures/*/report.json")[0]
		assert.Contains(t, d.run(1, saved, "-name", "TestEcho").Stdout, "\nFAIL  TestTwoFaults failed")
		d.run(3, "run", "./bot", "-run", "Down")
	})

	t.Run("keeps the finished cases when interrupted", func(t *testing.T) {
		ready := filepath.Join(t.TempDir(), "ready")
		d := &desk{tb: t, dir: m.Dir, module: m, env: []string{"HANG=" + ready, "LABTEST_RESULTS=cut"}}
		var stdout bytes.Buffer
		cmd := d.command("run", "-run", "Echo", "-timeout", "2m", "./...")
		cmd.Stdout = &stdout
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool { _, err := os.Stat(ready); return err == nil }, 2*time.Minute,
			10*time.Millisecond)
		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		_ = cmd.Wait()
		require.Equal(t, 3, cmd.ProcessState.ExitCode(), stdout.String())
		assert.Contains(t, stdout.String(), "3 of 4 passed")

		saved, err := filepath.Rel(m.Dir, d.results("cut/*/report.json")[0])
		require.NoError(t, err)
		d.env = []string{"LABTEST_RESUME=" + saved}
		assert.Contains(t, d.run(0, "run", "-run", "Echo", "-timeout", "2m", "./...").Stdout, "3 trials reused")
	})

	t.Run("passes on go's complaints", func(t *testing.T) {
		d := &desk{tb: t, dir: m.Dir, module: m, env: []string{"LABTEST_RESULTS=none"}}
		assert.Contains(t, d.run(2, "run", "-count=x").Stderr, "invalid value")
		assert.Empty(t, d.results("none/*/*"))
		assert.Contains(t, d.run(1, "run", "./absent").Stdout, "directory not found")
	})
}

// standIn puts a script in the place of the go command.
func (d *desk) standIn(script string) {
	path := filepath.Join(d.dir, d.write("bin/go", "#!/bin/sh\n"+script))
	require.NoError(d.tb, os.Chmod(path, 0o755))
	d.env = append(d.env, "PATH="+filepath.Dir(path)+":"+os.Getenv("PATH"))
}

func TestRunUsesTheExitCode(t *testing.T) {
	for ending, exit := range map[string]int{"exit 0": 0, "echo trouble >&2; exit 1": 1, "kill -9 $$": 3} {
		d := newDesk(t)
		d.write("whole", streamtest.Of(run("TestBot", "pp")))
		d.standIn("cat whole; " + ending)
		d.run(exit, "run")
		d.run(exit, d.results("results/*/report.json")...)
	}
}

func TestRunHandsOnArguments(t *testing.T) {
	d := newDesk(t)
	d.standIn(`echo "$@" "$LABTEST_RESUME" "$LABTEST_RESULTS" >&2`)
	d.env = append(d.env, "LABTEST_RESUME=old.json", "LABTEST_RESULTS=out")
	result := d.run(3, "run", "-tags", "live", "--tag=a=b", "./...", "-o", "r.txt", "-count=3", "-args", "-name", "x")
	assert.Regexp(t, `^test -json -count=1 -tags live ./... -count=3 -args -name x /\S+/old.json /\S+/out\n`,
		result.Stderr)
}

// A limit on the size of files fails a write as a full disk does.
func TestAFullDisk(t *testing.T) {
	d := newDesk(t)
	d.stream("whole", run("TestBot", "pp", outputsOf(50_000)))
	d.write("out/report.json", "the old report")
	d.standIn("cat whole")
	cmd := d.command("run", "-o", "out/report.json")
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 8; exec "$0" "$@"`}, cmd.Args...)
	out, _ := cmd.CombinedOutput()

	assert.Equal(t, 2, cmd.ProcessState.ExitCode())
	assert.Contains(t, string(out), "PASS  TestBot", "the run is still reported")
	assert.Contains(t, string(out), "cannot save the stream")
	assert.Contains(t, string(out), "cannot write out/report.json")
	assert.Equal(t, "the old report", d.read("out/report.json"))
	assert.Len(t, d.results("out/*"), 1)
	d.run(3, d.results("results/*/*")...)
}

func TestAPipeIsReadOnThroughCtrlC(t *testing.T) {
	cmd := newDesk(t).command()
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	messages, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())

	// No pipe holds this much, so labreport is reading once it has been written.
	_, err = io.WriteString(in, strings.Repeat("go: downloading\n", 100_000))
	require.NoError(t, err)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	_, err = messages.Read(make([]byte, 1))
	require.NoError(t, err)
	_, err = io.WriteString(in, streamtest.Of(run("TestBot", "pp")))
	require.NoError(t, err)
	in.Close()
	_ = cmd.Wait()
	assert.Equal(t, 3, cmd.ProcessState.ExitCode())
	assert.Contains(t, stdout.String(), "PASS  TestBot")
}
