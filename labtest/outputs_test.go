package labtest_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func outputsOf(t *testing.T, name, text string, opts ...labtest.LoadOption) labtest.Outputs[string, string] {
	t.Helper()
	return labtest.LoadOutputs(t, name, append(opts, fileOf(name, text))...)
}

func TestLoadOutputsFromADataset(t *testing.T) {
	const table = `id,trial,question,answer,Model Output,error,latency_ms,topic
a,2,q,yes,no,,1.5,shop
b,1,r,yes,,timed out,,shop
a,1,q,yes,yes,false,20,shop
b,2,r,yes,,,,shop
`
	outputs := outputsOf(t, "a.csv", table, labtest.TagFields("topic"))
	var got []string
	for _, o := range outputs {
		got = append(got, fmt.Sprint([]any{o.Name, o.Trial, o.Input, o.Expected, o.Actual, o.Err, o.Latency}))
	}
	assert.Equal(t, []string{
		"[a 0 q yes yes <nil> 20ms]", "[b 0 r yes  timed out 0s]",
		"[a 1 q yes no <nil> 1.5ms]", "[b 1 r yes  no output was saved 0s]",
	}, got)
	assert.Equal(t, "shop", outputs[0].Tags["topic"])
	assert.NotContains(t, outputs[0].Metadata, "Model Output")
	assert.Len(t, outputs.Dataset(), 2)

	chosen := outputsOf(t, "a.jsonl", `{"question": "q", "answer": "said"}`, labtest.OutputField("answer"))
	assert.Equal(t, []string{"said", ""}, []string{chosen[0].Actual, chosen[0].Expected})
	plain := outputsOf(t, "a.csv", "request,response\nq,said", labtest.Fields("request", ""))
	assert.Equal(t, []string{"q", "said"}, []string{plain[0].Input, plain[0].Actual})

	typed := labtest.LoadOutputsAs[string, int](t, "a.csv", fileOf("a.csv", "input,output\nq,7\nr,seven"))
	assert.Equal(t, 7, typed[0].Actual)
	assert.ErrorContains(t, typed[1].Err, `cannot read "seven" as int`)
}

// One conversation, up to the agent's last reply, in each API's form.
const (
	openAIMessages = `{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi."},
		{"role": "user", "content": "Where is order 7?"},
		{"role": "assistant", "content": null, "tool_calls": [
			{"id": "c", "type": "function", "function": {"name": "track", "arguments": "{\"order\":7}"}}]},
		{"role": "tool", "tool_call_id": "c", "content": "Leeds"}`
	anthropicMessages = `{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi."},
		{"role": "user", "content": [{"type": "text", "text": "Where is order 7?"}]},
		{"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "track", "input": {"order":7}}]},
		{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "Leeds"}]}`
	lastReply = `{"role": "assistant", "content": "In Leeds."}`
	wholeChat = "[" + openAIMessages + "," + lastReply + "]"
)

func TestLoadOutputsFromChatLogs(t *testing.T) {
	for name, log := range map[string]string{
		"OpenAI":            `{"messages": ` + wholeChat + `}`,
		"Anthropic":         `{"system": "Be brief.", "messages": [` + anthropicMessages + "," + lastReply + `]}`,
		"a bare list":       wholeChat,
		"as text":           fmt.Sprintf(`{"conversation": %q}`, wholeChat),
		"a reply's text":    `{"messages": [` + openAIMessages + `], "response": "In Leeds."}`,
		"a reply's message": `{"messages": [` + openAIMessages + `], "response": ` + lastReply + `}`,
		"OpenAI's exchange": `{"request": {"messages": [` + openAIMessages + `]},
			"response": {"choices": [{"finish_reason": "stop", "message": ` + lastReply + `}]}}`,
		"Anthropic's exchange": `{"request": {"messages": [` + anthropicMessages + `]}, "response": {"type": "message",
			"role": "assistant", "stop_reason": "end_turn", "content": [{"type": "text", "text": "In Leeds."}]}}`,
	} {
		for file, c := range map[string]struct {
			text  string
			cases int
		}{
			"one.json": {log, 1}, "one.jsonl": {log, 1}, "list.json": {"[" + log + "," + log + "]", 2},
			"lines.jsonl": {log + "\n" + log, 2}, "lines.log": {log + "\n" + log, 2},
		} {
			t.Run(name+"/"+file, func(t *testing.T) {
				outputs := outputsOf(t, file, c.text)
				require.Len(t, outputs, c.cases)
				assert.Len(t, outputs.Dataset(), c.cases, "the same question twice is two cases")
				o := outputs[0]
				require.NoError(t, o.Err)
				assert.Equal(t, []string{"Hello", "In Leeds."}, []string{o.Input, o.Actual})
				assert.Equal(t, []trace.ToolCall{{Name: "track", Arguments: `{"order":7}`, Result: "Leeds"}},
					o.Trace.ToolCalls)
				assert.Equal(t,
					[]trace.Turn{{User: "Hello", Agent: "Hi."}, {User: "Where is order 7?", Agent: "In Leeds."}},
					o.Trace.Turns)
			})
		}
	}

	talks := labtest.LoadOutputsAs[labtest.Conversation, string](t, "a.json", fileOf("a.json", wholeChat))
	assert.Equal(t, []labtest.Turn{{User: "Hello"}, {User: "Where is order 7?"}}, talks.Dataset()[0].Input.Turns)

	line := `{"expected": "Leeds", "messages": ` + wholeChat + "}\n"
	report := labtest.EvalOutputs(t, outputsOf(t, "a.jsonl", line+line),
		score.All(score.Contains(), score.NoToolErrors()))
	assert.Equal(t, 2, report.Count)

	path := filepath.Join(t.TempDir(), "asked.jsonl")
	require.NoError(t, outputsOf(t, "a.jsonl", line+line).Dataset().Save(path))
	assert.Len(t, labtest.Load(t, path), 2)
}

