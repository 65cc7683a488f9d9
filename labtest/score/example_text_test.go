package score_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/score"
)

// printScores grades each output against the expected one, as an eval would.
func printScores(s score.Scorer, expected any, outputs ...any) {
	for _, output := range outputs {
		got, err := s.Score(context.Background(), score.Sample[any, any]{Expected: expected, Actual: output})
		if err != nil {
			fmt.Println(err)
		}
		fmt.Printf("%.2f %v\n", got.Value, output)
	}
}

func ExampleExact() {
	printScores(score.Exact(), "Paris", "Paris", "paris")
	// Output:
	// 1.00 Paris
	// 0.00 paris
}

func ExampleNormalized() {
	printScores(score.Normalized(), "The Louvre", "louvre!", "It is the Louvre.")
	// Output:
	// 1.00 louvre!
	// 0.00 It is the Louvre.
}

func ExampleSubstring() {
	printScores(score.Substring(), "Colombia", "a Colombian port", "Peru")
	// Output:
	// 1.00 a Colombian port
	// 0.00 Peru
}

func ExampleChoice() {
	printScores(score.Choice(), "B", "The answer is (b).", "A or B")
	// Output:
	// 1.00 The answer is (b).
	// 0.00 A or B
}

func ExampleLabel() {
	printScores(score.IgnoreCase(score.Label()), "fraud", "Fraud", "billing")
	// Output:
	// 1.00 Fraud
	// 0.00 billing
}

func ExampleEqual() {
	printScores(score.Equal(), []int{1, 2}, []int{1, 2}, []int{2, 1})
	// Output:
	// 1.00 [1 2]
	// 0.00 [2 1]
}

func ExampleAfter() {
	printScores(score.After("Answer:", score.Exact()), "Oslo", "Not Bergen. Answer: Oslo.", "Oslo? Answer: Bergen")
	// Output:
	// 1.00 Not Bergen. Answer: Oslo.
	// 0.00 Oslo? Answer: Bergen
}

func ExampleValidJSON() {
	printScores(score.ValidJSON(), "", `{"urgent": true}`, `{urgent: true}`)
	// Output:
	// 1.00 {"urgent": true}
	// 0.00 {urgent: true}
}

func ExampleJSONSchema() {
	ticket := score.JSONSchema(`{"required": ["urgent"], "properties": {"urgent": {"type": "boolean"}}}`)
	printScores(ticket, "", `{"urgent": true}`, `{"urgent": "very"}`)
	// Output:
	// 1.00 {"urgent": true}
	// 0.00 {"urgent": "very"}
}

// The scorers of similar wording give partial credit, each by its published rule.
func Example_similarWording() {
	const expected, output = "the parcel left on Monday", "your parcel left on Monday"
	printScores(score.SQuAD(), expected, output)
	printScores(score.TokenF1(), expected, output)
	printScores(score.Levenshtein(), expected, output)
	printScores(score.BLEU(), expected, output)
	printScores(score.ChrF(), expected, output)
	printScores(score.ROUGE(2), expected, output)
	printScores(score.ROUGEL(), expected, output)
	// Output:
	// 0.00 your parcel left on Monday
	// 0.89 your parcel left on Monday
	// 0.85 your parcel left on Monday
	// 0.67 your parcel left on Monday
	// 0.83 your parcel left on Monday
	// 0.75 your parcel left on Monday
	// 0.80 your parcel left on Monday
}

func ExampleAny() {
	rightOrHonest := score.Any(score.Contains(), score.Regexp("I don't know"))
	printScores(rightOrHonest, "Lima", "It is Lima.", "I don't know.", "It is Cusco.")
	// Output:
	// 1.00 It is Lima.
	// 1.00 I don't know.
	// 0.00 It is Cusco.
}

func ExampleMean() {
	right, polite := score.Contains(), score.Regexp("(?i)please")
	printScores(score.Mean(score.Weight(3, right), score.Weight(1, polite)), "30 days", "30 days.", "Please wait.")
	// Output:
	// 0.75 30 days.
	// 0.25 Please wait.
}

func ExampleFunc() {
	sameLength := score.Func(func(expected, actual string) float64 {
		return float64(min(len(expected), len(actual))) / float64(max(len(expected), len(actual), 1))
	})
	printScores(sameLength, "four", "five", "fourteen")
	// Output:
	// 1.00 five
	// 0.50 fourteen
}

func ExampleSampleFunc() {
	brief := score.SampleFunc(func(_ context.Context, s score.Sample[string, string]) (score.Score, error) {
		if words := len(strings.Fields(s.Actual)); words > 3 {
			return score.Score{Reason: fmt.Sprintf("%d words, want at most 3", words)}, nil
		}
		return score.Score{Value: 1}, nil
	})
	got, err := brief.Score(context.Background(), score.Sample[any, any]{Input: "Well?", Actual: "It is hard to say."})
	fmt.Println(got.Value, got.Reason, err)
	// Output:
	// 0 5 words, want at most 3 <nil>
}

func ExampleSampleAssert() {
	noEcho := score.SampleAssert(func(t testing.TB, s score.Sample[string, string]) {
		assert.NotEqual(t, s.Input, s.Actual)
	})
	got, err := noEcho.Score(context.Background(), score.Sample[any, any]{Input: "Hello?", Actual: "Hello?"})
	fmt.Println(got.Value, err)
	// Output:
	// 0 <nil>
}

func ExampleCheck() {
	// An eval does this for each case before it calls the agent.
	sample := score.Sample[any, any]{Expected: "half past nine", Actual: ""}
	err := score.Check(context.Background(), score.LastNumber(), sample)
	fmt.Println("refused:", err != nil)
	// Output:
	// refused: true
}
