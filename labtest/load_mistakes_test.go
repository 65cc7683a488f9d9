package labtest_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func TestLoadRefusesWhatItWouldMisread(t *testing.T) {
	const mixed = "this is a bare value, and the first case is an object"
	for name, c := range map[string]struct{ file, text, want string }{
		"text among objects": {"a.json", `[{"question":"q","answer":"A"},"other"]`, "a.json:1: " + mixed},
		"a line of text":     {"a.jsonl", "{\"input\":\"q\"}\n7", "a.jsonl:2: " + mixed},
		"an item of text":    {"a.yaml", "- input: q\n- input:r", "a.yaml:2: " + mixed},
		"an object in text":  {"a.json", `["v2",{"input":"q"}]`, "is an object, and the first case is a bare value"},
		"a lone !":           {"a.yaml", "- input: q\n  expected: ! negates", `a.yaml:2: YAML drops "!" as a tag`},
		"only a !":           {"a.yaml", "- input: q\n  expected: !", `a.yaml:2: YAML drops "!" as a tag`},
		"two of them":        {"a.yaml", "- input: !!x is what", `YAML drops "!!x" as a tag`},
		"a leading &": {"a.yaml", "- input: q\n  expected: &mut self",
			`a.yaml:2: YAML drops "&mut" as an anchor`},
		"a Windows path":      {"a.yaml", `- input: "C:\Users"`, "a backslash starts an escape"},
		"a bracket in braces": {"a.yaml", "- {input: a[0], expected: x}", "quote text that holds a comma"},
		"an open quote":       {"a.yaml", "- input: q\n- input: 'r\n- input: s\n", "a.yaml:2: invalid YAML"},
		"a missing colon":     {"a.yaml", "- input: q\n  expected a\n\n\n  topic: t", "a.yaml:2: invalid YAML"},
		"a later YAML":        {"a.yaml", "%YAML 1.3\n---\n- q", "remove the %YAML line"},
		"turns":               {"a.yaml", "- turns: [hi, bye]", "labtest.LoadAs[labtest.Conversation, string]"},
		"a goal":              {"a.csv", "id,goal\na,Get a refund", "labtest.Conversation"},
	} {
		_, err := readDatasetText[string, string](c.file, c.text)
		assert.ErrorContains(t, err, c.want, name)
	}
}

func TestLoadYAMLOfVersion12(t *testing.T) {
	assertLoads(t, labtest.Cases{{Input: "What time is it?", Expected: "a/b"}},
		"a.yaml", "%YAML 1.2\n---\n"+`- {input: What time is it?, expected: "a\/b"}`)
}

