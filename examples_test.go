package examples

import (
	"context"
	"testing"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// The agent gets some cases wrong. The gates say how many it may.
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
	labtest.Eval(t, newHelpDesk(t).Answer, cases, golden.Scorer(t, score.TokenF1()), labtest.Gate("score >= 0.9"))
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
