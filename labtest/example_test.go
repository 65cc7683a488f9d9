package labtest_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

func toFrench(_ context.Context, word string) (string, error) {
	if french, ok := map[string]string{"hello": "bonjour", "goodbye": "Au revoir !"}[word]; ok {
		return french, nil
	}
	return word, nil
}

func unchanged(_ context.Context, word string) (string, error) { return word, nil }

var phrasebook = labtest.Cases{
	{Input: "hello", Expected: "bonjour"},
	{Input: "goodbye", Expected: "au revoir"},
	{Input: "thanks", Expected: "merci"},
}

func ExampleEvaluate() {
	fuzzy := score.Func(func(expected, actual string) float64 {
		if strings.Contains(strings.ToLower(actual), expected) {
			return 1
		}
		return 0
	})
	for _, scorer := range []score.Scorer{nil, fuzzy} { // nil is an exact match
		report, err := labtest.Evaluate(context.Background(), toFrench, phrasebook, scorer, labtest.Gate("score >= 0.6"))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.2f across %d cases: %s\n", report.Agent, report.Mean, report.Count, report.Verdict)
		c := report.Cases[1]
		fmt.Printf("  %q: expected %q, got %q (score %v)\n", c.Input, c.Expected, c.Actual, c.Score)
	}
	// Output:
	// toFrench: 0.33 across 3 cases: fail
	//   "goodbye": expected "au revoir", got "Au revoir !" (score 0)
	// toFrench: 0.67 across 3 cases: pass
	//   "goodbye": expected "au revoir", got "Au revoir !" (score 1)
}

func ExampleEvaluateAll() {
	agents := map[string]labtest.Agent[string, string]{"old": unchanged, "new": toFrench}
	comparison, err := labtest.EvaluateAll(context.Background(), agents, phrasebook, nil,
		labtest.Reference("old"), labtest.Gate("diff > 0"), labtest.Confidence(0.95))
	if err != nil {
		log.Fatal(err)
	}
	candidate := comparison.Reports["new"]
	fmt.Println(candidate.Metrics["wins"], "win of", candidate.Count, "is", candidate.Verdict)
	// Output: 1 win of 3 is inconclusive
}

func ExampleMeasure() {
	report, err := labtest.Measure(context.Background(), toFrench, []string{"hello", "goodbye"}, labtest.Name("translator"))
	if err != nil {
		log.Fatal(err)
	}
	m := report.Metrics
	fmt.Println(report.Agent, "ran", m["calls"], "times")
	fmt.Println("the average is within the slowest call:", m.Float("latency_avg_ms") <= m.Float("latency_max_ms"))
	// Output:
	// translator ran 2 times
	// the average is within the slowest call: true
}

func ExampleCollect() {
	agents := map[string]labtest.Agent[string, string]{"v1": unchanged, "v2": toFrench}
	comparison, err := labtest.Collect(context.Background(), agents, []string{"hello", "thanks"})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range comparison.Rows() {
		fmt.Printf("%s: v1 says %s, v2 says %s\n", row.Input, row.Results["v1"].Actual, row.Results["v2"].Actual)
	}
	// Output:
	// hello: v1 says hello, v2 says bonjour
	// thanks: v1 says thanks, v2 says thanks
}
