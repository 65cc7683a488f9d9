package audit_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

// audited is a test that keeps what an audit tells it.
type audited struct {
	testing.TB
	*labtest.Comparison
	log    string
	failed bool
}

func (a *audited) Log(args ...any)   { a.log += fmt.Sprintln(args...) }
func (a *audited) Error(args ...any) { a.Log(args...); a.failed = true }
func (a *audited) Fatalf(format string, args ...any) {
	a.Error(fmt.Sprintf(format, args...))
}

func audit[I, O any](t *testing.T, cases labtest.Dataset[I, O], s score.Scorer, opts ...labtest.Option) *audited {
	a := &audited{TB: t}
	a.Comparison = labtest.Audit(a, cases, s, opts...)
	t.Log(a.log)
	return a
}

func (a *audited) standIns() []string { return slices.Sorted(maps.Keys(a.Reports)) }

// holes returns the lazy stand-ins that met the gates.
func (a *audited) holes() (names []string) {
	for _, name := range a.standIns() {
		if name != "expected" && a.Reports[name].Verdict == scenario.Pass {
			names = append(names, name)
		}
	}
	return names
}

// quiz has a case for each answer.
func quiz[O any](answers ...O) (cases labtest.Dataset[string, O]) {
	for i, answer := range answers {
		cases.Add(labtest.Case[string, O]{Name: fmt.Sprint("q", i),
			Input: fmt.Sprint("question ", i), Expected: answer})
	}
	return cases
}

var (
	fruit  = quiz("apple", "pear", "plum", "fig")
	skewed = quiz(append(slices.Repeat([]string{"no"}, 9), "yes")...)
	half   = labtest.Gate("score >= 0.5")
)

type sample = score.Sample[string, string]

func own(f func(context.Context, sample) (float64, error)) score.Scorer {
	return score.SampleFunc(func(ctx context.Context, s sample) (score.Score, error) {
		value, err := f(ctx, s)
		return score.Score{Value: value}, err
	})
}

func passIf(f func(sample) bool) score.Scorer {
	return own(func(_ context.Context, s sample) (float64, error) {
		if f(s) {
			return 1, nil
		}
		return 0, nil
	})
}

func TestHoles(t *testing.T) {
	type options = []labtest.Option
	giveaway := labtest.Cases{{Input: "red or blue?", Expected: "red"}, {Input: "cat or dog?", Expected: "dog"}}
	cheap := labtest.PassIf(func(m scenario.Metrics) bool { return m.Float("cost_usd") < 1 }, "dear")
	for name, row := range map[string]struct {
		cases  labtest.Cases
		scorer score.Scorer
		opts   options
		holes  []string
		says   string
	}{
		"sound": {cases: fruit, opts: options{half}, says: "no lazy agent meets the gates"},
		"nine in ten alike": {skewed, nil, options{labtest.Gate("score >= 0.85")},
			[]string{"commonest"}, `always answers "no" meets the gates`},
		"solutions that end alike": {quiz("a: 7", "b: 0", "c: 0", "d: 0"), score.LastNumber(), options{half},
			[]string{"commonest", "every answer"}, `always answers "b: 0"`},
		"a list has the answer": {fruit, score.Contains(), options{half},
			[]string{"every answer"}, "a scorer that takes one answer"},
		"the input has the answer": {giveaway, score.Contains(), nil,
			[]string{"echo", "every answer"}, "keep the answer out of the input"},
		"only forbids": {fruit, passIf(func(s sample) bool { return len(s.Actual) < 6 }), nil,
			[]string{"commonest", "nothing"}, "q0, q1, q2, q3"},
		"spending hides nothing": {skewed, nil,
			options{half, cheap, labtest.Gate("tokens_in <= 9"), labtest.Gate("first_token_p95_ms <= 9")},
			[]string{"commonest"}, "meets the gates"},
		"any tool call would do": {quiz("no", "no"), nil, options{labtest.Gate("tool_calls >= 1")},
			[]string{"commonest"}, "not audited: tool_calls >= 1"},
		"trials": {skewed, nil, options{labtest.Repeat(3), labtest.Gate("pass^3 >= 0.9"), labtest.StopEarly()},
			[]string{"commonest"}, "pass^3"},
		"a gate that needs a rival": {fruit, nil, options{half, labtest.Reference("a"), labtest.Gate("diff > 0")},
			nil, "not audited: diff > 0"},
	} {
		t.Run(name, func(t *testing.T) {
			a := audit(t, row.cases, row.scorer, row.opts...)
			require.NotNil(t, a.Comparison)
			assert.Equal(t, row.holes, a.holes())
			assert.Equal(t, row.holes != nil, a.failed)
			assert.Equal(t, row.holes != nil, a.Verdict == scenario.Fail)
			assert.Contains(t, a.log, row.says)
		})
	}
}

