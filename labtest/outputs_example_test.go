package labtest_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

func ExampleLoadOutputs() {
	_ = func(t *testing.T) { // the body of a test
		logs := labtest.LoadOutputs(t, "testdata/yesterday.jsonl")
		labtest.EvalOutputs(t, logs, score.NoToolErrors(), labtest.Gate("score >= 0.95"))

		// The same questions, for the next version of the agent.
		if err := logs.Dataset().Save("testdata/asked.jsonl"); err != nil {
			t.Fatal(err)
		}
	}
}

func ExampleReadReports() {
	reports, err := labtest.ReadReports("testdata/saved/report.json")
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range reports[0].Cases {
		fmt.Println(c.Name, c.Passed, c.Actual)
	}
	// Output:
	// window true 30 days
	// sunday false We are closed.
}
