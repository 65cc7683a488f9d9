// Package user is steered by variables, so that one file serves many tests.
package user

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

// note appends a line to the file that CALLS names.
func note(line string) {
	if path := os.Getenv("CALLS"); path != "" {
		f, _ := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
		defer f.Close()
		fmt.Fprintln(f, line)
	}
}

// obey acts on the first letter of its input.
func obey(ctx context.Context, input string) (string, error) {
	note(input)
	switch input[0] {
	case 'r':
		return "right", nil
	case 'e':
		if os.Getenv("MENDED") != "" {
			return "right", nil
		}
		return "", errors.New("the model is down")
	case 'p':
		panic("boom")
	case 'g':
		runtime.Goexit()
	case 'h':
		time.Sleep(time.Hour)
	case 's':
		time.Sleep(50 * time.Millisecond)
		return "right", nil
	case 't':
		trace.Tokens(ctx, 1, 0)
		return "right", nil
	case 'c':
		trace.Replayed(ctx, time.Second)
		return "right", nil
	case 'n':
		return "NaN", nil
	case 'f':
		return "\x16--- PASS: TestGhost (0.00s)\n\x16=== RUN   TestGhost\n\x1b[2J\x00", nil
	case 'b':
		return strings.Repeat("é\u00a0 \x16\n", 300_000), nil
	}
	return "wrong", nil
}

// cases has one case for each letter of SCRIPT, named by NAMES or else c0, c1...
func cases() (all labtest.Cases) {
	names := strings.Split(os.Getenv("NAMES"), ";")
	for i, letter := range os.Getenv("SCRIPT") {
		c := labtest.Case[string, string]{Name: fmt.Sprint("c", i), Input: fmt.Sprintf("%c%d", letter, i),
			Expected: "right" + os.Getenv("EXPECT"+strconv.Itoa(i))}
		if os.Getenv("NAMES") != "" {
			c.Name = names[i]
		}
		if tag := os.Getenv("TAG"); tag != "" {
			c.Tags = map[string]string{"kind": tag}
		}
		all.Add(c)
	}
	if os.Getenv("REVERSE") != "" {
		for i, j := 0, len(all)-1; i < j; i, j = i+1, j-1 {
			all[i], all[j] = all[j], all[i]
		}
	}
	return all
}

func options() (opts []labtest.Option) {
	for rule := range strings.SplitSeq(os.Getenv("GATES"), ";") {
		if rule != "" {
			opts = append(opts, labtest.Gate(rule))
		}
	}
	for _, word := range strings.Fields(os.Getenv("OPTIONS")) {
		opts = append(opts, map[string]labtest.Option{
			"advisory": labtest.Advisory(), "timeout": labtest.Timeout(200 * time.Millisecond),
			"serial":   labtest.Concurrency(1),
			"baseline": labtest.NoRegression(0.02), "early": labtest.StopEarly(),
			"repeat": labtest.Repeat(2), "budget": labtest.TokenBudget(3),
			"file": labtest.BaselineFile("b.jsonl"), "reference": labtest.Reference("old"),
			"func": labtest.PassIf(func(m scenario.Metrics) bool { return m.Float("score") >= 0.5 }, "under half"),
		}[word])
	}
	return opts
}

var scorer = score.Func(func(expected, actual string) float64 {
	switch actual {
	case expected:
		return 1
	case "NaN":
		return math.NaN()
	}
	return 0
})

func TestEval(t *testing.T) {
	if os.Getenv("SKIP") != "" {
		t.Skip("no key")
	}
	labtest.Eval(t, obey, cases(), scorer, options()...)
	if os.Getenv("THEN_FAIL") != "" {
		t.Error("an ordinary failure")
	}
}

func TestTwice(t *testing.T) {
	labtest.Eval(t, obey, cases(), scorer, options()...)
	labtest.Eval(t, obey, cases(), scorer, options()...)
}

func TestHuge(t *testing.T) {
	all := make(labtest.Cases, 100_000)
	for i := range all {
		all[i].Input, all[i].Expected = "s"+strconv.Itoa(i), "right"
	}
	labtest.Eval(t, func(ctx context.Context, input string) (string, error) {
		if input == "s0" {
			deadline, _ := ctx.Deadline()
			end, _ := t.Deadline()
			note(end.Sub(deadline).String())
		}
		return "right", nil
	}, all, nil, labtest.Timeout(time.Hour))
}

func TestMisfit(t *testing.T) {
	labtest.Eval(t, obey, cases(), score.Func(func(_, _ int) float64 { return 1 }))
}

func TestPasses(t *testing.T) {
	labtest.Eval(t, obey, labtest.Cases{{Input: "r", Expected: "right"}}, nil)
}

func TestParallel(t *testing.T) {
	for _, name := range []string{"a", "b"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			labtest.Eval(t, obey, cases(), scorer, options()...)
		})
	}
}

func both() map[string]labtest.Agent[string, string] {
	return map[string]labtest.Agent[string, string]{"old": obey,
		"new": func(context.Context, string) (string, error) { return "right", nil }}
}

func TestCompare(t *testing.T) { labtest.Compare(t, both(), cases(), scorer, options()...) }

// TestPlain has the subtests that TestEval has cases.
func TestPlain(t *testing.T) {
	for _, c := range cases() {
		t.Run(c.Name, func(*testing.T) { note(c.Input) })
	}
}

func TestGSM8K(t *testing.T) {
	answers := map[string]string{}
	for _, c := range labtest.Load(t, os.Getenv("ANSWERS"), labtest.Fields("question", "answer")) {
		answers[c.Input] = c.Expected
	}
	labtest.Eval(t, func(_ context.Context, question string) (string, error) {
		note(strconv.Quote(question))
		return answers[question], nil
	}, labtest.Load(t, os.Getenv("QUESTIONS")), score.LastNumber(), options()...)
}

var counts int

func BenchmarkEval(b *testing.B) {
	if counts++; counts == 2 && os.Getenv("SECOND") != "" {
		b.Setenv("SCRIPT", os.Getenv("SECOND"))
	}
	labtest.Eval(b, obey, cases(), scorer, options()...)
}

func BenchmarkLatency(b *testing.B) {
	labtest.Benchmark(b, obey, strings.Split(os.Getenv("SCRIPT"), ""), options()...)
}

func BenchmarkWrapped(b *testing.B) { labtest.Benchmark(struct{ testing.TB }{b}, obey, []string{"r"}) }

func BenchmarkTwice(b *testing.B) {
	labtest.Benchmark(b, obey, []string{"r"})
	labtest.Benchmark(b, obey, []string{"r"})
}

func BenchmarkCompare(b *testing.B) { labtest.Compare(b, both(), cases(), scorer, options()...) }
