package outputs_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/golabtest/go-labtest/labtest/internal/datafile"
	"github.com/golabtest/go-labtest/labtest/internal/outputs"
)

func TestALogLosesNoToolCallAndNoBadEnding(t *testing.T) {
	const (
		user   = `{"role":"user","content":"hi"}`
		answer = `{"role":"assistant","content":"done"}`
		call   = `{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"del","arguments":"{}"}}]}`

		foreign = "in a form that is not"
	)
	log := func(messages ...string) string { return `{"messages":[` + strings.Join(messages, ",") + `]}` }
	with := func(log, more string) string { return strings.TrimSuffix(log, "}") + "," + more + "}" }
	said := func(part string) string { return `{"role":"assistant","content":[` + part + `]}` }
	result := func(text string) string {
		return log(user, call, fmt.Sprintf(`{"role":"tool","tool_call_id":"c","content":%q}`, text), answer)
	}
	for name, row := range map[string]struct{ line, want string }{
		"LangChain's tool call": {log(user, `{"type":"ai","content":"","tool_calls":[{"name":"del","args":{"id":1}}]}`,
			`{"type":"tool","content":"boom","status":"error"}`, answer), `del{"id":1} erred`},
		"camel case":         {log(user, strings.Replace(call, "tool_calls", "toolCalls", 1)), "del{}"},
		"a reply to prefill": {with(log(user, answer), `"response":`+call), "del{}"},

		"the AI SDK's tool call": {log(user, said(`{"type":"tool-call","toolName":"del"}`)), foreign},
		"Bedrock's tool call":    {log(user, said(`{"toolUse":{"name":"del"}}`)), foreign},
		"the same in a request":  {`{"request":` + log(user, said(`{"toolUse":{"name":"del"}}`)) + `}`, foreign},
		"words under data":       {log(`{"type":"human","data":{"content":"hi"}}`), foreign},
		"words under content":    {log(`{"role":"user","parts":[{"type":"text","content":"hi"}]}`), foreign},
		"a result of nothing":    {log(user, `{"role":"tool","content":"ok"}`, answer), "message 2 is the result"},

		"only a greeting": {log(answer, user), "no output was saved"},
		"a cut message": {log(user, `{"role":"assistant","content":"do","stop_reason":"max_tokens"}`),
			`ended with "max_tokens"`},
		"a cut row":         {`{"input":"hi","output":"do","finish_reason":"length"}`, `ended with "length"`},
		"a word of its own": {with(log(user, answer), `"stop_reason":"user_left"`), "done <nil>"},
		"a line of a batch": {with(log(user), `"response":{"status_code":200,"body":{"choices":[{"message":`+
			answer+`,"finish_reason":"length"}]}}`), `ended with "length"`},

		"an error after a blank": {result("\nError: no"), "del{} erred"},
		"an MCP server's error":  {result("Error executing tool del: no"), "del{} erred"},
		"MCP's flag":             {result(`{"isError":true}`), "del{} erred"},
		"a status":               {result(`{"status":"error"}`), "del{} erred"},
		"a text about errors":    {result("Error codes of the kettle: E1"), "del{} worked"},
		"MCP's flag, off":        {result(`{"isError":false,"error":null}`), "del{} worked"},
	} {
		t.Run(name, func(t *testing.T) {
			file, _, err := outputs.Open(fstest.MapFS{"log.jsonl": {Data: []byte(row.line)}}, "log.jsonl")
			if err != nil {
				t.Fatal(err)
			}
			var got string
			err = outputs.ReadRows(file, datafile.Layout{}, func(r *outputs.Row) error {
				got = fmt.Sprint(r.Actual.Text(), " ", r.Err)
				for _, c := range r.Trace.ToolCalls {
					got += " " + c.Name + c.Arguments + map[bool]string{true: " worked", false: " erred"}[c.Error == ""]
				}
				return nil
			})
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, row.want) {
				t.Errorf("got %q, want %q in it", got, row.want)
			}
		})
	}
}