func TestTheExpectedAnswer(t *testing.T) {
	type options = []labtest.Option
	never := passIf(func(sample) bool { return false })
	setup := labtest.Setup(func(context.Context, labtest.CaseInfo) (*int, error) { return new(0), nil })
	world := own(func(ctx context.Context, _ sample) (float64, error) {
		return float64(*labtest.World[*int](ctx)), nil
	})
	for name, row := range map[string]struct {
		cases  labtest.Cases
		scorer score.Scorer
		opts   options
		fails  bool
		says   string
	}{
		"a scorer that passes nothing": {fruit, never, nil, true, "starting with q0"},
		"too few cases": {fruit, nil, options{labtest.Gate("score >= 0.9"), labtest.Confidence(0.95)},
			true, "add cases"},
		"left out by request": {fruit, never, options{labtest.LazyOnly()}, false, "LazyOnly"},
		"no answers":          {quiz("", ""), never, nil, false, "not every case has one"},
		"a scorer of tool calls": {fruit, score.All(score.Exact(), score.ToolsCalled("look")),
			nil, false, "reads the trace"},
		"one's own, of tool calls": {fruit, passIf(func(s sample) bool { return len(s.Trace.ToolCalls) > 0 }),
			nil, false, "reads the trace"},
		"a scorer of the world": {fruit, world, options{setup}, false, "leaves the world as it was"},
	} {
		t.Run(name, func(t *testing.T) {
			a := audit(t, row.cases, row.scorer, row.opts...)
			assert.Equal(t, row.fails, a.failed)
			assert.Equal(t, row.fails, a.Reports["expected"] != nil)
			assert.Contains(t, a.log, row.says)
		})
	}
}

func TestErrorsAreNoProof(t *testing.T) {
	down := own(func(context.Context, sample) (float64, error) { return 0, errors.New("the judge is down") })
	for name, row := range map[string]struct {
		scorer score.Scorer
		opt    labtest.Option
	}{
		"a scorer errs":        {down, half},
		"and errors are gated": {down, labtest.Gate("errors <= 0")},
		"a scorer panics":      {passIf(func(s sample) bool { return s.Actual[0] == 0 }), half},
		"one recording is missing": {own(func(ctx context.Context, s sample) (float64, error) {
			if s.Name == "q0" {
				scope.From(ctx).Unrecorded(errors.New("no recording"))
			}
			return 0, nil
		}), half},
		"set-up fails": {nil, labtest.Setup(func(context.Context, labtest.CaseInfo) (int, error) {
			return 0, errors.New("no database")
		})},
	} {
		t.Run(name, func(t *testing.T) {
			a := audit(t, fruit, row.scorer, row.opt, labtest.LazyOnly())
			assert.Equal(t, scenario.Inconclusive, a.Verdict)
			assert.True(t, a.failed)
			assert.Contains(t, a.log, "was not measured")
		})
	}
}

func TestABudgetIsForTheWholeAudit(t *testing.T) {
	var graded atomic.Int64
	judge := own(func(ctx context.Context, _ sample) (float64, error) {
		graded.Add(1)
		trace.Tokens(ctx, 10, 0)
		return 0, nil
	})
	a := audit(t, fruit, judge, half, labtest.TokenBudget(60), labtest.Concurrency(1))
	assert.Equal(t, scenario.Inconclusive, a.Verdict)
	assert.EqualValues(t, 6, graded.Load())

	// The stand-in that was cut short has missed the gates already, but others have not run.
	a = audit(t, fruit, judge, labtest.TokenBudget(10), labtest.Concurrency(1))
	assert.Equal(t, scenario.Inconclusive, a.Verdict)
}

