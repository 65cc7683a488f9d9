package judge_test

import (
	"context"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func judges(m llm.Model, opts ...judge.Option) map[string]score.Scorer {
	return map[string]score.Scorer{
		"Rubric":       judge.Rubric(m, "the criteria", opts...),
		"Scale":        judge.Scale(m, "the criteria", opts...),
		"Pairwise":     judge.Pairwise(m, "the criteria", opts...),
		"Factual":      judge.Factual(m, opts...),
		"Relevance":    judge.Relevance(m, opts...),
		"Faithfulness": judge.Faithfulness(m, opts...),
	}
}

var goodReplies = map[string][]string{
	"Rubric":       {`{"reason":"r","pass":true}`},
	"Scale":        {`{"reason":"r","grade":5}`},
	"Pairwise":     {`{"reason":"r","winner":"A"}`, `{"reason":"r","winner":"B"}`},
	"Factual":      {`{"reason":"r","pass":true}`},
	"Relevance":    {`{"reason":"r","pass":true}`},
	"Faithfulness": {`{"claims":["c"]}`, `{"verdicts":[{"claim":1,"reason":"r","supported":true}]}`},
}

// pass runs a judge against a model that approves, and returns the model.
func pass(t *testing.T, name string, s sample, opts ...judge.Option) *script {
	model := says(goodReplies[name]...)
	got, err := judges(model, opts...)[name].Score(t.Context(), s)
	require.NoError(t, err, name)
	require.Equal(t, 1.0, got.Value, name)
	return model
}

func TestWhatEachJudgeSees(t *testing.T) {
	s := answered("the output")
	s.Accepted = []any{"another answer"}
	for name, want := range map[string]string{
		"Rubric":       "the criteria,the question,the output,the right answer,another answer",
		"Scale":        "the criteria,the question,the output,the right answer,another answer",
		"Pairwise":     "the criteria,the question,the output,the right answer",
		"Factual":      "the question,the output,the right answer,another answer",
		"Relevance":    "the question,the output",
		"Faithfulness": "the question,the output,the manual",
	} {
		all := ""
		for _, r := range pass(t, name, s, judge.Prompt("Mine.")).asked {
			all += r.System + r.Messages[0].Text
			assert.Empty(t, r.Schema)
		}
		assert.Contains(t, all, "Mine.")
		assert.NotContains(t, all, "You ", "the default prompt is replaced")
		for _, part := range []string{"the criteria", "the question", "the output", "the right answer",
			"another answer", "the manual"} {
			assert.Equal(t, strings.Contains(want, part), strings.Contains(all, "\n"+part+"\n"), "%s: %s", name, part)
		}
	}

	s.Trace.Turns = []trace.Turn{{User: "first turn", Agent: "first reply"}}
	assert.Regexp(t, `(?s)first turn.*first reply`, pass(t, "Rubric", s).shown(0))
}

func TestSchemasFitTheReplies(t *testing.T) {
	parse := func(text string) (v any) {
		require.NoError(t, json.Unmarshal([]byte(text), &v))
		return v
	}
	for name, replies := range goodReplies {
		for i, r := range pass(t, name, answered("out"), judge.Structured()).asked {
			c := jsonschema.NewCompiler()
			require.NoError(t, c.AddResource("schema.json", parse(r.Schema)))
			schema := c.MustCompile("schema.json")
			assert.NoError(t, schema.Validate(parse(replies[i])), name)
			assert.Error(t, schema.Validate(parse(`{"reason":"r"}`)), name)
		}
	}
}

func TestPromptsAreDeterministic(t *testing.T) {
	type order struct {
		Total *int
		Items map[string]int
		Wait  time.Duration
	}
	build := func(documents ...trace.Document) sample {
		o := &order{new(3), map[string]int{"a": 1, "b": 2, "c": 3, "d": 4, "e": 5}, time.Second}
		return sample{Input: o, Expected: o, Actual: o,
			Trace: trace.Trace{Documents: documents, FirstToken: time.Now()}}
	}
	x, y := trace.Document{Text: "x"}, trace.Document{Text: "y"}
	for name := range goodReplies {
		first := pass(t, name, build(x, y))
		assert.Equal(t, first.asked, pass(t, name, build(y, x)).asked, name)
		assert.Contains(t, first.shown(0), `{"Total":3,"Items":{"a":1,"b":2,"c":3,"d":4,"e":5},"Wait":"1s"}`)
	}
}

func TestMisuseIsFoundBeforeAnyCall(t *testing.T) {
	m := llm.Func(func(context.Context, llm.Request) (string,
		error) {
		t.Error("the model was called")
		return "", nil
	})
	fine := answered("")
	for name, tc := range map[string]struct {
		scorer score.Scorer
		sample sample
		want   string
	}{
		"nil model":        {judge.Rubric(nil, "c"), fine, "judge.Rubric: the model is nil"},
		"nil Func":         {judge.Relevance(llm.Func(nil)), fine, "the model is nil"},
		"no criteria":      {judge.Scale(m, " "), fine, "the criteria are empty"},
		"one level":        {judge.Scale(m, "c", judge.Levels("only")), fine, "two or more"},
		"misplaced Levels": {judge.Rubric(m, "c", judge.Levels("a", "b")), fine, "judge.Scale only"},
		"misplaced prompt": {judge.Rubric(m, "c", judge.ClaimsPrompt("p")), fine, "judge.Faithfulness only"},
		"empty prompt":     {judge.Rubric(m, "c", judge.Prompt("")), fine, "Prompt is empty"},
		"blank answer":     {judge.Factual(m), sample{Input: "q", Expected: " ", Actual: ""}, "no expected answer"},
		"no answer": {judge.Pairwise(m, "c"),
			sample{Input: "q", Expected: 0, NoExpected: true, Actual: 0}, "no expected answer"},
		"opaque output": {judge.Rubric(m, "c"), sample{Input: "q", Actual: struct{ hidden int }{}},
			"cannot show the output"},
		"no judges":    {judge.Majority(), fine, "one or more"},
		"nil judge":    {judge.Majority(nil), fine, "none of them nil"},
		"inner misuse": {judge.Majority(score.Exact(), judge.Rubric(m, "")), fine, "the criteria are empty"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.ErrorContains(t, score.Check(t.Context(), tc.scorer, tc.sample), tc.want)
			_, err := tc.scorer.Score(t.Context(), tc.sample)
			assert.ErrorContains(t, err, tc.want)
		})
	}
	for name, j := range judges(m) {
		assert.NoError(t, score.Check(t.Context(), j, sample{Input: "q", Expected: 0, Actual: 0}), name)
	}
}

