package score_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// calling makes a sample of the expected calls and of calls made, each written
// as a name and then its arguments.
func calling(want any, made ...string) sample {
	s := sample{NoExpected: true, Metadata: map[string]any{"calls": want}}
	for _, c := range made {
		name, args, _ := strings.Cut(c, " ")
		s.Trace.ToolCalls = append(s.Trace.ToolCalls, trace.ToolCall{Name: name, Arguments: args})
	}
	return s
}

func TestToolScorers(t *testing.T) {
	const pay5 = `{"name":"pay","arguments":{"sum":5,"note":"x"}}`
	calls := func(opts ...score.ToolOption) score.Scorer { return score.ToolCalls("calls", opts...) }
	for name, c := range map[string]struct {
		scorer score.Scorer
		sample sample
		value  float64
		reason string
	}{
		"twice": {calls(), calling("["+pay5+","+pay5+"]", `pay {"note":"x","sum":5.0}`,
			`pay {"sum":5,"note":"x"}`), 1, ""},
		"once of twice": {calls(), calling("["+pay5+","+pay5+"]", `pay {"sum":5,"note":"x"}`), 0.5,
			`1 of 2 expected calls: missing call pay({"note":"x","sum":5})`},
		"strict first": {calls(), calling(`["pay",`+pay5+"]", `pay {"sum":5,"note":"x"}`, "pay"), 1, ""},
		"the nearest": {calls(), calling(pay5, `pay {"a":1}`, `pay {"sum":6,"note":"x"}`), 0,
			"pay was called with different arguments (sum: expected 5, got 6)"},
		"broken JSON":       {calls(), calling(pay5, `pay {"sum":`), 0, `got "{\"sum\":"`},
		"no arguments":      {calls(), calling(`{"name":"now","args":{}}`, "now"), 1, ""},
		"an extra argument": {calls(), calling(`{"name":"now","args":{}}`, `now {"zone":1}`), 0, "zone: unexpected 1"},
		"another tool":      {calls(), calling("find", "pay"), 0, "missing call find; the agent called pay"},
		"an empty trace":    {calls(), calling("find"), 0, "may have dropped its context"},
		"none expected":     {calls(), calling("[]", "pay"), 1, ""},
		"none allowed":      {calls(score.NoExtraCalls()), calling([]string(nil), "pay"), 0, "unexpected call pay({})"},
		"none at all":       {calls(score.NoExtraCalls()), calling("[]"), 1, ""},
		"one too many": {calls(score.NoExtraCalls()), calling("find", "find", "find"), 0.5,
			"unexpected call find"},
		"ignored tool": {calls(score.NoExtraCalls(), score.IgnoreTools("think")),
			calling("find, think", "think", "think", "find"), 1, ""},
		"names only":       {calls(score.IgnoreArguments()), calling(pay5, "pay"), 1, ""},
		"ignored argument": {calls(score.IgnoreArguments("note")), calling(pay5, `pay {"sum":5,"note":"y"}`), 1, ""},
		"other argument": {calls(score.IgnoreArguments("note")), calling(pay5, `pay {"sum":6}`), 0,
			"sum: expected 5"},
		"in order": {calls(score.InOrder()), calling("find|pay", "pay", "find", "think", "pay"), 1, ""},
		"out of order": {calls(score.InOrder()), calling("find|pay", "pay", "find"), 0.5,
			"out of order: pay should come after find"},
		"any order":    {score.ToolsCalled("a", "b"), calling(nil, "b", "c", "a"), 1, ""},
		"a name twice": {score.ToolsCalled("a", "a"), calling(nil, "a"), 0.5, "missing call a"},
		"one misplaced": {score.ToolsInOrder("a", "b", "c", "d"), calling(nil, "b", "c", "d", "a"), 0.75,
			"b should come after a"},
		"forbidden": {score.ToolsForbidden("drop"), calling(nil, "find", `drop {"table":"users"}`), 0,
			`call 2 is forbidden: drop({"table":"users"})`},
		"allowed":        {score.ToolsForbidden("drop"), calling(nil, "find"), 1, ""},
		"allowed, empty": {score.ToolsForbidden("drop"), calling(nil), 1, "may have dropped its context"},
		"at the limit":   {score.MaxToolCalls(2), calling(nil, "a", "b"), 1, ""},
		"past the limit": {score.MaxToolCalls(2), calling(nil, "a", "b", "a"), 0,
			"made 3 tool calls, and the limit is 2: a, b, a"},
	} {
		t.Run(name, func(t *testing.T) {
			got := grade(t, c.scorer, c.sample)
			assert.Equal(t, c.value, got.Value, "%v", c.sample)
			assert.Contains(t, got.Reason, c.reason)
		})
	}
}

