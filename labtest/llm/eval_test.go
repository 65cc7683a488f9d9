package llm_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

func evaluate(tb testing.TB, m llm.Model, n int, scorer score.Scorer, opts ...labtest.Option) *labtest.Report {
	cases := make(labtest.Cases, n)
	for i := range cases {
		cases[i].Input, cases[i].Expected = fmt.Sprint("question ", i), "ok"
	}
	r, err := labtest.Evaluate(tb.Context(), llm.Agent(m, ""), cases, scorer, opts...)
	require.NoError(tb, err)
	return r
}

func TestAHopelessRunEndsSoonAndSaysWhy(t *testing.T) {
	const key = "sk-1234-abcd"
	for why, h := range map[string]http.HandlerFunc{
		"the API key was refused": failure(401, "authentication_error", "wrong key "+key),
		"exhausted":               failure(429, "insufficient_quota", "pay up", "Retry-After", "1"),
		"gave up after":           failure(429, "", "slow down", "Retry-After", "1"),
	} {
		for _, asJudge := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				start, m, scorer := time.Now(), stubbed(h, llm.APIKey(key)), score.Exact()
				if asJudge {
					m, scorer = stubbed(standin.Says("ok")), judge.Rubric(m, "c")
				}
				r := evaluate(t, m, 1000, scorer, labtest.Gate("score >= 0.5"))
				assert.Equal(t, scenario.Inconclusive, r.Verdict)
				assert.Contains(t, r.VerdictNote, why)
				assert.ErrorContains(t, r.Cases[999].Err, "not reached")
				assert.NotContains(t, r.String(), key)
				assert.LessOrEqual(t, time.Since(start), 10*time.Second)
			})
		}
	}
}

func TestNotAJudgeWhoseServerFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := evaluate(t, stubbed(standin.Says("ok")), 3, score.Not(judge.Rubric(stubbed(failure(500, "", "")), "c")))
		assert.Equal(t, scenario.Inconclusive, r.Verdict)
		assert.Equal(t, 3.0, r.Metrics.Float("errors"))
	})
}

func TestAJudgesUseIsCountedApart(t *testing.T) {
	grader := judge.Pairwise(stubbed(standin.Says(`{"winner":"tie"}`), llm.Price(2e6, 0)), "c")
	agent := stubbed(standin.Says("ok"), llm.Price(0, 1e6))
	r := evaluate(t, agent, 10, grader)
	for metric, want := range map[string]float64{
		"tokens_in": 120, "cost_usd": 70, "judge_tokens_in": 240, "judge_tokens_out": 140, "judge_cost_usd": 480,
	} {
		assert.Equal(t, want, r.Metrics.Float(metric), metric)
	}

	r = evaluate(t, agent, 10, grader, labtest.CostBudget(100), labtest.Concurrency(1), labtest.Gate("score >= 0.5"))
	assert.Equal(t, scenario.Inconclusive, r.Verdict)
	assert.Equal(t, []float64{0.5, 0.5, 0}, []float64{r.Cases[0].Score, r.Cases[1].Score, r.Cases[2].Score})
}

func TestAnAgentAndAJudgeShareACrowdedServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var server crowded
		server.capacity.Store(8)
		second := llm.Agent(stubbed(server.serve), "")
		scorer := score.SampleFunc(func(ctx context.Context, s score.Sample[string, string]) (score.Score, error) {
			_, err := second(ctx, s.Actual)
			return score.Score{Value: 1}, err
		})
		r := evaluate(t, stubbed(server.serve), 1000, scorer)
		assert.Equal(t, scenario.Pass, r.Verdict, r.VerdictNote)
	})
}

func TestUnknownUsagePassesNoCap(t *testing.T) {
	m := stubbed(standin.Sequence(standin.Fixed(200, content("ok")), standin.Says("ok")))
	assert.Equal(t, scenario.Inconclusive, evaluate(t, m, 3, nil, labtest.Gate("tokens_out <= 1000")).Verdict)
	assert.Equal(t, scenario.Pass, evaluate(t, m, 3, nil, labtest.Gate("tokens_out <= 1000")).Verdict)
}

func TestAnAgentRemembersItsSession(t *testing.T) {
	s := labtest.NewSession("s", llm.Agent(llm.Func(func(_ context.Context, r llm.Request) (string, error) {
		return fmt.Sprint(r.Messages), nil
	}), ""))
	_, err := s.Interact(t.Context(), "a")
	require.NoError(t, err)
	got, err := s.Interact(t.Context(), "b")
	require.NoError(t, err)
	assert.Equal(t, "[{user a} {assistant [{user a}]} {user b}]", got)
}

// BenchmarkCrowdedServer runs 1,000 cases at default settings against a
// loopback server that takes 200 ms a call and allows 8 at once.
func BenchmarkCrowdedServer(b *testing.B) {
	const cases, capacity = 1000, 8
	var server crowded
	server.capacity.Store(capacity)
	url := standin.Serve(b, server.serve).URL
	for b.Loop() {
		r := evaluate(b, openAI(url), cases, nil)
		require.Equal(b, scenario.Pass, r.Verdict, r.VerdictNote)
	}
	best := cases / capacity * 200 * time.Millisecond
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/best.Seconds(), "x-best")
	b.ReportMetric(float64(server.refused.Load())/float64(b.N), "429s/op")
}

func TestAFallbackAnswerHidesNoWrongKey(t *testing.T) {
	ask := llm.Agent(stubbed(failure(401, "authentication_error", "wrong key"), llm.APIKey("sk-1234-abcd")), "")
	apologises := func(ctx context.Context, q string) (string, error) {
		if answer, err := ask(ctx, q); err == nil {
			return answer, nil
		}
		return "Sorry, try again later.", nil
	}
	cases := labtest.Cases{{Input: "a"}, {Input: "b"}}
	discreet := score.Not(score.Regexp("password"))
	r, err := labtest.Evaluate(t.Context(), apologises, cases, discreet, labtest.Concurrency(1))
	require.NoError(t, err)
	assert.Equal(t, scenario.Inconclusive, r.Verdict)
	assert.ErrorContains(t, r.Cases[0].Err, "the API key was refused")
	assert.ErrorContains(t, r.Cases[1].Err, "not reached")
}

func TestAKeyInTheBaseURLsPathIsNeverShown(t *testing.T) {
	const key = "sk-9f8e7d6c5b4a39281706"
	server := standin.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		standin.Fixed(404, "no route to "+r.URL.Path)(w, r)
	})
	assert.ErrorContains(t, call(t.Context(), openAI(server.URL+"/"+key)).err, "no route to /[redacted]/v1")
}
