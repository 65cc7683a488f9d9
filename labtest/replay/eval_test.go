package replay_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

func questions(n int) (cases labtest.Cases) {
	for i := range n {
		cases.Add(labtest.Case[string, string]{Name: fmt.Sprint("q", i), Input: fmt.Sprint("question ", i),
			Expected: "reply"})
	}
	return cases
}

func TestEachTrialReplaysItsOwnReply(t *testing.T) {
	d, server := newDeck(t), standin.Serve(t, standin.Counter())
	answers := func(c *http.Client, key string) (got []any) {
		r := labtest.Eval(t, agent(c, llm.BaseURL(server.URL+"/v1"), llm.APIKey(key)), questions(1),
			score.Contains(), labtest.Repeat(5))
		for _, c := range r.Cases {
			got = append(got, c.Actual)
		}
		return got
	}
	recorded := answers(d.client("record"), key)
	assert.ElementsMatch(t, []any{"reply 1", "reply 2", "reply 3", "reply 4", "reply 5"}, recorded)
	assert.Equal(t, recorded, answers(d.client(""), "sk-another-key"))
	assert.Equal(t, recorded, answers(d.client(""), ""))
	assert.Equal(t, 5, server.Calls())
}

func TestASlowCallIsSlowOnReplay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDeck(t)
		run := func(c *http.Client) *labtest.Report {
			return must(labtest.Evaluate(t.Context(), agent(c),
				append(questions(3), labtest.Case[string, string]{Input: "question 0", Expected: "reply"}),
				score.Contains(), labtest.Gate("latency_p95_ms <= 1000")))
		}
		recorded := run(d.recorder(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(2 * time.Second)
			standin.Says("reply")(w, r)
		}))
		start := time.Now()
		replayed := run(d.player())
		assert.Zero(t, time.Since(start))
		for _, r := range []*labtest.Report{recorded, replayed} {
			assert.Equal(t, scenario.Fail, r.Verdict)
			assert.InDelta(t, 2000, r.Metrics.Float("latency_min_ms"), 1e-3)
			assert.InDelta(t, 2000, r.Metrics.Float("latency_max_ms"), 1e-3,
				"waiting for another case's recording is not counted twice")
		}
		assert.Contains(t, replayed.String(), "replayed")
	})
}

func TestAJudgeThatWasAskedAgainReplays(t *testing.T) {
	d := newDeck(t)
	run := func(c *http.Client) *labtest.Report {
		grader := judge.Rubric(llm.Anthropic("m", llm.BaseURL("http://127.0.0.1"), llm.APIKey(""),
			llm.HTTPClient(c)), "c")
		return labtest.Eval(t, func(context.Context, string) (string, error) { return "a", nil }, questions(1), grader)
	}
	run(d.recorder(standin.Sequence(standin.Says("Hm."), standin.Says("Hm."), standin.Says(`{"pass":true}`))))
	assert.Equal(t, 3.0*standin.TokensOut, run(d.player()).Metrics.Float("judge_tokens_out"))
}

// TestChild is a user's test, which the tests below run in processes of their own.
func TestChild(t *testing.T) {
	role := os.Getenv("REPLAY_CHILD")
	if role == "" {
		t.Skip("only runs as a child process")
	}
	var calls atomic.Int64
	c := replay.Client(t, replay.Transport(standin.Transport(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) > 10 && role == "killed" {
			_ = must(os.FindProcess(os.Getpid())).Kill()
			select {}
		}
		standin.Says("reply")(w, r)
	})))
	ask, cases, opts := agent(c), questions(100), []labtest.Option{labtest.Gate("score >= 0.2"), labtest.Concurrency(1)}
	switch role {
	case "more":
		must(agent(replay.Client(t, replay.Transport(standin.Transport(standin.Counter()))))(t.Context(),
			"a question since dropped"))
	case "early":
		opts = append(opts, labtest.StopEarly())
	case "budget":
		opts = append(opts, labtest.TokenBudget(1000))
	case "errors":
		cases[0].Input, ask = "", func(ctx context.Context, q string) (string, error) {
			if q == "" {
				return "", os.ErrInvalid
			}
			return agent(c)(ctx, q)
		}
	case "refused":
		_, _ = post(t.Context(), c, stubURL+"/unknown", "")
	case "gate":
		cases[0].Input, cases[0].Expected = "a new question", "something else"
		opts = append(opts, labtest.Gate("score >= 1"))
	case "fail", "skip", "panic":
		must(ask(inCase("q0"), "question 0"))
		map[string]func(){"fail": t.FailNow, "skip": t.SkipNow, "panic": func() { panic("boom") }}[role]()
	}
	labtest.Eval(t, ask, cases, score.Contains(), opts...)
}

