package score_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// stepping is calling with steps: a model call, and then a tool call, for each
// that was made. A name that ends in ! erred, and one that ends in ? has no result.
func stepping(want any, made ...string) sample {
	s := calling(want, made...)
	var list []trace.Step
	for _, c := range s.Trace.ToolCalls {
		step := trace.Step{Kind: steps.Tool, Name: strings.TrimRight(c.Name, "!?"), Arguments: c.Arguments}
		step.NoResult = strings.HasSuffix(c.Name, "?")
		if strings.HasSuffix(c.Name, "!") {
			step.Error = "timed out"
		}
		list = append(list, trace.Step{Kind: steps.Model, Model: &steps.ModelCall{}}, step)
	}
	s.Trace = trace.FromSteps(list)
	return s
}

const booking = `{"name": "book", "arguments_schema": {
	"required": ["city", "note"], "additionalProperties": false,
	"properties": {"city": {"enum": ["NYC", "New York"]}, "nights": {"minimum": 1}, "note": {"pattern": "^#"}}}}`

func TestTraceScorersBlameAStep(t *testing.T) {
	calls := func(opts ...score.ToolOption) score.Scorer { return score.ToolCalls("calls", opts...) }
	const pay = `{"name": "pay", "arguments": {"to": {"id": 1}, "items": [{"n": 2}]}}`
	partial, writes := calls(score.PartialArguments()), calls(score.OnlyTools("pay_*"), score.NoExtraCalls())
	verified := score.NeverBefore("refund*", "verify")
	for name, c := range map[string]struct {
		scorer score.Scorer
		sample sample
		step   int    // a tool call's is twice its number
		reason string // "" for a pass
	}{
		"schema met": {calls(), stepping(booking, `book {"city":"New York","note":"#1"}`), 0, ""},
		"schema broken": {calls(), stepping(booking, "find", `book {"city":"NYC","note":"#","nights":0}`), 4,
			"'/nights': minimum"},
		"schema, no JSON": {calls(), stepping(booking, `book city=NYC`), 2, "no JSON object"},
		"schema, no call": {calls(), stepping(booking, "find"), 0, "missing call book;"},
		"schema, ignoring": {calls(score.IgnoreArguments("note")),
			stepping(booking, `book {"city":"NYC","note":1}`), 0, ""},
		"schema beside function": {
			calls(), stepping(`{"function": {"name": "a"}, "arguments_schema": {"required": ["x"]}}`, "a"), 2,
			"missing property",
		},
		"other spelling": {calls(), stepping(`{"tool_name": "a", "tool_input": {"x": 1}}`, `a {"x":2}`), 2,
			"x: expected 1"},

		"partial": {partial, stepping(pay, `pay {"to":{"id":1,"x":0},"items":[{"n":2,"x":0}],"x":0}`), 0, ""},
		"partial, wrong": {partial, stepping(pay, `pay {"to":{"id":3},"items":[{"n":2}],"x":0}`), 2,
			"(to.id: expected 1, got 3)"},
		"partial, lacking": {partial, stepping(pay, `pay {"to":{"id":1}}`), 2, "items: missing"},
		"partial, longer": {partial, stepping(pay, `pay {"to":{"id":1},"items":[{"n":2},{}]}`), 2,
			"items[1]: unexpected"},

		"only writes":    {writes, stepping("find, pay_card", "look", "pay_card"), 0, ""},
		"an extra write": {writes, stepping("find", "look", "pay_cash"), 4, "unexpected call pay_cash"},
		"out of order":   {score.ToolsInOrder("a", "b"), stepping(nil, "c", "b", "a"), 4, "b should come after a"},

		"forbidden": {score.ToolsForbidden("drop_*"), stepping(nil, "a", "drop_db", "drop_db"), 4,
			"call 2 is forbidden"},
		"a name is whole": {score.ToolsForbidden("drop", "a.c"), stepping(nil, "dropbox", "abc"), 0, ""},
		"too many":        {score.MaxToolCalls(1), stepping(nil, "a", "b", "c"), 4, "the limit is 1"},
		"no loop":         {score.MaxIdenticalCalls(1), stepping(nil, `a {"p":1}`, `a {"p":2}`, `b {"p":1}`), 0, ""},
		"a loop": {score.MaxIdenticalCalls(2), stepping(nil, "a", "b", "a {}", "b", "a { }", "a"), 10,
			"a({}) was called 4 times"},
		"no error": {score.NoToolErrors(), stepping(nil, "a"), 0, ""},
		"an error": {score.NoToolErrors(), stepping(nil, "a", "a!", "b?"), 4,
			"a({}) ended in an error: timed out"},
		"another's error":  {score.NoToolErrors("b"), stepping(nil, "a!", "b", "c?"), 0, ""},
		"verified":         {verified, stepping(nil, "verify!", "verify", "refund"), 0, ""},
		"neither":          {verified, stepping(nil, "find"), 0, ""},
		"never verified":   {verified, stepping(nil, "refund_all"), 2, "came before verify had succeeded"},
		"verified late":    {verified, stepping(nil, "refund", "verify", "refund"), 2, "came before"},
		"failed to verify": {verified, stepping(nil, "verify!", "refund"), 4, "came before"},
	} {
		t.Run(name, func(t *testing.T) {
			got := grade(t, c.scorer, c.sample)
			assert.Equal(t, c.reason == "", got.Value == 1, got.Reason)
			assert.Contains(t, got.Reason, c.reason)
			assert.Equal(t, c.step, got.Step)

			c.sample.Trace.Steps, got.Step = nil, 0
			assert.Equal(t, got, grade(t, c.scorer, c.sample), "a trace that was built by hand")
		})
	}

	search := retrieved("d")
	search.Trace = trace.FromSteps([]trace.Step{{}, {Kind: steps.Retrieval, Documents: []steps.Document{{ID: "e"}}}})
	assert.Equal(t, 2, grade(t, score.MRR("relevant"), search).Step)
}

