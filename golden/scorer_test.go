package golden_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

var folder = golden.File("answers")

// An eval runs over cases whose names and inputs are the keys of answers.
type eval[O any] struct {
	answers map[string]O
	agent   labtest.Agent[string, O] // by default it looks the answer up
	compare score.Scorer
	wrap    func(score.Scorer) score.Scorer
	golden  []golden.Option
	opts    []labtest.Option
}

func (e eval[O]) run(t *testing.T, update string) (report *labtest.Report, err error) {
	var cases labtest.Dataset[string, O]
	for name := range e.answers {
		cases.Add(labtest.Case[string, O]{Name: name, Input: name})
	}
	if e.agent == nil {
		e.agent = func(_ context.Context, name string) (O, error) { return e.answers[name], nil }
	}
	require.Empty(t, runAs(t, "TestX", update, func(tb testing.TB) {
		scorer := golden.Scorer(tb, e.compare, append(e.golden, folder)...)
		if e.wrap != nil {
			scorer = e.wrap(scorer)
		}
		report, err = labtest.Evaluate(t.Context(), e.agent, cases, scorer, e.opts...)
	}))
	return report, err
}

func (e eval[O]) report(t *testing.T, update string) *labtest.Report {
	t.Helper()
	report, err := e.run(t, update)
	require.NoError(t, err)
	return report
}

type answers = map[string]string

func TestWordingMayDriftWhileMeaningIsPinned(t *testing.T) {
	inNewFolder(t)
	e := eval[string]{
		answers: answers{"sum": "It is 12."},
		compare: score.Named("number", score.LastNumber()),
		opts:    []labtest.Option{labtest.Gate("score.number >= 1")},
	}
	report := e.report(t, "1")
	assert.Equal(t, scenario.Inconclusive, report.Verdict)
	assert.Contains(t, report.VerdictNote, "updated")
	assert.Equal(t, answers{"sum.golden": "It is 12."}, tree(t, "testdata/answers"))

	e.answers["sum"] = "That makes 12"
	assert.Equal(t, scenario.Pass, e.report(t, "").Verdict)

	e.answers["sum"] = "It is 13."
	report = e.report(t, "")
	assert.Equal(t, scenario.Fail, report.Verdict)
	assert.Equal(t, "It is 12.", report.Cases[0].Expected)
	assert.Contains(t, report.String(), "expected: It is 12.")
	assert.Contains(t, report.Cases[0].Reason,
		"golden: testdata/answers/sum.golden\naccept it: LABTEST_UPDATE=1 go test -run '^TestX$' ")
	assert.Equal(t, answers{"sum.golden": "It is 12."}, tree(t, "testdata/answers"))
}

func TestGoldenReplacesTheDatasetsAnswers(t *testing.T) {
	inNewFolder(t)
	put(t, "answers/a.golden", "pinned")
	cases := labtest.Cases{{Name: "a", Expected: "listed", Accepted: []string{"listed"}}}
	agent := func(context.Context, string) (string, error) { return "listed", nil }
	report, err := labtest.Evaluate(t.Context(), agent, cases, golden.Scorer(t, nil, folder))
	require.NoError(t, err)
	assert.Equal(t, scenario.Fail, report.Verdict)
}

func TestUnusableGoldenStopsTheEvalBeforeAnyCall(t *testing.T) {
	inNewFolder(t)
	put(t, "answers/empty.golden", "")
	put(t, "answers/other.golden", `{"id": 1, "colour": "red"}`)
	put(t, "answers/broken.golden", "{\n<<<<<<< HEAD")
	var calls atomic.Int32
	for name, want := range (answers{"missing": "does not exist\ncreate it: LABTEST_UPDATE=1", "empty": "Contains"}) {
		_, err := eval[string]{
			answers: answers{name: ""},
			compare: score.Contains(),
			agent: func(context.Context, string) (string, error) {
				calls.Add(1)
				return "", nil
			},
		}.run(t, "")
		assert.ErrorContains(t, err, want)
	}
	assert.Zero(t, calls.Load())
	for name, want := range (answers{"other": "does not decode into golden_test.order",
		"broken": "line 2 is not JSON"}) {
		_, err := eval[order]{answers: map[string]order{name: {}}}.run(t, "")
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "replace it: LABTEST_UPDATE=1")
	}
}