func TestTypes(t *testing.T) {
	type order struct{ ID int }
	three := []string{"commonest", "expected", "nothing"}
	assert.Equal(t, three, audit(t, quiz(1, 2, 3), nil, half).standIns())
	assert.Equal(t, three, audit(t, quiz(order{1}, order{2}, order{3}), nil, half).standIns())
	assert.Len(t, audit(t, quiz[any]("a", "b", "c"), nil, half).standIns(), 5)

	sameID := score.Func(func(expected, actual *order) float64 { return float64(actual.ID / expected.ID % 2) })
	assert.Zero(t, audit(t, quiz(&order{1}, &order{2}), sameID).Reports["nothing"].Metrics["errors"])

	unchanged := labtest.Dataset[order, order]{
		{Input: order{1}, Expected: order{1}}, {Input: order{2}, Expected: order{2}},
	}
	assert.Equal(t, []string{"echo"}, audit(t, unchanged, nil).holes())

	recall := score.Func(func(expected, actual []int) float64 {
		return float64(min(1, slices.Index(actual, expected[0])+1))
	})
	assert.Equal(t, []string{"every answer"}, audit(t, quiz([]int{1}, []int{2, 1}, []int{3}), recall).holes())
}

func TestConversations(t *testing.T) {
	script := func(first, last string) labtest.Case[labtest.Conversation, string] {
		turns := []labtest.Turn{{User: "Hello", Expected: first}, {User: "And then? " + first}}
		return labtest.Case[labtest.Conversation, string]{Input: labtest.Conversation{Turns: turns}, Expected: last}
	}
	talks := labtest.Conversations{script("one", "two"), script("three", "four")}
	sound := audit(t, talks, labtest.CheckTurns(nil))
	assert.False(t, sound.failed)
	assert.Len(t, sound.standIns(), 5)
	assert.Equal(t, []string{"every answer"}, audit(t, talks, labtest.CheckTurns(score.Contains())).holes())

	goals := labtest.Conversations{{Input: labtest.Conversation{Goal: "Get a refund"}}}
	assert.False(t, audit(t, goals, labtest.CheckTurns(nil)).failed)
	polite := labtest.EveryTurn(passIf(func(s sample) bool { return !strings.Contains(s.Actual, "idiot") }))
	assert.Equal(t, []string{"echo", "nothing"}, audit(t, goals, polite).holes())
}

func TestAListOfManyAnswersStaysShort(t *testing.T) {
	var answers []string
	for i := range 2000 {
		answers = append(answers, fmt.Sprint("answer number ", i))
	}
	list := audit(t, quiz(answers...), score.Substring()).Reports["every answer"]
	assert.Equal(t, 1.0, list.Mean)
	assert.Less(t, len(list.Cases[1000].Actual.(string)), 5000)
}

// files returns the content of each file under the working folder.
func files(t *testing.T) map[string]string {
	all := map[string]string{}
	require.NoError(t, filepath.WalkDir(".", func(path string, _ os.DirEntry, err error) error {
		if data, err := os.ReadFile(path); err == nil {
			all[path] = string(data)
		}
		return err
	}))
	return all
}

func TestBaselines(t *testing.T) {
	t.Chdir(t.TempDir())
	guard, file := labtest.NoRegression(0.05), labtest.BaselineFile("bot.jsonl")
	assert.Contains(t, audit(t, skewed, nil, guard).log, "name the eval's baseline with BaselineFile")
	assert.Equal(t, scenario.Inconclusive, audit(t, skewed, nil, guard, file).Verdict, "it is missing")

	t.Setenv("LABTEST_UPDATE", "baseline")
	assert.False(t, audit(t, skewed, nil, guard, file).failed, "it is about to be written")
	assert.Contains(t, audit(t, fruit, nil, guard, half).log, "not audited: NoRegression")
	assert.Empty(t, files(t))

	no := func(context.Context, string) (string, error) { return "no", nil }
	labtest.Eval(t, no, skewed, nil, guard, file)
	before := files(t)
	assert.Equal(t, []string{"commonest"}, audit(t, skewed, nil, guard, file).holes())
	assert.Equal(t, before, files(t))
}