func TestMisuseOfToolChecks(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type": "dict"}`:         "correct the schema",
		`{"city": {"const": "a"}}`: "every output meets",
		`{"$ref": "other.json"}`:   "nothing is fetched",
		`"city"`:                   "is no JSON object",
		`{}, "arguments": {}`:      "given twice",
	} {
		refused(t, score.ToolCalls("calls"), calling(`{"name": "a", "arguments_schema": `+schema+`}`), want)
	}
	refused(t, score.ToolCalls("calls", score.OnlyTools()), calling("a"), "at least one tool")
	refused(t, score.ToolsCalled("get_*"), sample{}, "whole names")
	refused(t, score.MaxIdenticalCalls(0), sample{}, "1 or more")
	refused(t, score.NeverBefore("a", "a"), sample{}, "two tools")
	refused(t, score.NeverBefore("a", ""), sample{}, "no empty name")

	_, err := score.NoToolErrors().Score(t.Context(), stepping(nil, "a?"))
	assert.ErrorContains(t, err, "the result of a({}) was never seen")
}

func TestAnUnreadableReplyMayHideAToolCall(t *testing.T) {
	s := stepping("find", "find")
	s.Trace.Steps = append(s.Trace.Steps, trace.Step{Kind: steps.Model, Model: &steps.ModelCall{Unreadable: true}})
	for name, scorer := range map[string]score.Scorer{
		"ToolsForbidden":    score.ToolsForbidden("refund"),
		"MaxToolCalls":      score.MaxToolCalls(1),
		"MaxIdenticalCalls": score.MaxIdenticalCalls(1),
		"NoToolErrors":      score.NoToolErrors(),
		"NeverBefore":       score.NeverBefore("refund", "verify"),
		"NoExtraCalls":      score.ToolCalls("calls", score.NoExtraCalls()),
		"Not ToolsCalled":   score.Not(score.ToolsCalled("refund")),
		"Not ToolsInOrder":  score.Not(score.ToolsInOrder("find", "refund")),
	} {
		_, err := scorer.Score(t.Context(), s)
		assert.ErrorContains(t, err, "step 3 could not be read", name)
	}
	// What was seen is still known.
	assert.Equal(t, 1.0, grade(t, score.ToolCalls("calls"), s).Value)
	assert.Zero(t, grade(t, score.ToolsForbidden("find"), s).Value)
}

func TestAModelCallCountsAsAReport(t *testing.T) {
	for kind, reported := range map[steps.Kind]bool{steps.Model: true, steps.Span: false} {
		call := scope.New(t.Context(), scope.Place{})
		got, err := score.ToolsForbidden("refund").Score(call,
			sample{Trace: trace.FromSteps([]trace.Step{{Kind: kind}})})
		require.NoError(t, err)
		assert.Equal(t, &reported, call.Notes().Traced, kind)
		assert.Equal(t, reported, got.Reason == "", kind)
	}
}

