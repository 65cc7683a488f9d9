package examples

import (
	"context"
	"os"
	"testing"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// The support agent of shop_test.go is graded on its reply, on the steps that it
// took, and on the state in which it left the shop.
var supportScorer = score.All(
	score.Contains(),
	score.NeverBefore("refund", "find_order"),
	score.State("statuses", Shop.Statuses),
)

var supportOptions = []labtest.Option{
	labtest.Name("support agent"),
	labtest.Setup(newShop), // a fresh shop for each case
	labtest.Gate("score >= 0.8"),
	labtest.NoRegression(0.05), labtest.BaselineFile("testdata/baselines/support.jsonl"),
}

// To see it fail with right replies and a wrong end state:
//
//	EXAMPLE_FAULT=1 go test -run TestSupport
func TestSupport(t *testing.T) {
	agent, cases := supportAgent(supportModel(t)), labtest.Load(t, "testdata/orders.yaml")
	labtest.Eval(t, agent, cases, supportScorer, supportOptions...)
}

// The audit fails if an agent that does no work could pass the eval above.
func TestAudit(t *testing.T) {
	labtest.Audit(t, labtest.Load(t, "testdata/orders.yaml"), supportScorer, supportOptions...)
}

// supportModel replays testdata/replay. Those recordings were made with the script
// in standin_test.go, so the score says nothing of any real model. To call one, with
// OPENAI_API_KEY or OPENAI_BASE_URL set as for any OpenAI client:
//
//	EXAMPLE_MODEL=gpt-4o-mini go test -v -run TestSupport
func supportModel(t *testing.T) llm.Model {
	inTurn := llm.OneToolAtATime() // the shop has no lock
	if name := os.Getenv("EXAMPLE_MODEL"); name != "" {
		return llm.OpenAI(name, inTurn)
	}
	return llm.OpenAI("scripted-stand-in", inTurn, llm.BaseURL("http://stand-in.invalid/v1"),
		llm.HTTPClient(replay.Client(t, replay.Transport(scriptedClerk))))
}

// The remaining examples use the help desk of helpdesk_test.go, which needs no model.

// The help desk gets some cases wrong. The gates say how many it may.
func TestHelpDesk(t *testing.T) {
	cases := labtest.Load(t, "testdata/support.csv", labtest.TagFields("topic"))
	labtest.Eval(t, newHelpDesk(t).Answer, cases, score.Contains(),
		labtest.Gate("score >= 0.8"), labtest.Gate("score[topic=billing] >= 1"))
}

// A judged eval that runs offline: the judge's model is a stand-in, so the score
// says nothing of any real model. For a real one, use
//
//	llm.OpenAI("gpt-4o-mini", llm.HTTPClient(replay.Client(t)))
func TestHelpDeskJudgedByStandIn(t *testing.T) {
	cases := labtest.Load(t, "testdata/support.csv")
	labtest.Eval(t, newHelpDesk(t).Answer, cases, judge.Factual(standInModel),
		labtest.Gate("score >= 0.8"), labtest.Tag("judge", "stand-in, not a model"))
}

// A judge is measured against labelled outputs, here model-labelled ones. The
// stand-in misreads a paraphrase and a denial.
func TestStandInJudgeCalibration(t *testing.T) {
	labtest.Calibrate(t, judge.Factual(standInModel), labtest.LoadLabelled(t, "testdata/labelled.csv"),
		labtest.Gate("kappa >= 0.5"), labtest.Name("stand-in judge"))
}

// go test -run '^$' -bench HelpDesk
func BenchmarkHelpDesk(b *testing.B) {
	labtest.Benchmark(b, newHelpDesk(b).Answer, []string{"Where is my parcel?", "How long is the warranty?"})
}

// Each answer is kept under testdata/golden, and has to stay close to it.
// LABTEST_UPDATE=1 go test -run TestAnswersStayClose accepts new ones.
func TestAnswersStayClose(t *testing.T) {
	cases := labtest.Cases{
		{Name: "parcel", Input: "Where is my parcel?"},
		{Name: "warranty", Input: "How long is the warranty?"},
		{Name: "off-topic", Input: "Will it rain tomorrow?"},
	}
	labtest.Eval(t, newHelpDesk(t).Answer, cases, golden.Scorer(t, score.TokenF1()),
		labtest.Gate("score >= 0.9"))
}

// A scenario measures whatever it likes, and keeps its files under results/.
func TestEveryArticleCanBeFound(t *testing.T) {
	desk := newHelpDesk(t)
	labtest.RunScenario(t, scenario.Func(func(ctx context.Context, out scenario.Folders) (scenario.RunResult, error) {
		tracker, lost := scenario.NewTracker("answers"), 0
		for _, a := range desk.articles {
			answer, err := desk.Answer(ctx, a.Title)
			if err != nil {
				return scenario.RunResult{}, err
			}
			tracker.Add("bytes", float64(len(answer)))
			if answer != a.Text {
				lost++
			}
		}
		result := scenario.NewBuilder().Set("lost", lost).Set("mean_bytes", tracker.Mean("bytes")).Gate("lost == 0")
		return result.Finalize(), tracker.Save(out)
	}))
}

// Each file in blueprints/ picks a topic and sets its own bar.
func TestBlueprints(t *testing.T) {
	desk, cases := newHelpDesk(t), labtest.Load(t, "testdata/support.csv", labtest.TagFields("topic"))
	type config struct {
		Topic string `yaml:"topic"`
	}
	oneTopic := func(c config) (scenario.Scenario, error) {
		return scenario.Func(func(ctx context.Context, _ scenario.Folders) (scenario.RunResult, error) {
			report, err := labtest.Evaluate(ctx, desk.Answer, cases.Tagged("topic", c.Topic), score.Contains())
			if err != nil {
				return scenario.RunResult{}, err
			}
			// With no verdict here, the blueprint's gates decide.
			return scenario.RunResult{Metrics: report.Metrics, Summary: report.Summary}, nil
		}), nil
	}
	labtest.RunBlueprints(t, scenario.Registry{"one_topic": scenario.FactoryOf(oneTopic)}, "blueprints")
}