func TestALogWithNoAnswerIsAnError(t *testing.T) {
	const asked = `"messages": [{"role": "user", "content": "q"}]`
	for name, c := range map[string]struct{ text, want string }{
		"no reply":        {`{` + asked + `}`, "no output was saved"},
		"an error column": {`{` + asked + `, "error": "429"}`, "429"},
		"an error for a reply": {
			`{` + asked + `, "response": {"error": {"message": "overloaded", "type": "server_error"}}}`,
			"overloaded",
		},
		"a reply cut off": {
			`{` + asked + `, "response": {"choices": [{"finish_reason": "length", "message": {"content": "It"}}]}}`,
			"length",
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.ErrorContains(t, outputsOf(t, "a.jsonl", c.text)[0].Err, c.want)
		})
	}
}

func TestLoadOutputsDropsNoLine(t *testing.T) {
	good := `{"id": 1, "messages": [{"role": "user", "content": "q"}, {"role": "assistant", "content": "a"}]}` + "\n"
	for name, c := range map[string]struct{ line, want string }{
		"an event":        {`{"event": "ping"}`, "this is no conversation"},
		"a word":          {`"ping"`, "this is a bare value"},
		"plain text":      {`INFO started`, "invalid JSON"},
		"cut short":       {good[:40], "invalid JSON"},
		"no messages":     {`{"messages": []}`, "no message is the user's"},
		"null messages":   {`{"messages": null}`, "no input"},
		"text for a list": {`{"messages": "hello"}`, "the messages are not a list"},
		"no role":         {`{"messages": [{"from": "human", "value": "q"}]}`, `message 1 has no "role"`},
		"another role":    {`{"messages": [{"role": "customer", "content": "q"}]}`, `"customer"`},
		"no output":       {`{"input": "q", "reply": "a"}`, "labtest.OutputField"},
		"two outputs":     {`{"input": "q", "output": "a", "response": "b"}`, "labtest.OutputField"},
		"the same id":     {good, "labtest.NameField"},
	} {
		log := &loadLog{TB: t}
		labtest.LoadOutputs(log, "a.jsonl", fileOf("a.jsonl", good+c.line))
		assert.Contains(t, log.fatal, "a.jsonl:2: ", name)
		assert.Contains(t, log.fatal, c.want, name)
	}

	log := &loadLog{TB: t}
	labtest.LoadOutputs(log, "a.csv", fileOf("a.csv", "question,answer\nq,a"),
		labtest.Fields("", "answer"), labtest.OutputField("answer"))
	assert.Contains(t, log.fatal, "both the output and the expected output")
}

// BenchmarkLoadOutputs reports how much longer ten times the conversations take.
func BenchmarkLoadOutputs(b *testing.B) {
	line := `{"messages": ` + strings.Join(strings.Fields(wholeChat), " ") + "}\n"
	var spent [2]time.Duration
	for b.Loop() {
		for i, n := range []int{10_000, 100_000} {
			file := fileOf("a.jsonl", strings.Repeat(line, n))
			runtime.GC()
			start := time.Now()
			require.Len(b, labtest.LoadOutputs(b, "a.jsonl", file), n)
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(spent[1].Microseconds())/float64(b.N)/100_000, "µs/conversation")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "x-for-10x")
}
