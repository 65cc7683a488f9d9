package capture_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/capture"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// conversations returns tau-bench's, or one made-up conversation of so many turns.
func conversations(tb testing.TB, which string) (logs [][]json.RawMessage) {
	turns, err := strconv.Atoi(which)
	if err != nil {
		for _, log := range tauBench(tb) {
			var messages []json.RawMessage
			require.NoError(tb, json.Unmarshal(log, &messages))
			logs = append(logs, messages)
		}
		return logs
	}
	var messages []json.RawMessage
	for i := range turns {
		for _, m := range []string{says("user", fmt.Sprint("order ", i)), find, result("1", fmt.Sprint(i*i)), done} {
			messages = append(messages, json.RawMessage(m))
		}
	}
	return append(logs, messages)
}

// evalConversations is what a child process does.
func evalConversations(t *testing.T, which string) {
	logs := conversations(t, which)
	var cases labtest.Dataset[int, string]
	for i := range logs {
		cases = append(cases, labtest.Case[int, string]{Input: i, Expected: "done"})
	}
	labtest.Eval(t, func(ctx context.Context, i int) (string, error) {
		if which == "uncaptured" {
			ctx = t.Context()
		}
		return "done", hold(ctx, logs[i], func(ctx context.Context, request, reply string) error {
			_, err := post(ctx, ok(reply), chatURL, request)
			return err
		})
	}, cases, score.Exact())
}

// child returns the command that runs evalConversations as go test -json does.
func child(which string) []string {
	return []string{"CONVERSATIONS=" + which,
		"go", "tool", "test2json", "-t", "-p", "example.com/user",
		os.Args[0], "-test.v=test2json", "-test.run=^TestStoredSize$"}
}

func TestStoredSize(t *testing.T) {
	if which := os.Getenv("CONVERSATIONS"); which != "" {
		evalConversations(t, which)
		return
	}
	m, labreport := here(t), testkit.Labreport(t)
	sizes := func(t *testing.T, which string, modelCalls int) (stream, report int) {
		events := m.Run(child(which)...)
		require.Zero(t, events.Exit, events.Stderr)
		saved := m.Pipe(events.Stdout, labreport, "-format=json")
		require.Zero(t, saved.Exit, saved.Stderr)
		require.Equal(t, modelCalls, strings.Count(strings.ReplaceAll(saved.Stdout, " ", ""), `"kind":"model"`))
		t.Logf("%s: the stream has %d bytes and the report %d", which, len(events.Stdout), len(saved.Stdout))
		return len(events.Stdout), len(saved.Stdout)
	}
	t.Run("in line with the length", func(t *testing.T) {
		shortStream, shortReport := sizes(t, "40", 80)
		longStream, longReport := sizes(t, "400", 800)
		assert.Less(t, longStream, 11*shortStream)
		assert.Less(t, longReport, 11*shortReport)
	})
	t.Run("tau-bench", func(t *testing.T) {
		tauBench(t) // skips without the data
		stream, report := sizes(t, "tau-bench", 1381)
		assert.LessOrEqual(t, stream, 4_000_000)
		assert.LessOrEqual(t, report, 4_000_000)
	})
}

// here returns a place to run commands, in this package's folder.
func here(tb testing.TB) *testkit.Module {
	m := testkit.NewModule(tb, nil)
	dir, err := os.Getwd()
	require.NoError(tb, err)
	m.Dir = dir
	return m
}

// BenchmarkCPU gives what capture adds to a model call of tau-bench under -json.
func BenchmarkCPU(b *testing.B) {
	m := here(b)
	cpu := func(which string) time.Duration {
		cmd := m.Command(child(which)...)
		require.NoError(b, cmd.Run())
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	tauBench(b)
	var added []time.Duration
	for b.Loop() {
		added = append(added, cpu("tau-bench")-cpu("uncaptured"))
	}
	slices.Sort(added)
	b.ReportMetric(float64(added[len(added)/2].Microseconds())/1381, "added-cpu-µs/model-call")
}

// BenchmarkLatency times a model call of tau-bench's mean size, as the agent feels it.
func BenchmarkLatency(b *testing.B) {
	body := request(says("user", strings.Repeat("word ", 2600)))
	whole := ok(completion(says("assistant", strings.Repeat("word ", 100))))
	for name, row := range map[string]struct {
		transport http.RoundTripper
		inEval    bool
	}{
		"bare":            {whole, false},
		"outside an eval": {capture.Transport(whole), false},
		"in an eval":      {capture.Transport(whole), true},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ctx := b.Context()
				if row.inEval {
					ctx = trace.Record(ctx)
				}
				req, _ := http.NewRequestWithContext(ctx, http.MethodPost, chatURL, strings.NewReader(body))
				resp, _ := row.transport.RoundTrip(req)
				_, _ = io.Copy(io.Discard, resp.Body)
				resp.Body.Close()
			}
		})
	}
}
