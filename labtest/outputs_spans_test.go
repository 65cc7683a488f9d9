package labtest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// exportOf returns a line of OTLP with one span. Its attributes are keys and values in turn.
func exportOf(traceID, id, parent string, attributes ...string) string {
	var list []string
	for i := 0; i < len(attributes); i += 2 {
		list = append(list, fmt.Sprintf(`{"key":%q,"value":{"stringValue":%q}}`, attributes[i], attributes[i+1]))
	}
	return fmt.Sprintf(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":%q,"spanId":%q,"parentSpanId":%q,`+
		`"name":"work","startTimeUnixNano":"1000000","endTimeUnixNano":"3000000","attributes":[%s]}]}]}]}`,
		traceID, id, parent, strings.Join(list, ","))
}

func TestLoadOutputsFromSpans(t *testing.T) {
	const kind = "openinference.span.kind"
	exports := []string{
		exportOf("a", "2", "1", kind, "TOOL", "tool.name", "track",
			"input.value", `{"order":7}`, "output.value", "Leeds"),
		exportOf("health", "1", ""),
		exportOf("a", "1", "", kind, "AGENT", "input.value", "Where is order 7?", "output.value", "In Leeds."),
		exportOf("quiet", "1", "", "gen_ai.operation.name", "chat"),
	}
	for name, text := range map[string]string{
		"a.jsonl": strings.Join(exports, "\n"), "a.json": "[" + strings.Join(exports, ",") + "]",
	} {
		log := &loadLog{TB: t}
		outputs := labtest.LoadOutputs(log, name, fileOf(name, text))
		require.Empty(t, log.fatal)
		assert.Contains(t, log.logged, "1 of 3 traces have no spans of an agent")
		require.Len(t, outputs, 2)
		o := outputs[0]
		assert.Equal(t, []any{"a", "Where is order 7?", "In Leeds.", nil, 2 * time.Millisecond},
			[]any{o.Name, o.Input, o.Actual, o.Err, o.Latency})
		assert.Equal(t, []trace.ToolCall{{Name: "track", Arguments: `{"order":7}`, Result: "Leeds"}}, o.Trace.ToolCalls)
		assert.ErrorContains(t, outputs[1].Err, "the spans hold no output")
	}

	for name, c := range map[string]struct{ text, want string }{
		"logs among spans": {exports[0] + "\n" + `{"resourceLogs":[]}`, `a.jsonl:2: it has no "resourceSpans"`},
		"cut short":        {exports[0] + "\n" + exports[2][:50], "a.jsonl:2: invalid JSON"},
		"no agent":         {exports[1], "no trace has spans of an agent"},
	} {
		t.Run(name, func(t *testing.T) {
			log := &loadLog{TB: t}
			labtest.LoadOutputs(log, "a.jsonl", fileOf("a.jsonl", c.text))
			assert.Contains(t, log.fatal, c.want)
		})
	}
	assert.Len(t, outputsOf(t, "a.jsonl", `{"input": "q", "output": "a", "batches": 3}`), 1, "no file of spans")
}

func TestLoadExportedSpans(t *testing.T) {
	only := func(folder, name string) labtest.Output[string, string] {
		outputs := labtest.LoadOutputs(t, testkit.Shared(t, "data", "spans", folder, name))
		require.Len(t, outputs, 1)
		require.NoError(t, outputs[0].Err)
		return outputs[0]
	}
	helm := only("genai", "adk_helm.tempo.json")
	assert.Equal(t, "list all helm releases\n", helm.Input)
	assert.Contains(t, helm.Actual, "There are two Helm releases")
	require.Len(t, helm.Trace.ToolCalls, 1)
	assert.Equal(t, "helm_list_releases", helm.Trace.ToolCalls[0].Name)
	assert.Len(t, helm.Trace.Steps, 86)

	earnings := only("openinference", "rag_earnings_agent.otlp.jsonl")
	assert.Equal(t, "what was meta's revenue in Q4 2023", earnings.Input)
	assert.Contains(t, earnings.Actual, "$40.1 billion")
	assert.Len(t, earnings.Trace.Documents, 3)
	assert.Len(t, earnings.Trace.Steps, 18)
}
