// Package eval has one test for each workload, of as many cases as CASES says.
package eval

import (
	"context"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func echo[T any](_ context.Context, input T) (T, error) { return input, nil }

func dataset[T any](value func(i int) T) labtest.Dataset[T, T] {
	n, _ := strconv.Atoi(os.Getenv("CASES"))
	cases := make(labtest.Dataset[T, T], n)
	for i := range cases {
		cases[i].Input = value(i)
		cases[i].Expected = cases[i].Input
	}
	return cases
}

func question(i int) string { return "question " + strconv.Itoa(i) }

func TestEcho(t *testing.T) { labtest.Eval(t, echo, dataset(question), score.Exact()) }

// TestMixed has sentences, tags, gates, and a fifth of its answers wrong.
func TestMixed(t *testing.T) {
	cases := dataset(func(i int) string {
		return "A crate holds a dozen jars, and the shop has counted its crates twice. The count came to " + strconv.Itoa(i)
	})
	for i := range cases {
		cases[i].Expected, cases[i].Tags = strconv.Itoa(i+1-min(i%5,
			1)), map[string]string{"topic": strconv.Itoa(i % 7)}
	}
	labtest.Eval(t, echo, cases, score.LastNumber(), labtest.Gate("score >= 0"), labtest.Gate("score[topic=0] >= 0"))
}

// TestLong answers with 10 KB of made-up words, which repeat about as those of prose do.
func TestLong(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	words := rand.NewZipf(dice, 1.1, 2, 20_000)
	var text strings.Builder
	for text.Len() < 10_000 {
		text.WriteString(strconv.FormatUint(words.Uint64()*40_503, 36) + " ")
	}
	page := text.String()
	labtest.Eval(t, func(_ context.Context, q string) (string, error) { return page + q, nil },
		dataset(question), score.Contains())
}

func TestTyped(t *testing.T) {
	type order struct {
		ID    int
		Items []string
	}
	labtest.Eval(t, echo, dataset(func(i int) order { return order{i, []string{"tea", "milk"}} }), nil)
}

func TestTraced(t *testing.T) {
	labtest.Eval(t, func(ctx context.Context, q string) (string, error) {
		trace.Tool(ctx, trace.ToolCall{Name: "search", Arguments: `{"limit":3}`})
		trace.Retrieved(ctx, trace.Document{ID: "a"}, trace.Document{ID: "b"})
		trace.Tokens(ctx, 120, 30)
		return q, nil
	}, dataset(question), score.All(score.Exact(), score.ToolsCalled("search")))
}

func TestRepeated(t *testing.T) {
	cases := dataset(question)
	labtest.Eval(t, echo, cases[:max(len(cases)/4, 1)], nil, labtest.Repeat(4))
}

func TestCompared(t *testing.T) {
	cases := dataset(question)
	labtest.Compare(t, map[string]labtest.Agent[string, string]{"a": echo[string], "b": echo[string]},
		cases[:max(len(cases)/2, 1)], nil)
}

func TestBaseline(t *testing.T) {
	labtest.Eval(t, echo, dataset(question), nil, labtest.NoRegression(0.02),
		labtest.BaselineFile("baseline"+os.Getenv("CASES")+".jsonl"))
}

// TestWatched is too close to its bar to stop early, so it pays for every look.
func TestWatched(t *testing.T) {
	labtest.Eval(t, echo, dataset(question), nil, labtest.StopEarly(), labtest.Gate("score >= 1"))
}
