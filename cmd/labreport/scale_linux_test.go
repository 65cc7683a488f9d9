package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
)

// cost runs a command on a stream that is never stored, and returns the CPU
// seconds and the most megabytes of memory that it took.
func cost(tb testing.TB, cmd *exec.Cmd, fill func(*streamtest.Stream)) (seconds, megabytes float64) {
	in, err := cmd.StdinPipe()
	require.NoError(tb, err)
	require.NoError(tb, cmd.Start())
	if fill != nil {
		w := bufio.NewWriterSize(in, 64<<10)
		streamtest.Write(w, fill)
		require.NoError(tb, w.Flush())
	}
	in.Close()
	require.NoError(tb, cmd.Wait())
	state := cmd.ProcessState
	return (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// peaks returns the memory that n cases of 150 KB take: from a stream to text and
// JSON, and from that JSON to JSON again.
func peaks(tb testing.TB, n int) (fromStream, fromReport float64) {
	d := newDesk(tb)
	_, fromStream = cost(tb, d.command("-o", "report.json"), func(s *streamtest.Stream) {
		s.Eval(run("TestBot", strings.Repeat("pw", n/2), outputsOf(150_000)))
	})
	info, err := os.Stat(filepath.Join(d.dir, "report.json"))
	require.NoError(tb, err)
	require.Greater(tb, info.Size(), int64(n)*150_000)
	_, fromReport = cost(tb, d.command("report.json", "-format", "json"), nil)
	return fromStream, fromReport
}

// BenchmarkBesideGotestsum reports how many times as much gotestsum takes. It
// comes first, because a child's peak memory starts from its parent's.
func BenchmarkBesideGotestsum(b *testing.B) {
	gotestsum, err := exec.LookPath("gotestsum")
	if err != nil {
		b.Skip("gotestsum is not on the PATH")
	}
	d := newDesk(b)
	file, err := os.Create(filepath.Join(d.dir, "tests.jsonl"))
	require.NoError(b, err)
	w := bufio.NewWriter(file)
	streamtest.Write(w, func(s *streamtest.Stream) {
		s.Eval(run("TestBot", "p"))
		for i := range 3_000 {
			parent := fmt.Sprint("TestTable", i)
			s.Start(parent)
			for j := range 100 {
				s.Test(fmt.Sprint(parent, "/row_", j), "pass", "    table_test.go:12: a line of the log\n")
			}
			s.End(parent, "pass")
		}
	})
	require.NoError(b, w.Flush())
	require.NoError(b, file.Close())

	for b.Loop() {
		ourCPU, ourMemory := cost(b, d.command(file.Name()), nil)
		theirCPU, theirMemory := cost(b, exec.Command(gotestsum, "--raw-command", "--", "cat", file.Name()), nil)
		b.ReportMetric(theirCPU/ourCPU, "x-cpu")
		b.ReportMetric(theirMemory/ourMemory, "x-memory")
		b.ReportMetric(ourCPU, "cpu-s")
		b.ReportMetric(ourMemory, "MB")
	}
}

func BenchmarkLongOutputs(b *testing.B) {
	for b.Loop() {
		fromStream, fromReport := peaks(b, 20_000)
		b.ReportMetric(fromStream, "stream-MB")
		b.ReportMetric(fromReport, "report-MB")
	}
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func TestMemoryDoesNotGrowWithOutputs(t *testing.T) {
	if testing.Short() {
		t.Skip("moves some hundred megabytes")
	}
	// The peak is read while the last cases are still to be written, since the one
	// in a child's resource usage starts from its parent's.
	peak := func(n int) int {
		cmd := newDesk(t).command("-format", "json")
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		require.NoError(t, cmd.Start())
		w := bufio.NewWriterSize(in, 64<<10)
		streamtest.Write(w,
			func(s *streamtest.Stream) { s.Eval(run("TestBot", strings.Repeat("p", n), outputsOf(150_000))) })
		require.NoError(t, w.Flush())
		in.Close()
		_, err := io.CopyN(io.Discard, out, int64(n-3)*150_000)
		require.NoError(t, err)
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		require.NoError(t, err)
		_, _ = io.Copy(io.Discard, out)
		require.NoError(t, cmd.Wait())
		kb, _ := strconv.Atoi(string(peakLine.FindSubmatch(status)[1]))
		return kb << 10
	}
	const few, more = 120, 400
	assert.Less(t, peak(few+more)-peak(few), more*150_000/2)
}