func TestGoldens(t *testing.T) {
	t.Chdir(t.TempDir())
	cases := quiz("", "", "")
	scorer := func() score.Scorer { return golden.Scorer(t, nil, golden.File("answers")) }
	t.Setenv("LABTEST_UPDATE", "1")
	labtest.Eval(t, func(_ context.Context, in string) (string, error) { return in + "!", nil }, cases, scorer())
	before := files(t)
	require.Len(t, before, 3)

	updating := audit(t, cases, scorer())
	assert.Equal(t, before, files(t))
	assert.Equal(t, scenario.Inconclusive, updating.Verdict)
	assert.False(t, updating.failed)

	t.Setenv("LABTEST_UPDATE", "")
	after := audit(t, cases, scorer())
	assert.Equal(t, scenario.Pass, after.Verdict)
	assert.Equal(t, 1.0, after.Reports["expected"].Mean)
}

func TestRecordingsAreNotPruned(t *testing.T) {
	before := scope.Unfinished.Load()
	require.False(t, audit(t, fruit, nil).failed)
	assert.Greater(t, scope.Unfinished.Load(), before)
}

func TestMisuse(t *testing.T) {
	assert.Contains(t, audit(t, labtest.Cases{}, nil).log, "the dataset is empty")
	assert.Contains(t, audit(t, fruit, nil, labtest.Gate("scoer >= 1")).log, "unknown metric")
}

func TestGSM8KHasNoHole(t *testing.T) {
	a := audit(t, labtest.Load(t, testkit.Shared(t, "data", "gsm8k", "test.jsonl")), score.LastNumber(), half)
	assert.Equal(t, scenario.Pass, a.Verdict)
	assert.Len(t, a.standIns(), 5)
	assert.Zero(t, a.Reports["nothing"].Metrics["passed"])
}

func TestDoingNothingPassesTwentyTauBenchTasks(t *testing.T) {
	tasks := labtest.Load(t, testkit.Shared(t, "data", "taubench", "gpt-4o-airline.jsonl"),
		labtest.Fields("instruction", ""), labtest.NameField("-"))
	tasks = slices.DeleteFunc(tasks, func(c labtest.Case[string, string]) bool {
		return fmt.Sprint(c.Metadata["trial"]) != "0"
	})
	writes := score.ToolCalls("expected_actions",
		score.OnlyTools("book_*", "cancel_*", "update_*", "send_*"), score.NoExtraCalls())

	a := audit(t, tasks, writes, labtest.Gate("score >= 0.4"))
	assert.Equal(t, scenario.Fail, a.Verdict)
	assert.Contains(t, a.log, "doing nothing passes 20 of 50 cases")
	for i, c := range a.Reports["nothing"].Cases {
		actions := fmt.Sprint(tasks[i].Metadata["expected_actions"])
		hasWrite := slices.ContainsFunc([]string{"book_", "cancel_", "update_", "send_"}, func(verb string) bool {
			return strings.Contains(actions, "name:"+verb)
		})
		assert.Equal(t, !hasWrite, c.Passed, c.Name)
		assert.Equal(t, !hasWrite, strings.Contains(a.log, c.Name), c.Name)
	}
}

func BenchmarkAudit(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		answers := make([]string, n)
		for i := range answers {
			answers[i] = fmt.Sprint("answer ", i)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				labtest.Audit(&asTest{audited{TB: b}}, quiz(answers...), nil, half)
			}
		})
	}
}

// asTest lets a benchmark pass for a test, as Audit wants one.
type asTest struct{ audited }

func (*asTest) Name() string { return "TestAudit" }
