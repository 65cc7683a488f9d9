package user

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

const labelFile = "testdata/verdicts.jsonl"

// answer is right for 9 inputs in 10, and the scorer sees that for only 7.
func answer(_ context.Context, input string) (string, error) {
	switch n, _ := strconv.Atoi(input); {
	case os.Getenv("AGENT") == "down" && n%4 == 0:
		return "", errors.New("down")
	case os.Getenv("AGENT") == "new" && n%3 == 0:
		return "yes, and no", nil
	case n%10 < 7:
		return "yes " + os.Getenv("SHOP_API_KEY"), nil
	case n%10 < 9:
		return "indeed", nil
	}
	return "no", nil
}

func questions() (cases labtest.Cases) {
	for n := range 200 {
		cases.Add(labtest.Case[string, string]{Name: fmt.Sprint("q", n), Input: fmt.Sprint(n), Expected: "yes"})
	}
	return cases
}

func TestBot(t *testing.T) {
	opts := []labtest.Option{labtest.Labels(labelFile), labtest.Gate("score_corrected >= 0.75")}
	if os.Getenv("SURE") != "" {
		opts = append(opts, labtest.Confidence(0.95))
	}
	labtest.Eval(t, answer, questions(), score.Contains(), opts...)
}

func TestGrader(t *testing.T) {
	labtest.Calibrate(t, score.Contains(), labtest.LoadLabelled(t, labelFile), labtest.Gate("precision[pass] >= 1"))
}

func TestSound(t *testing.T) {
	cases := labtest.Cases{
		{Name: "greet", Input: "a", Expected: "hello"},
		{Name: "silence", Input: "b", Accepted: []string{""}},
		{Name: "part", Input: "c", Expected: "goodbye"},
	}
	labtest.Audit(t, cases, nil)
}

func TestHole(t *testing.T) {
	cases := questions()[:3]
	labtest.Audit(t, cases, score.Not(score.Contains()), labtest.LazyOnly(), labtest.Gate("score >= 0.5"))
}
