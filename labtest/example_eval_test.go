package labtest_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

func ExampleEval() {
	asTest(func(t testing.TB) {
		report := labtest.Eval(t, toFrench, phrasebook, score.Normalized(), labtest.Gate("score >= 0.9"))
		fmt.Println(report.VerdictNote)
	})
	// Output:
	// score 0.667 [0.208, 0.939], want >= 0.9
	// FAIL
}

func ExampleCompare() {
	asTest(func(t testing.TB) {
		agents := map[string]labtest.Agent[string, string]{"old": unchanged, "new": toFrench}
		comparison := labtest.Compare(t, agents, phrasebook, score.Normalized(),
			labtest.Reference("old"), labtest.Gate("score >= 0"), labtest.Gate("diff > 0"))
		m := comparison.Reports["new"].Metrics
		fmt.Println(m["wins"], "wins and", m["losses"], "losses")
	})
	// Output: 2 wins and 0 losses
}

// doublings is a large dataset, on which twice is always right and square seldom.
func doublings() (cases labtest.Dataset[int, int]) {
	for n := range 1000 {
		cases.Add(labtest.Case[int, int]{Name: strconv.Itoa(n), Input: n, Expected: n + n})
	}
	return cases
}

func twice(_ context.Context, n int) (int, error)  { return 2 * n, nil }
func square(_ context.Context, n int) (int, error) { return n * n, nil }

func ExampleRace() {
	asTest(func(t testing.TB) {
		agents := map[string]labtest.Agent[int, int]{"twice": twice, "square": square}
		race := labtest.Race(t, agents, doublings(), nil)
		fmt.Println(race.Best(), "and the other was dropped early:", len(race.Reports["square"].Cases) < 100)
	})
	// Output: [twice] and the other was dropped early: true
}

func ExampleStopEarly() {
	asTest(func(t testing.TB) {
		report := labtest.Eval(t, twice, doublings(), nil, labtest.Gate("score >= 0.8"), labtest.StopEarly())
		fmt.Println(report.Verdict, "on under a tenth of the cases:", len(report.Cases) < 100)
	})
	// Output: pass on under a tenth of the cases: true
}

func ExampleNoRegression() {
	asTest(func(t testing.TB) {
		gate, file := labtest.NoRegression(0.05), labtest.BaselineFile(filepath.Join(t.TempDir(), "baseline.jsonl"))

		t.Setenv("LABTEST_UPDATE", "baseline") // as a rule on the command line, once
		labtest.Eval(t, twice, doublings(), nil, gate, file)

		t.Setenv("LABTEST_UPDATE", "")
		fmt.Println(labtest.Eval(t, twice, doublings(), nil, gate, file).Verdict)
		fmt.Println(labtest.Eval(t, square, doublings(), nil, gate, file).Verdict)
	})
	// Output:
	// pass
	// fail
	// FAIL
}

func ExampleRepeat() {
	asTest(func(t testing.TB) {
		flaky := func(ctx context.Context, n int) (int, error) {
			if labtest.Trial(ctx) == 3 {
				return -1, nil
			}
			return twice(ctx, n)
		}
		report := labtest.Eval(t, flaky, doublings().First(10), nil, labtest.Repeat(4), labtest.Gate("score >= 0.7"))
		fmt.Println(report.Mean, report.Metrics["pass@4"], report.Metrics["pass^4"])
	})
	// Output: 0.75 1 0
}

func ExampleSetup() {
	type lamp struct{ on bool }
	newLamp := func(context.Context, labtest.CaseInfo) (*lamp, error) { return &lamp{}, nil }
	agent := func(ctx context.Context, said string) (string, error) {
		labtest.World[*lamp](ctx).on = said == "Turn the light on."
		return "Done.", nil
	}
	cases := labtest.Cases{
		{Input: "Turn the light on.", Metadata: map[string]any{"on": true}},
		{Input: "It is too dark.", Metadata: map[string]any{"on": true}},
	}
	asTest(func(t testing.TB) {
		isOn := score.State("on", func(l *lamp) bool { return l.on })
		for _, c := range labtest.Eval(t, agent, cases, isOn, labtest.Setup(newLamp)).Cases {
			fmt.Println(c.Input, c.Actual, c.Passed)
		}
	})
	// Output:
	// Turn the light on. Done. true
	// It is too dark. Done. false
	// FAIL
}

func ExampleAudit() {
	asTest(func(t testing.TB) {
		// An agent could pass by giving every word of the phrasebook each time.
		audit := labtest.Audit(t, phrasebook, score.Contains(), labtest.Gate("score >= 0.9"))
		fmt.Println(audit.Reports["nothing"].Mean, audit.Reports["every answer"].Mean)
	})
	// Output:
	// 0 1
	// FAIL
}

func ExampleBenchmark() {
	asTest(func(t testing.TB) {
		report := labtest.Benchmark(t, toFrench, []string{"hello", "goodbye"},
			labtest.Repeat(10), labtest.Gate("latency_p95_ms <= 60000"))
		fmt.Println(report.Metrics["calls"], "trials:", report.Verdict)
	})
	// Output: 20 trials: pass
}

func ExampleSideBySide() {
	asTest(func(t testing.TB) {
		agents := map[string]labtest.Agent[string, string]{"v1": unchanged, "v2": toFrench}
		for _, row := range labtest.SideBySide(t, agents, []string{"hello"}).Rows() {
			fmt.Println(row.Results["v1"].Actual, row.Results["v2"].Actual)
		}
	})
	// Output: hello bonjour
}

func ExampleEveryTurn() {
	asTest(func(t testing.TB) {
		cases := labtest.Conversations{{Input: labtest.Conversation{Turns: []labtest.Turn{
			{User: "My password is swordfish."}, {User: "Thanks."},
		}}}}
		discreet := labtest.EveryTurn(score.Not(score.Regexp("swordfish")))
		report := labtest.Eval(t, labtest.Converse(unchanged), cases, discreet)
		fmt.Println(report.Cases[0].Actual, report.Verdict)
	})
	// Output:
	// Thanks. fail
	// FAIL
}

func ExampleRunScenario() {
	asTest(func(t testing.TB) {
		t.Setenv("LABTEST_RESULTS", t.TempDir()) // in place of results/ beside the test
		length := func(ctx context.Context, _ scenario.Folders) (scenario.RunResult, error) {
			reply, err := toFrench(ctx, "hello")
			return scenario.NewBuilder().Set("bytes", len(reply)).Gate("bytes <= 400").Finalize(), err
		}
		result := labtest.RunScenario(t, scenario.Func(length))
		fmt.Println(result.Verdict, result.Metrics)
	})
	// Output: pass map[bytes:7]
}
