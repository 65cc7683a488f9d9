package bot

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
)

func TestMain(m *testing.M) { os.Exit(golden.Main(m)) }

func model(t *testing.T) llm.Model {
	return llm.OpenAI("m", llm.BaseURL(os.Getenv("SERVER")+"/v1"), llm.APIKey("none"), llm.Retries(0),
		llm.HTTPClient(replay.Client(t)))
}

func bot(m llm.Model) labtest.Agent[string, string] {
	agent := llm.Agent(m, "")
	return func(ctx context.Context, in string) (string, error) { return agent(ctx, os.Getenv("PROMPT")+" "+in) }
}

func cases(n int) (all labtest.Cases) {
	for i := range n {
		all = append(all, labtest.Case[string, string]{Name: fmt.Sprint("c", i), Input: fmt.Sprint(i), Expected: fmt.Sprint(i)})
	}
	return all
}

func TestBot(t *testing.T) {
	labtest.Eval(t, bot(model(t)), cases(24), nil,
		labtest.Repeat(3), labtest.NoRegression(0.02), labtest.Gate("score >= 0.5"))
}

func TestJudgedGoldens(t *testing.T) {
	m, n := model(t), 3
	if os.Getenv("FEWER") != "" {
		n--
	}
	labtest.Eval(t, bot(m), cases(n), golden.Scorer(t, judge.Factual(m)), labtest.NoRegression(0.02))
}
