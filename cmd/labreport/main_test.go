package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
)

// The test binary is labreport itself under this variable, which saves a link.
const beMain = "LABREPORT_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(beMain) != "" {
		os.Unsetenv(beMain)
		main()
		return
	}
	m.Run()
}

// A desk is a folder in which labreport is run.
type desk struct {
	tb     testing.TB
	dir    string
	env    []string
	module *testkit.Module // nil unless dir is one
}

func newDesk(tb testing.TB) *desk { return &desk{tb: tb, dir: tb.TempDir()} }

func (d *desk) write(name, content string) string {
	path := filepath.Join(d.dir, name)
	require.NoError(d.tb, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(d.tb, os.WriteFile(path, []byte(content), 0o644))
	return name
}

func (d *desk) stream(name string, runs ...*record.Run) string {
	return d.write(name, streamtest.Of(runs...))
}

func (d *desk) read(name string) string {
	data, err := os.ReadFile(filepath.Join(d.dir, name))
	require.NoError(d.tb, err)
	return string(data)
}

func (d *desk) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(d.tb, err)
	cmd := exec.Command(self, args...)
	cmd.Dir = d.dir
	// The race detector would sleep for a second at every exit.
	cmd.Env = append(cmd.Environ(), beMain+"=1", "GORACE=atexit_sleep_ms=0", "GOWORK=off", "TZ=UTC",
		"LABTEST_RESULTS=", "LABTEST_RESUME=", "LABTEST_SHARD=", "LABTEST_UPDATE=")
	if d.module != nil {
		cmd.Env = append(cmd.Env, d.module.GoFlags())
	}
	cmd.Env = append(cmd.Env, d.env...)
	return cmd
}

// pipe runs labreport on some input, and demands an exit code.
func (d *desk) pipe(exit int, stdin string, args ...string) testkit.Result {
	d.tb.Helper()
	cmd := d.command(args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	_ = cmd.Run()
	require.Equal(d.tb, exit, cmd.ProcessState.ExitCode(), "labreport %v\n%s%s", args, &stdout, &stderr)
	return testkit.Result{Stdout: stdout.String(), Stderr: stderr.String(), Exit: exit}
}

func (d *desk) run(exit int, args ...string) testkit.Result {
	d.tb.Helper()
	return d.pipe(exit, "", args...)
}

// document is a report or a diff, as another program would read it.
type document struct {
	Verdict string
	Note    string `json:"verdict_note"`
	Commit  string
	Repeats []record.Repeat
	Runs    []struct {
		Name, Agent, Verdict string
		Note                 string `json:"verdict_note"`
		Metrics              json.RawMessage
		Changes              record.Changes
		Cases                []struct {
			Name, Actual string
			Index        int
			Old, New     struct{ Actual string }
		}
	}
}

func decode[T any](tb testing.TB, text string) (v T) {
	tb.Helper()
	require.NoError(tb, json.Unmarshal([]byte(text), &v), text)
	return v
}

func (d *desk) json(exit int, args ...string) document {
	d.tb.Helper()
	return decode[document](d.tb, d.run(exit, append(args, "-format", "json")...).Stdout)
}

var (
	run   = streamtest.Run
	shard = streamtest.Shard
	tag   = streamtest.Tag
)
