package labtest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

func TestLoadOtherToolsDatasets(t *testing.T) {
	table, err := os.ReadFile(testkit.Shared(t, "data", "datasets", "expected.tsv"))
	require.NoError(t, err)
	unusual := map[string]bool{"Best Answer": true, "__expected": true, "assert": true,
		"canonical_solution": true, "6": true}
	position := strings.NewReplacer("column ", "", " (no header)", "")
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	require.NotEmpty(t, rows)
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		t.Run(cells[0], func(t *testing.T) {
			path := testkit.Shared(t, "data", "datasets", cells[0])
			input, expected := position.Replace(cells[2]), position.Replace(cells[3])
			cases := labtest.Load(t, path, labtest.Fields(input, expected))
			assert.Equal(t, cells[1], strconv.Itoa(len(cases)))
			if !unusual[expected] {
				assert.Equal(t, cases, labtest.Load(t, path), "usual names need no options")
			}

			var text string
			var answers []string
			switch want := []byte(cells[4]); {
			case json.Unmarshal(want, &text) == nil:
				assert.Equal(t, text, cases[0].Expected)
			case json.Unmarshal(want, &answers) == nil:
				assert.Equal(t, answers, append([]string{cases[0].Expected}, cases[0].Accepted...))
			default:
				assert.JSONEq(t, cells[4], cases[0].Expected)
			}
			assert.NoError(t, cases.Save(filepath.Join(t.TempDir(), "copy.json")))
		})
	}
}

func TestLoadPublicBenchmarksWithoutOptions(t *testing.T) {
	for file, want := range map[string]int{
		"gsm8k/test.jsonl":              1319,
		"bbh/date_understanding.json":   250,
		"bbh/sports_understanding.json": 250,
		"bbh/word_sorting.json":         250,
	} {
		cases := labtest.Load(t, testkit.Shared(t, "data", file))
		assert.Len(t, cases, want, file)
		for _, c := range cases {
			require.NotEmpty(t, c.Input, file)
			require.NotEmpty(t, c.Expected, file)
		}
	}
}

func TestLoadTauBenchConversations(t *testing.T) {
	path := testkit.Shared(t, "data", "taubench", "conversations.jsonl")
	logs := labtest.LoadOutputs(t, path)
	require.Len(t, logs, 100)
	assert.Len(t, logs.Dataset(), 100)

	// The benchmark's other file lists the same tool calls, apart from the messages.
	made := map[string][]any{}
	for _, c := range labtest.Load(t, testkit.Shared(t, "data", "taubench", "gpt-4o-airline.jsonl"),
		labtest.Fields("instruction", "-")) {
		made[fmt.Sprint(c.Metadata["task_id"], "/", c.Metadata["trial"])], _ = c.Metadata["tool_calls"].([]any)
	}
	toolCalls, failed := 0, 0
	for i := range logs {
		log := &logs[i]
		require.NoError(t, log.Err)
		log.Metadata["made"] = made[fmt.Sprint(log.Metadata["task_id"], "/", log.Metadata["trial"])]
		for _, call := range log.Trace.ToolCalls {
			if toolCalls++; call.Error != "" {
				failed++
			}
		}
	}
	assert.Equal(t, []int{621, 63}, []int{toolCalls, failed})
	assert.Equal(t, 1.0, labtest.EvalOutputs(t, logs, score.ToolCalls("made", score.NoExtraCalls())).Mean)

	tasks := labtest.LoadOutputs(t, path, labtest.NameField("task_id"))
	assert.Len(t, tasks.Dataset(), 25)
}

func TestLoadPublishedOutputs(t *testing.T) {
	outputs := labtest.LoadOutputs(t, testkit.Shared(t, "data", "bbh", "word_sorting.direct.jsonl"))
	report := labtest.EvalOutputs(t, outputs, score.Exact(), labtest.Gate("score > 0"))
	assert.InDelta(t, 0.504, report.Mean, 1e-9)
}