func TestExpectedCallsAsPeopleWriteThem(t *testing.T) {
	args := map[string]any{"sum": json.Number("5"), "note": "x"}
	for _, want := range []any{
		[]any{map[string]any{"name": "pay", "kwargs": args}},
		[]trace.ToolCall{{Name: "pay", Arguments: trace.Args(args)}},
		`[{"name": "pay", "inputParameters": {"sum": 5}}]`,
		`[{"id": "1", "type": "function", "function": {"name": "pay", "arguments": "{\"sum\": 5}"}}]`,
		`[{"type": "tool_use", "name": "pay", "input": {"sum": 5}}]`,
	} {
		s := score.ToolCalls("calls", score.IgnoreArguments("note"))
		assert.Equal(t, 1.0, grade(t, s, calling(want, `pay {"sum":5}`)).Value, "%v", want)
		assert.Zero(t, grade(t, s, calling(want, `pay {"sum":6}`)).Value, "%v", want)
	}
	assert.Contains(t, args, "note", "the case's metadata is left alone")
}

func TestMisuseOfTraceScorers(t *testing.T) {
	s := score.ToolCalls("calls")
	refused(t, score.ToolCalls("tools"), calling("a"), `the case gives no "tools" (it has the metadata calls)`)
	refused(t, s, calling(" "), "with [] for an empty list")
	refused(t, s, calling("['a']"), "is not JSON")
	refused(t, s, calling("[1]"), `item 1 of "calls": it names no tool`)
	refused(t, s, calling("pay(sum=5)"), "is no tool's name")
	refused(t, s, calling(`{"name":"a","argumnts":{}}`), `unknown field "argumnts"`)
	refused(t, s, calling(`{"name":"a","args":{},"kwargs":{}}`), "given twice")
	refused(t, score.ToolsCalled(), sample{}, "at least one tool")
	refused(t, score.ToolsForbidden(""), sample{}, "no empty name")
	refused(t, score.MaxToolCalls(-1), sample{}, "0 or more")
	refused(t, score.RecallAt(0, "relevant"), retrieved("a"), "k is 0")
	refused(t, score.MRR("relevant"), sample{}, "it has no metadata")
	refused(t, score.MRR("relevant"), retrieved([]any{true}), "no document id")
}

func TestRelevantDocumentsAsPeopleWriteThem(t *testing.T) {
	for _, relevant := range []any{
		"7, 8", "7;8;", "7 | 8", "7\r\n8\n", "7,8\n", `["7", 8]`, "7,8,7", []int{7, 8}, []any{json.Number("7"), "8"},
		[]trace.Document{{ID: "7"}, {ID: "8"}}, `[{"id": 7}, {"id": "8"}]`,
	} {
		got := grade(t, score.RecallAt(3, "relevant"), retrieved(relevant, "1", "7", "7", "8"))
		assert.Equal(t, score.Score{Value: 0.5, Reason: "found 1 of 2 relevant documents in the top 3, " +
			"the first at rank 2; missing: 8"}, got, "%#v", relevant)
	}
	assert.Equal(t, 1.0, grade(t, score.MRR("RELEVANT"), retrieved("Smith, J.|Lee, K.", "Lee, K.")).Value)
	assert.Contains(t, grade(t, score.MRR("relevant"), retrieved(7)).Reason, "may have dropped its context")

	byText := retrieved("Kettles boil.")
	byText.Trace.Documents = []trace.Document{{Text: "Kettles boil."}}
	assert.Equal(t, 1.0, grade(t, score.MRR("relevant"), byText).Value)
}

func FuzzTraceLists(f *testing.F) {
	f.Add(`[{"function":{"name":"a","args":"{}"}},"b"]`, `a {"x":1}`)
	f.Add("a|b;c", "b")
	f.Fuzz(func(t *testing.T, list, made string) {
		s := score.All(score.ToolCalls("calls", score.InOrder(), score.NoExtraCalls()), score.NDCGAt(2, "calls"))
		if x := calling(list, made, "a"); score.Check(t.Context(), s, x) == nil {
			grade(t, s, x)
		}
	})
}