func TestScale(t *testing.T) {
	for grade, want := range map[string]float64{"1": 0, "2": 0.25, "4.0": 0.75, "5": 1} {
		got, err := judge.Scale(says(`{"grade":`+grade+`}`), "c").Score(t.Context(), answered("out"))
		require.NoError(t, err)
		assert.Equal(t, want, got.Value)
	}
	for _, grade := range []string{"0", "6", "3.5", "-1", `"4"`, "null", "1e999"} {
		_, err := judge.Scale(says(`{"grade":`+grade+`}`), "c").Score(t.Context(), answered("out"))
		assert.ErrorContains(t, err, "from 1 to 5", grade)
	}
	model := says(`{"reason":"so-so","grade":2}`)
	got, err := judge.Scale(model, "c", judge.Levels("bad", "fair", "good")).Score(t.Context(), answered("out"))
	require.NoError(t, err)
	assert.Equal(t, score.Score{Value: 0.5, Reason: "2 of 3: so-so"}, got)
	assert.Contains(t, model.asked[0].System, "1: bad\n2: fair\n3: good")
}

func TestPairwiseAsksInBothOrders(t *testing.T) {
	for winners, want := range map[[2]string]float64{{"A", "B"}: 1, {"B", "A"}: 0, {"A", "A"}: 0.5,
		{"B", "b"}: 0.5, {"tie", "Tie"}: 0.5, {"tie", "B"}: 0.75} {
		model := says(`{"winner":"`+winners[0]+`"}`, `{"winner":"`+winners[1]+`"}`)
		got, err := judge.Pairwise(model, "c").Score(t.Context(), answered("mine"))
		require.NoError(t, err)
		assert.Equal(t, want, got.Value, winners)
		assert.Regexp(t, `(?s)<answer-A-\w+>\nmine\n.*<answer-B-\w+>\nthe right answer\n`, model.shown(0))
		assert.Regexp(t, `(?s)<answer-A-\w+>\nthe right answer\n.*<answer-B-\w+>\nmine\n`, model.shown(1))
	}
	_, err := judge.Pairwise(says(`{"winner":"A"}`, `{"winner":"both"}`), "c").Score(t.Context(), answered("mine"))
	assert.ErrorAs(t, err, new(*judge.ReplyError))
}

