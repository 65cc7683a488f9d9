package spans_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/spans"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/internal/testkit"
)

// load reads OTLP, or the flat lists that one project dumps its spans as.
func load(t *testing.T, name string) (list []spans.Span) {
	data, err := os.ReadFile(testkit.Shared(t, "data", "spans", name))
	require.NoError(t, err)
	if !strings.HasSuffix(name, ".spans.json") {
		for values := json.NewDecoder(bytes.NewReader(data)); values.More(); {
			var value json.RawMessage
			require.NoError(t, values.Decode(&value))
			more, err := spans.ReadOTLP(value)
			require.NoError(t, err)
			list = append(list, more...)
		}
		return list
	}
	var flat []struct {
		Trace      string `json:"trace_id"`
		ID         string `json:"span_id"`
		Parent     string `json:"parent_span_id"`
		Start      int64  `json:"start_time"`
		End        int64  `json:"end_time"`
		Name       string
		Attributes map[string]any
	}
	require.NoError(t, json.Unmarshal(data, &flat))
	for _, f := range flat {
		s := spans.Span{
			TraceID: f.Trace, ID: f.ID, ParentID: f.Parent, Name: f.Name,
			Start: time.Unix(0, f.Start), End: time.Unix(0, f.End), Attributes: spans.Attributes{},
		}
		for key, value := range f.Attributes {
			s.Attributes[key] = spans.Text(value)
		}
		list = append(list, s)
	}
	return list
}

func TestExportsOfRealAgents(t *testing.T) {
	for name, want := range map[string][4]int{ // spans, model calls, tool calls, retrievals
		"genai/adk.spans.json":                                 {7, 2, 1, 0},
		"genai/pydantic_ai.spans.json":                         {4, 2, 1, 0},
		"genai/openai_agents_genai.spans.json":                 {17, 8, 5, 0},
		"genai/autogen.spans.json":                             {3, 0, 1, 0},
		"genai/adk_helm.tempo.json":                            {86, 2, 1, 0},
		"openinference/openai_agents_openinference.spans.json": {19, 5, 4, 0},
		"openinference/smolagents.spans.json":                  {7, 2, 2, 0},
		"openinference/rag_earnings_agent.otlp.jsonl":          {18, 1, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			counts, all := map[steps.Kind]int{}, 0
			for _, trace := range spans.Traces(load(t, name)) {
				for i, s := range trace.Steps {
					counts[s.Kind]++
					all++
					assert.Less(t, s.Parent, i)
					if s.Kind == steps.Model {
						assert.True(t, s.Model.Usage.HasTokens)
					}
				}
			}
			assert.Equal(t, want, [4]int{all, counts[steps.Model], counts[steps.Tool], counts[steps.Retrieval]})
		})
	}
}

func TestNestedSpansOfOneModelCallCountOnce(t *testing.T) {
	trace := spans.Traces(load(t, "genai/adk_helm.tempo.json"))[0]
	assert.Equal(t, "list all helm releases\n", trace.Input)
	assert.Contains(t, trace.Output, "There are two Helm releases")
	call := steps.ToolCalls(trace.Steps)[0]
	assert.Equal(t, "helm_list_releases", call.Name)
	assert.NotEmpty(t, call.Result)
	sum := 0
	for _, s := range trace.Steps {
		if s.Model != nil {
			sum += s.Model.Usage.TokensIn
		}
	}
	assert.Equal(t, sum, trace.Usage.TokensIn)
	assert.Less(t, sum, 3*2256, "two requests of about 2,256 tokens")
}

func TestTheQuestionIsNotThePromptMadeOfIt(t *testing.T) {
	trace := spans.Traces(load(t, "openinference/rag_earnings_agent.otlp.jsonl"))[0]
	assert.Equal(t, "what was meta's revenue in Q4 2023", trace.Input)
	assert.Equal(t, "Meta Platforms Inc.'s revenue in Q4 2023 was $40.1 billion.", trace.Output)
	assert.Contains(t, steps.Documents(trace.Steps)[0].Text, "Q4 2023 Earnings Report")
}

func export(spans string) []byte {
	return []byte(`{"resourceSpans":[{"scopeSpans":[{"spans":[` + spans + `]}]}]}`)
}

const odd = `
	{"traceId":"t","spanId":"a","parentSpanId":"b","name":"loop","startTimeUnixNano":"9"},
	{"traceId":"t","spanId":"b","parentSpanId":"a","name":"execute_tool (merged)","attributes":[
		{"key":"gen_ai.operation.name","value":{"stringValue":"execute_tool"}},
		{"key":"gen_ai.tool.name","value":{"stringValue":"(merged tools)"}}]},
	{"traceId":"t","spanId":"c","parentSpanId":"a","name":"execute_tool pay","startTimeUnixNano":1,
		"status":{"code":2,"message":"declined"},"attributes":[
		{"key":"gen_ai.operation.name","value":{"stringValue":"execute_tool"}},
		{"key":"gen_ai.tool.call.arguments",
			"value":{"kvlistValue":{"values":[{"key":"n","value":{"intValue":"3"}}]}}}]}`

func TestOddSpans(t *testing.T) {
	list, err := spans.ReadOTLP(export(odd + "," + odd))
	require.NoError(t, err)
	got := spans.Traces(list)[0].Steps
	assert.Len(t, got, 3)
	assert.Equal(t, []steps.ToolCall{{Name: "pay", Arguments: `{"n":3}`, Error: "declined"}}, steps.ToolCalls(got))
}

func TestWhatIsNotOTLPSaysWhy(t *testing.T) {
	for data, want := range map[string]string{
		`{"spans":[]}`:                 "no \"resourceSpans\"",
		`{"resourceSpans":3}`:          "holds a JSON number",
		string(export(`{"name":"x"}`)): `the span "x" lacks its traceId`,
	} {
		_, err := spans.ReadOTLP([]byte(data))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReadOTLP(f *testing.F) {
	f.Add(export(odd))
	f.Add(export(`{"traceId":"t","spanId":"m","attributes":[
		{"key":"openinference.span.kind","value":{"stringValue":"LLM"}},
		{"key":"llm.output_messages.0.message.tool_calls.0.tool_call.function.name","value":{"stringValue":"pay"}},
		{"key":"gen_ai.input.messages","value":{"stringValue":"[{\"parts\":[{\"content\":\"q\"}]}]"}}]},` + odd))
	f.Fuzz(func(t *testing.T, data []byte) {
		list, _ := spans.ReadOTLP(data)
		for _, trace := range spans.Traces(list) {
			for i, s := range trace.Steps {
				require.Less(t, s.Parent, i)
			}
		}
	})
}