func TestErroredCaseKeepsItsGolden(t *testing.T) {
	inNewFolder(t)
	all, want := answers{}, answers{}
	for _, name := range []string{"fine", "error", "panic", "late", "slow-scorer", "bad-scorer", "empty"} {
		put(t, "answers/"+name+".golden", "old")
		all[name], want[name+".golden"] = "new", "old"
	}
	want["fine.golden"] = "new"
	other := score.SampleFunc(func(ctx context.Context, s score.Sample[string, string]) (score.Score, error) {
		switch s.Name {
		case "bad-scorer":
			return score.Score{}, errors.New("the judge is down")
		case "slow-scorer":
			<-ctx.Done()
		}
		return score.Score{Value: 1}, nil
	})
	e := eval[string]{
		answers: all, compare: score.Contains(), opts: []labtest.Option{labtest.Timeout(time.Minute)},
		wrap: func(s score.Scorer) score.Scorer { return score.All(s, other) },
		agent: func(ctx context.Context, name string) (string, error) {
			switch name {
			case "error":
				return "new", errors.New("boom")
			case "panic":
				panic("boom")
			case "late":
				<-ctx.Done()
			case "empty":
				return "", nil
			}
			return "new", nil
		},
	}
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, 6.0, e.report(t, "1").Metrics.Float("errors"))
	})
	assert.Equal(t, want, tree(t, "testdata/answers"))
}

func TestUpdateKeepsTheFirstTrial(t *testing.T) {
	inNewFolder(t)
	eval[string]{
		answers: answers{"a": ""},
		opts:    []labtest.Option{labtest.Repeat(8)},
		agent: func(ctx context.Context, _ string) (string, error) {
			return fmt.Sprint("trial ", labtest.Trial(ctx)), nil
		},
	}.report(t, "1")
	assert.Equal(t, answers{"a.golden": "trial 0"}, tree(t, "testdata/answers"))
}

func TestUpdateRefusesRivalOutputs(t *testing.T) {
	inNewFolder(t)
	cases := labtest.Cases{{Name: "a"}}
	says := func(answer string) labtest.Agent[string, string] {
		return func(context.Context, string) (string, error) { return answer, nil }
	}
	assert.Contains(t, update(t, func(tb testing.TB) {
		labtest.Compare(tb, map[string]labtest.Agent[string, string]{"one": says("1"), "two": says("2")}, cases,
			golden.Scorer(tb, nil))
	}), "several agents")
	assert.Empty(t, tree(t, "."))

	scorer := golden.Scorer(t, nil, folder)
	for i, answer := range []string{"1", "2"} {
		report, err := labtest.Evaluate(t.Context(), says(answer), cases, scorer)
		require.NoError(t, err)
		assert.Equal(t, float64(i), report.Metrics.Float("errors"))
	}
	assert.Equal(t, answers{"a.golden": "1"}, tree(t, "testdata/answers"))
}

func TestCaseFilesAsPeopleSaveThem(t *testing.T) {
	inNewFolder(t)
	e := eval[string]{
		answers: answers{"a/b": "1", "a_b": "2\nlines", "A_B": "3", "../..": "4"},
		compare: score.Contains(),
	}
	e.report(t, "1")
	long := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	folded := map[string]bool{}
	for name, content := range tree(t, "testdata/answers") {
		folded[strings.ToLower(name)] = true
		put(t, "answers/"+name, "\ufeff"+strings.ReplaceAll(content+"\n", "\n", "\r\n"))
		require.NoError(t, os.Chtimes("testdata/answers/"+name, long, long))
	}
	assert.Len(t, folded, 4)
	assert.Equal(t, scenario.Pass, e.report(t, "").Verdict)

	e.report(t, "1")
	info, err := os.Stat("testdata/answers/a_b.golden")
	require.NoError(t, err)
	assert.True(t, info.ModTime().Equal(long))

	e.answers = answers{"a_b": "2\nrows"}
	assert.Contains(t, e.report(t, "").Cases[0].Reason, "-lines\n+rows")
}

// pins checks that a golden made from first passes same and fails other.
func pins[O any](t *testing.T, first, same, other O, compare score.Scorer) {
	t.Helper()
	inNewFolder(t)
	with := func(answer O, update string) scenario.Verdict {
		report := eval[O]{
			answers: map[string]O{"a": answer},
			compare: compare,
			golden:  []golden.Option{golden.ScrubTimes()},
		}.report(t, update)
		require.NoError(t, report.Cases[0].Err)
		return report.Verdict
	}
	with(first, "1")
	assert.Equal(t, scenario.Pass, with(same, ""), "%T", first)
	assert.Equal(t, scenario.Fail, with(other, ""), "%T", first)
}

