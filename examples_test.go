package examples

import (
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/score"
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