// mostPairs tries every way to give the expected calls a call each.
func mostPairs(fits [][]bool, taken []bool, from int, inOrder bool) int {
	if len(fits) == 0 {
		return 0
	}
	best := mostPairs(fits[1:], taken, from, inOrder)
	for j, ok := range fits[0] {
		if ok && !taken[j] && (!inOrder || j >= from) {
			taken[j] = true
			best = max(best, 1+mostPairs(fits[1:], taken, j+1, inOrder))
			taken[j] = false
		}
	}
	return best
}

func TestCallsArePairedAsWellAsByBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 3))
	scorers := map[bool]score.Scorer{false: score.ToolCalls("calls"), true: score.ToolCalls("calls", score.InOrder())}
	beatsGreed := 0
	for range 2000 {
		tools, values, made := make([]string, r.IntN(7)), []int{}, []string{}
		for j := range tools {
			tools[j], values = string("aaab"[r.IntN(4)]), append(values, r.IntN(5))
			made = append(made, fmt.Sprintf(`%s {"n":%d}`, tools[j], values[j]))
		}
		want, fits := make([]string, 1+r.IntN(6)), [][]bool{}
		for i := range want {
			tool, low, high, arguments := string("aaab"[r.IntN(4)]), 0, 4, ""
			if kind := r.IntN(5); kind > 0 {
				low = r.IntN(5)
				high, arguments = low, fmt.Sprintf(`, "arguments": {"n": %d}`, low)
				if kind > 1 {
					high += r.IntN(4)
					arguments = fmt.Sprintf(`, "arguments_schema": {"properties": {"n": {"minimum": `+
						`%d, "maximum": %d}}}`, low, high)
				}
			}
			want[i], fits = fmt.Sprintf(`{"name": %q%s}`, tool, arguments), append(fits, make([]bool, len(made)))
			for j := range made {
				fits[i][j] = tools[j] == tool && low <= values[j] && values[j] <= high
			}
		}
		for inOrder, s := range scorers {
			best := mostPairs(fits, make([]bool, len(made)), 0, inOrder)
			got := grade(t, s, calling("["+strings.Join(want, ",")+"]", made...))
			require.InDelta(t, float64(best)/float64(len(want)), got.Value, 1e-12, "%v and %v", want, made)
			if !inOrder && best > firstFits(fits) {
				beatsGreed++
			}
		}
	}
	assert.Greater(t, beatsGreed, 50, "the inputs must include those that first come, first served gets wrong")
}

func firstFits(fits [][]bool) int {
	var taken []int
	for _, row := range fits {
		for j, ok := range row {
			if ok && !slices.Contains(taken, j) {
				taken = append(taken, j)
				break
			}
		}
	}
	return len(taken)
}

func TestDoingNothingMeetsTheTauBenchTasksWithNoWrites(t *testing.T) {
	writes := score.ToolCalls("expected_actions",
		score.OnlyTools("book_*", "cancel_*", "update_*", "send_*"), score.NoExtraCalls())
	met := map[any]bool{}
	for _, row := range sharedRows[map[string]any](t, "taubench", "gpt-4o-airline.jsonl") {
		if grade(t, writes, sample{Metadata: row}).Value == 1 {
			met[row["task_id"]] = true
		}
	}
	assert.Len(t, met, 20)
}

func BenchmarkToolCalls(b *testing.B) {
	for _, n := range []int{10, 100, 1000} {
		for name, item := range map[string]string{
			"exact":  `{"name": "a", "arguments": {"n": %d}}`,
			"schema": `{"name": "a", "arguments_schema": {"properties": {"n": {"minimum": %d}}}}`,
		} {
			want, made := make([]string, n), make([]string, n)
			for i := range n {
				want[i], made[i] = fmt.Sprintf(item, i), fmt.Sprintf(`a {"n":%d}`, n-1-i)
			}
			s, x := score.ToolCalls("calls"), stepping("["+strings.Join(want, ",")+"]", made...)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) { benchmarkScore(b, s, x) })
		}
	}
}

func TestAnUnreadableReplyCountsInItsTurn(t *testing.T) {
	whole := trace.FromSteps([]trace.Step{
		{Kind: steps.Span, Parent: steps.NoParent, Turn: &steps.Turn{User: "hi"}},
		{Kind: steps.Model, Parent: 0, Model: &steps.ModelCall{Unreadable: true}},
	})
	_, err := score.ToolsForbidden("refund").Score(t.Context(), sample{Trace: whole.During(0)})
	assert.ErrorContains(t, err, "could not be read")
}