func TestTypedOutputs(t *testing.T) {
	type label string
	type quote struct {
		Total float64
		At    time.Time
	}
	near := score.Func(func(expected, actual quote) float64 {
		return max(0, 1-math.Floor(math.Abs(expected.Total-actual.Total)))
	})
	pins(t, quote{1, time.Now()}, quote{1, time.Unix(1e9, 0)}, quote{2, time.Now()}, nil)
	pins(t, quote{Total: 1}, quote{Total: 1.2}, quote{Total: 3}, near)
	pins(t, &quote{Total: 1}, &quote{Total: 1}, nil, nil)
	pins[label](t, "spam", "spam", "ham", nil)
	pins(t, 1<<62, 1<<62, 1<<62+1, nil)
	pins(t, map[string]any{"id": 1<<62 + 1}, map[string]any{"id": 1<<62 + 1}, map[string]any{"id": 1 << 62}, nil)
	pins[any](t, "some text", "some text", "other text", nil)
	pins[any](t, []int{1}, []int{1}, []int{2}, nil)

	inNewFolder(t)
	report := eval[stamp]{answers: map[string]stamp{"a": {1}}}.report(t, "1")
	assert.ErrorContains(t, report.Cases[0].Err, "cannot keep the output as JSON")
	assert.Empty(t, tree(t, "."))
}

func TestScorerOutsideAnEval(t *testing.T) {
	inNewFolder(t)
	grade := func(update, output string) (got score.Score, err error) {
		runAs(t, "TestX", update, func(tb testing.TB) {
			got, err = golden.Scorer(tb, nil).Score(t.Context(), score.Sample[any, any]{Name: "a", Actual: output})
		})
		return got, err
	}
	_, err := grade("", "yes")
	assert.ErrorContains(t, err, "does not exist")
	_, err = grade("1", "yes")
	require.NoError(t, err)
	for output, want := range map[string]float64{"yes": 1, "no": 0} {
		got, err := grade("", output)
		require.NoError(t, err)
		assert.Equal(t, want, got.Value)
	}
}

func TestScorerMisuse(t *testing.T) {
	inNewFolder(t)
	assert.Contains(t, compare(t, func(tb testing.TB) { golden.Scorer(tb, nil, golden.File("..")) }),
		"not inside testdata")
	assert.Contains(t,
		compare(t, func(tb testing.TB) { golden.Scorer(tb, nil, golden.Cmp(cmpopts.EquateEmpty())) }),
		"score.Equal")
	_, err := golden.Scorer(t, nil).Score(t.Context(), score.Sample[any, any]{Actual: "a"})
	assert.ErrorContains(t, err, "needs the name of a case")
}

// Ten times the cases should cost about ten times as much.
func BenchmarkScorer(b *testing.B) {
	echo := func(_ context.Context, input string) (string, error) { return input, nil }
	for _, n := range []int{1000, 10_000} {
		for _, mode := range []struct{ name, update string }{{"compare", ""}, {"update", "1"}} {
			b.Run(fmt.Sprintf("%s/%d", mode.name, n), func(b *testing.B) {
				inNewFolder(b)
				cases := make(labtest.Cases, n)
				run := func(update string, round int) {
					for i := range cases {
						cases[i].Name, cases[i].Input = fmt.Sprint("case-", i), fmt.Sprintf(
							"answer %d of round %d",
							i,
							round,
						)
					}
					require.Empty(b, runAs(b, "TestX", update, func(tb testing.TB) {
						report, err := labtest.Evaluate(b.Context(), echo, cases, golden.Scorer(tb, score.Contains()))
						if err != nil || report.Metrics.Float("passed") != float64(n) {
							tb.Fatalf("%v %v", report, err)
						}
					}))
				}
				run("1", 0)
				for round := 0; b.Loop(); {
					if mode.update != "" {
						round++
					}
					run(mode.update, round)
				}
			})
		}
	}
}

func TestAnAssertionInsideAScorerAcceptsNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("LABTEST_UPDATE", "1")
	got, err := score.Assert(func(tb testing.TB, _, actual string) { golden.Assert(tb, actual) }).
		Score(t.Context(), score.Sample[any, any]{Name: "c", Expected: "x", Actual: "anything"})
	require.NoError(t, err)
	assert.Zero(t, got.Value)
	assert.Contains(t, got.Reason, "golden.Scorer")
	assert.NoDirExists(t, "testdata")
}
