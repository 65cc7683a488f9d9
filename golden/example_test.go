package golden_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

// t stands in for the *testing.T of a test, and prints its failures.
var t testing.TB = printer{}

type printer struct{ testing.TB }

func (printer) Helper()                           {}
func (printer) Name() string                      { return "TestExample" }
func (printer) Context() context.Context          { return context.Background() }
func (printer) Logf(string, ...any)               {}
func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func ExampleAssert() {
	prompt := "You are the help desk of a shop.\nIt is now " + time.Now().Format(time.RFC3339) + ".\n"
	golden.Assert(t, prompt, golden.File("prompt.golden"), golden.ScrubTimes())
	// Output:
}

func ExampleValue() {
	type quote struct {
		Item  string
		Total float64
	}
	golden.Value(t, quote{"kettle", 19.99}, golden.File("quote.golden"), golden.Cmp(cmpopts.EquateApprox(0, 0.005)))
	// Output:
}

func ExampleScorer() {
	// The file testdata/sums/dozen.golden holds "There are 12."
	cases := labtest.Cases{{Name: "dozen", Input: "How many are in a dozen?"}}
	agent := func(context.Context, string) (string, error) { return "A dozen is 12", nil }
	report, err := labtest.Evaluate(context.Background(), agent, cases,
		golden.Scorer(t, score.LastNumber(), golden.File("sums")))
	fmt.Println(report.Verdict, err)
	// Output: pass <nil>
}