type child struct{ *testkit.Module }

// run takes variables and flags in any order.
func (c child) run(role string, words ...string) testkit.Result {
	env, flags := []string{"REPLAY_CHILD=" + role,
		"GORACE=atexit_sleep_ms=0"}, []string{must(os.Executable()), "-test.v", "-test.run=^TestChild$"}
	for _, w := range words {
		if strings.HasPrefix(w, "-") {
			flags = append(flags, w)
		} else {
			env = append(env, w)
		}
	}
	return c.Run(append(env, flags...)...)
}

func (c child) recordings() []string {
	return must(filepath.Glob(filepath.Join(c.Dir, "testdata", "replay", "TestChild*", "*.calls.json")))
}

func TestPruning(t *testing.T) {
	c := child{testkit.NewModule(t, map[string]string{"empty.json": ""})}
	require.Zero(t, c.run("more", "LABTEST_REPLAY=record").Exit)
	require.Len(t, c.recordings(), 101)
	folder := filepath.Dir(c.recordings()[0])
	bystanders := []string{filepath.Join(folder, "notes.json"),
		filepath.Join(folder, "subtest", filepath.Base(c.recordings()[0]))}
	for _, path := range bystanders {
		c.Write(must(filepath.Rel(c.Dir, path)), "{}")
	}

	plain := c.run("all").Stdout
	assert.NotContains(t, plain, "pruned", "only on request")
	assert.Regexp(t, `stale recordings in \S+: 1; remove them with labreport update`, plain)
	assert.NotContains(t, c.run("all", "-test.run=TestChild/q1").Stdout, "stale")
	assert.NotContains(t, c.run("more").Stdout, "stale")
	for _, words := range [][]string{
		{"early"}, {"budget"}, {"errors"}, {"refused"}, {"fail"}, {"skip"}, {"panic"}, {"gate"},
		{"all", "-test.run=TestChild/q1"}, {"all", "-test.skip=TestChild/q1"},
		{"all", "-test.short"}, {"all", "-test.failfast"},
		{"all", "LABTEST_SHARD=0/2"}, {"all", "LABTEST_RESUME=empty.json"},
	} {
		got := c.run(words[0], append(words[1:], "LABTEST_REPLAY=prune")...)
		assert.Contains(t, got.Stdout, "pruned nothing", words)
		require.Len(t, c.recordings(), 101, words)
	}

	first := filepath.Join(folder, "q0.calls.json")
	assert.Contains(t, string(must(os.ReadFile(first))), "a new question", "a paid reply stays")

	const prunedOne = `pruned of stale recordings in \S+: 1\n`
	assert.Regexp(t, prunedOne, c.run("more", "LABTEST_REPLAY=prune").Stdout)
	assert.NotContains(t, string(must(os.ReadFile(first))), "a new question")
	assert.Len(t, c.recordings(), 101, "two clients share a folder")
	assert.Regexp(t, prunedOne, c.run("all", "LABTEST_REPLAY=prune", "-test.count=2").Stdout)
	assert.Len(t, c.recordings(), 100)
	for _, path := range bystanders {
		assert.FileExists(t, path)
	}
	assert.Contains(t, c.run("all").Stdout, "score 1.000 [0.963, 1.000]")
}

func TestShardsRecordSideBySide(t *testing.T) {
	c := child{testkit.NewModule(t, nil)}
	var wg sync.WaitGroup
	for shard := range 3 {
		wg.Go(func() { c.run("more", "LABTEST_REPLAY=record", fmt.Sprintf("LABTEST_SHARD=%d/3", shard)) })
	}
	wg.Wait()
	assert.Len(t, c.recordings(), 103, "a file for each case, and one for each shard's other requests")
	assert.Contains(t, c.run("more").Stdout, "score 1.000 [0.963, 1.000]")
}

func TestRecordingsSurviveAKill(t *testing.T) {
	c := child{testkit.NewModule(t, nil)}
	assert.NotZero(t, c.run("killed", "LABTEST_REPLAY=record").Exit)
	assert.Len(t, c.recordings(), 10)
	got := c.run("all")
	assert.NotZero(t, got.Exit)
	assert.Contains(t, got.Stdout, "10 of 100 passed")
	assert.Contains(t, c.run("all", "LABTEST_REPLAY=replya").Stdout, "cannot read LABTEST_REPLAY")
}
