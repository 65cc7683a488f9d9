//go:build unix

package endtoend

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// signalAfter runs go test in a process group of its own, and signals the group
// as a terminal would once the agent has been called n times.
func (u user) signalAfter(n int, sig syscall.Signal, words ...string) (stdout string, exit int) {
	cmd := u.Command(u.command(words...)...)
	var out bytes.Buffer
	cmd.Stdout, cmd.SysProcAttr = &out, &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(cmd.Env, "GOTMPDIR="+u.t.TempDir()) // a killed go command leaves its files
	require.NoError(u.t, cmd.Start())
	assert.Eventually(u.t, func() bool {
		calls, _ := os.ReadFile(filepath.Join(u.Dir, "calls.txt"))
		return bytes.Count(calls, []byte("\n")) >= n
	}, 5*time.Minute, 5*time.Millisecond)
	require.NoError(u.t, syscall.Kill(-cmd.Process.Pid, sig))
	_ = cmd.Wait()
	return out.String(), cmd.ProcessState.ExitCode()
}

func TestInterruptKeepsFinishedCasesAndEndsTheProcess(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	// The gate holds whatever the last two cases would have done.
	words := []string{"SCRIPT=rrrhr", "GATES=score >= 0.5", "OPTIONS=serial"}
	stream, exit := u.signalAfter(8, syscall.SIGINT, append(words, "-run=TestParallel", "-parallel=2", "-json")...)
	assert.NotZero(t, exit)
	assert.Contains(t, printed(stream), "signal: interrupt")
	r := u.report(stream)
	assert.Equal(t, 3, r.Exit, r.Note)
	require.Len(t, r.Runs, 2)
	for _, run := range r.Runs {
		assert.Equal(t, "inconclusive", run.Verdict)
		assert.Subset(t, run.Metrics, map[string]float64{"passed": 3, "errors": 2})
	}

	u.calls()
	text, exit := u.signalAfter(4, syscall.SIGINT, append(words, "-run=TestEval|TestPasses")...)
	assert.NotZero(t, exit)
	assert.Contains(t, text, "3 of 5 passed")
	assert.Len(t, u.calls(), 4, "no later test ran")
}

func TestInterruptNeverPassesWhateverTheNoteSays(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	stream, _ := u.signalAfter(4, syscall.SIGINT, "SCRIPT=rrrh", "TAG=interrupted",
		"GATES=score[kind=interrupted] >= 0.5", "OPTIONS=serial", "-run=TestEval", "-json")
	assert.Equal(t, "inconclusive", u.report(stream).Runs[0].Verdict)
}

func TestKilledRunResumesToTheSameScores(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	words := []string{"SCRIPT=" + strings.Repeat("sssw", 20),
		"GATES=score >= 0.7", "OPTIONS=serial", "-run=TestEval", "-json"}
	stream, _ := u.signalAfter(50, syscall.SIGKILL, words...)
	before := len(u.calls())
	killed := u.report(stream)
	assert.Equal(t, 3, killed.Exit)
	u.Write("killed.jsonl", stream)

	resumed := u.report(u.goTest(append([]string{"LABTEST_RESUME=killed.jsonl"}, words...)...).Stdout)
	after, reused := len(u.calls()), resumed.Runs[0].Reused
	t.Logf("%d calls before the kill, %d reused, %d after", before, reused, after)
	assert.Positive(t, reused)
	assert.Len(t, killed.Runs[0].Cases, reused, "every case that reached the stream is reused")
	assert.Equal(t, 80, reused+after)
	assert.Equal(t, u.report(u.test(words...).Stdout).scores(), resumed.scores())
}

func TestRerunCommandsWorkAsPrinted(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	names := []string{"a b", "a_b", "a/b", "it's (a) $x|[y]", "tab\there\x7f", "日本語 #01"}
	for wrong := range names {
		script := strings.Repeat("r", wrong) + "w" + strings.Repeat("r", len(names)-wrong-1)
		env, _ := u.split("SCRIPT="+script, "NAMES="+strings.Join(names, ";"))
		out := u.test(append(env, "-run=TestEval")...)
		rerun := regexp.MustCompile(`rerun one: (.*)`).FindStringSubmatch(out.Stdout)
		require.NotNil(t, rerun, out.Stdout)
		u.calls()
		assert.Equal(t, 1, u.Run(append(env, "sh", "-c", rerun[1])...).Exit)
		assert.Equal(t, []string{"w" + string(rune('0'+wrong))}, u.calls(), rerun[1])
	}
}