func TestFaithfulness(t *testing.T) {
	const five = `{"claims":["a","b","c","d","e"]}`
	verdicts := func(list ...string) string {
		for i, v := range list {
			list[i] = `{"claim":` + v[:1] + `,"reason":"r","supported":` + v[2:] + `}`
		}
		return `{"verdicts":[` + strings.Join(list, ",") + `]}`
	}
	model := says(five, verdicts("5 true", "4 true", "3 true", "2 false", "1 true"))
	got, err := judge.Faithfulness(model, judge.ClaimsPrompt("Split it.")).Score(t.Context(), answered("out"))
	require.NoError(t, err)
	assert.Equal(t, score.Score{Value: 0.8, Reason: `the documents support 4 of 5 claims; not "b": r`}, got)
	assert.Contains(t, model.asked[0].System, "Split it.")

	for _, reply := range []string{
		verdicts("1 true"),
		verdicts("1 true", "1 true", "1 true", "1 true", "1 true"),
		verdicts("1 true", "2 true", "3 true", "4 true", "5 null"),
		verdicts("1 true", "2 true", "3 true", "4 true", "5 true", "6 true"),
	} {
		_, err := judge.Faithfulness(says(five, reply)).Score(t.Context(), answered("out"))
		assert.ErrorAs(t, err, new(*judge.ReplyError), reply)
	}
	for _, output := range []string{"", "Hello!"} {
		got, err := judge.Faithfulness(says(`{"claims":[]}`)).Score(t.Context(), answered(output))
		require.NoError(t, err)
		assert.Zero(t, got.Value)
	}
	_, err = judge.Faithfulness(says(five)).Score(t.Context(), sample{Input: "q", Actual: "out"})
	assert.ErrorContains(t, err, "trace.Retrieved")
}

func TestMajority(t *testing.T) {
	vote := func(values ...float64) (score.Score, error) {
		var panel []score.Scorer
		for _, v := range values {
			panel = append(panel, fixed(v))
		}
		return judge.Majority(panel...).Score(t.Context(), answered("out"))
	}
	for _, tc := range [][]float64{{1, 1, 0, 1}, {0, 1, 0, 0}, {0, 1, 0}, {0.5, 1, 0.25, 0.5}, {1, 1, 1, 0, 1}} {
		got, err := vote(tc[1:]...)
		require.NoError(t, err)
		assert.Equal(t, tc[0], got.Value, tc)
	}
	_, err := vote(1, 1, math.NaN())
	assert.ErrorContains(t, err, "judge 3 of 3")
	_, err = judge.Majority(fixed(1), fixed(1), judge.Rubric(says("hm"), "c")).Score(t.Context(), answered("out"))
	assert.ErrorAs(t, err, new(*judge.ReplyError))
}

type fixed float64

func (f fixed) Score(context.Context, sample) (score.Score, error) {
	return score.Score{Value: float64(f)}, nil
}

// finding is a judge that always gives one score.
type finding score.Score

func (f finding) Score(context.Context, sample) (score.Score, error) { return score.Score(f), nil }

func TestMajorityCarriesWhatItsJudgesFound(t *testing.T) {
	never := func(sample) bool { return false }
	pass, fail := finding{Value: 1}, finding{Step: 4, Turn: 2, Readable: new(false)}
	absent := score.When(never, score.Named("tone", pass))

	got, err := judge.Majority(score.Named("facts", pass), fail, absent).Score(t.Context(), sample{})
	require.NoError(t, err)
	assert.Equal(t, score.Score{
		Reason: "the judges gave 1, 0", Parts: map[string]float64{"facts": 1}, Skipped: []string{"tone"},
		Step: 4, Turn: 2, Readable: new(false),
	}, got)

	for _, s := range []score.Scorer{judge.Majority(absent),
		score.When(never, judge.Majority(score.Named("tone", pass)))} {
		got, err = s.Score(t.Context(), sample{})
		require.NoError(t, err)
		assert.True(t, got.NotApplicable)
		assert.Equal(t, []string{"tone"}, got.Skipped)
	}
}

func TestAnIgnoredSchemaIsNamed(t *testing.T) {
	_, err := judge.Rubric(says("Looks fine."), "c", judge.Structured()).Score(t.Context(), answered("out"))
	assert.ErrorContains(t, err, "the server ignored the schema")
	assert.ErrorAs(t, err, new(*judge.ReplyError))
	_, err = judge.Rubric(says("Looks fine."), "c").Score(t.Context(), answered("out"))
	assert.NotContains(t, err.Error(), "schema")
}