func TestLoadPythonsNaNAsMissing(t *testing.T) {
	const text = `{"input": "Is \"NaN\" NaN? \\", "note": NaN, "expected": -Infinity, "n": [NaN, 1]}`
	assertLoads(t, labtest.Cases{{
		Input: `Is "NaN" NaN? \`, Expected: "-Infinity",
		Metadata: map[string]any{"note": nil, "n": []any{nil, 1}},
	}}, "a.jsonl", text)
	_, err := readDatasetText[string, string]("a.jsonl", "{\"input\": \"q\"}\n{\"input\": NaN}")
	assert.ErrorContains(t, err, "a.jsonl:2: this case has no input")
}

func TestLoadTakesAnOptionalFieldForNoMisspelling(t *testing.T) {
	type message struct {
		Role      string            `json:"role"`
		Content   string            `json:"content"`
		ToolCalls []json.RawMessage `json:"tool_calls,omitempty"`
	}
	assertLoads(t, labtest.Dataset[[]message, string]{{
		Input: []message{{Role: "assistant"}, {Role: "tool", Content: "42"}}, Expected: "a",
	}}, "a.jsonl", `{"expected": "a", "input": [{"role": "assistant", "refusal": null},
		{"role": "tool", "tool_call_id": "c1", "content": "42"}]}`)

	_, err := readDatasetText[[]message, string]("a.jsonl", `{"input": [{"role": "user", "contnet": "q"}]}`)
	assert.ErrorContains(t, err, `no field for "contnet"`)
	_, err = readDatasetText[labtest.Conversation, string]("a.yaml", "- turns: [{user: q, expect: a}]")
	assert.ErrorContains(t, err, `no field for "expect"`, "a check must not be lost to a slip")
}

func TestLoadPathsFromTheEndAndThroughLists(t *testing.T) {
	const chat = `{"messages": [{"content": "first"}, {"content": "last"}], "answer": "a"}`
	cases, err := readDatasetText[string, string]("a.jsonl", chat, labtest.Fields("messages[-1].content", ""))
	require.NoError(t, err)
	assert.Equal(t, "last", cases[0].Input)
	_, err = readDatasetText[string, string]("a.jsonl", chat, labtest.Fields("messages[-3].content", ""))
	assert.ErrorContains(t, err, "no input at")
	_, err = readDatasetText[string, string]("a.jsonl", chat, labtest.Fields("messages[*]", "messages[-1].content"))
	assert.ErrorContains(t, err, "the agent must not see")

	const squad = `{"data": [
		{"paragraphs": [{"qas": [{"question": "q1", "answers": [{"text": "a"}, {"text": "b"}]}]}, {"qas": []}]},
		{"paragraphs": [{"qas": [{"question": "q2", "answers": [{"text": "c"}]}]}]}]}`
	within := labtest.Within("data[*].paragraphs[*].qas")
	for _, file := range []string{"a.json", "a.yaml"} {
		cases, err = readDatasetText[string, string](file, squad, within, labtest.Fields("", "answers[*].text"))
		require.NoError(t, err)
		require.Len(t, cases, 2)
		assert.Equal(t, []string{"q1", "a", "b", "q2", "c"},
			[]string{cases[0].Input, cases[0].Expected, cases[0].Accepted[0], cases[1].Input, cases[1].Expected})
	}
	_, err = readDatasetText[string, string]("a.json", `{"data": [{"paragraphs": [{"qa": []}]}]}`, within)
	assert.ErrorContains(t, err, "there is no list at", "a paragraph is not passed over")
	assertLoads(t, labtest.Cases{{Input: "q", Expected: "a"}, {Input: "r", Expected: "b"}}, "a.jsonl",
		`{"qas": [{"input": "q", "answer": "a"}]}`+"\n"+`{"qas": [{"input": "r", "answer": `+
			`"b"}]}`, labtest.Within("qas"))
}

func TestRepeatedIDsNameTheWayForward(t *testing.T) {
	cases, err := readDatasetText[string, string]("a.csv", "id,input,expected\n1,q,a\n1,r,b")
	require.NoError(t, err)
	_, err = labtest.Evaluate(t.Context(), loadEcho, cases, nil)
	assert.ErrorContains(t, err, "a.csv:2 and a.csv:3")
	assert.ErrorContains(t, err, "labtest.NameField")
}

func TestExpectedToolCallsAtAPath(t *testing.T) {
	cases, err := readDatasetText[string, string]("a.jsonl",
		`{"input": "kettle", "a": {"b": [{"tool_name": "search", "tool_input": {"q": "kettle"}}]}}`+"\n"+
			`{"input": "toaster", "a": {"b": [{"tool_name": "search", "tool_input": {"q": "toast"}}]}}`)
	require.NoError(t, err)
	agent := func(ctx context.Context, q string) (string, error) {
		trace.Tool(ctx, trace.ToolCall{Name: "search", Arguments: trace.Args(map[string]string{"q": q})})
		return "", nil
	}
	report, err := labtest.Evaluate(t.Context(), agent, cases, score.ToolCalls("a.b"))
	require.NoError(t, err)
	assert.Equal(t, []bool{true, false}, []bool{report.Cases[0].Passed, report.Cases[1].Passed})
}
