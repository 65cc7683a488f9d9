package labtest_test

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

const twoEvals = `package user

import (
	"context"
	"errors"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func shout(ctx context.Context, said string) (string, error) {
	trace.Tool(ctx, trace.ToolCall{Name: "shout"})
	if said == "down" {
		return "", errors.New("no model")
	}
	return said + "!", nil
}

func TestText(t *testing.T) {
	picky := score.SampleFunc(func(ctx context.Context, s score.Sample[string, string]) (score.Score, error) {
		if s.Input == "hard" {
			return score.Score{}, errors.New("no judge")
		}
		return score.Score{Value: 1}, nil
	})
	labtest.Eval(t, shout, labtest.Cases{
		{Name: "sum", Input: "=1", Expected: "=1!", Accepted: []string{"one"}, Tags: map[string]string{"k": "v"}},
		{Name: "down", Input: "down"},
		{Name: "hard", Input: "hard"},
	}, picky, labtest.Repeat(2))
}

func TestScan(t *testing.T) {
	scan, _ := media.New([]byte("%PDF-1.7 a"))
	size := func(_ context.Context, f media.File) (int, error) { return f.Size(), nil }
	labtest.Eval(t, size, labtest.Dataset[media.File, int]{{Input: scan, Expected: 10}}, nil)
}
`

func TestOutputsOfASavedRun(t *testing.T) {
	t.Parallel()
	m := testkit.NewModule(t, map[string]string{"a_test.go": twoEvals})
	stream := m.Run("go", "test", "-json", "-count=1", ".").Stdout
	m.Write("stream.log", "go: downloading example.com/x v1.0.0\n"+stream)
	m.Run(testkit.Labreport(t), "-o", "report.json", "-o", "report.csv", "stream.log")
	refusal := func(name string, opts ...labtest.LoadOption) string {
		log := &loadLog{TB: t}
		labtest.LoadOutputsAs[int, int](log, filepath.Join(m.Dir, name), opts...)
		return log.fatal
	}

	for _, name := range []string{"stream.log", "report.json"} {
		path := filepath.Join(m.Dir, name)
		assert.Contains(t, refusal(name), `choose one run with labtest.Within`)
		assert.Contains(t, refusal(name, labtest.Within("other")), `"TestText/shout"`)
		assert.Contains(t, refusal(name, labtest.Within("shout")), `case "sum" is not of the types asked for`)
		assert.Contains(t, refusal(name, labtest.TagFields("k")), "no columns to choose")

		outputs := labtest.LoadOutputs(t, path, labtest.Within("TestText"))
		require.Len(t, outputs, 6)
		assert.True(t, outputs[1].Equal(labtest.Case[string, string]{
			Name: "sum", Input: "=1", Expected: "=1!", Accepted: []string{"one"}, Tags: map[string]string{"k": "v"},
		}))
		assert.Equal(t, 1, outputs[1].Trial)
		assert.Equal(t, "shout", outputs[1].Trace.ToolCalls[0].Name)
		assert.ErrorContains(t, outputs[2].Err, "no model")
		assert.NoError(t, outputs[4].Err, "the scorer failed, and the agent did not")
		assert.Equal(t, "hard!", outputs[4].Actual)
		assert.Equal(t, 1.0, labtest.EvalOutputs(t, outputs[:2], score.Exact()).Mean)

		scans := labtest.LoadOutputsAs[media.File, int](t, path, labtest.Within("TestScan"))
		assert.Equal(t, "%PDF-1.7 a", string(scans[0].Input.Bytes()))
		assert.Equal(t, 10, scans[0].Actual)

		reports, err := labtest.ReadReports(path)
		require.NoError(t, err)
		require.Len(t, reports, 2)
		text := reports[slices.IndexFunc(reports, func(r *labtest.Report) bool { return r.Agent == "shout" })]
		assert.NotEqual(t, scenario.Pass, text.Verdict)
		assert.InDelta(t, 1.0/3, text.Mean, 1e-9)
		assert.Equal(t, "=1!", text.Cases[0].Actual)
		assert.Nil(t, text.Cases[2].Actual)
		assert.ErrorContains(t, text.Cases[4].Err, "no judge")
		assert.Contains(t, text.String(), "no model")
	}

	t.Run("a stream that was cut", func(t *testing.T) {
		at := strings.LastIndex(stream, `"Action":"attr"`)
		m.Write("cut.jsonl", stream[:strings.LastIndex(stream[:at], "\n")+1])
		reports, err := labtest.ReadReports(filepath.Join(m.Dir, "cut.jsonl"))
		require.NoError(t, err)
		for _, r := range reports {
			assert.NotEqual(t, scenario.Pass, r.Verdict)
		}
		assert.Contains(t, refusal("cut.jsonl", labtest.Within("TestScan")), "is not whole")
	})

	t.Run("its CSV, with labels", func(t *testing.T) {
		assert.Contains(t, refusal("report.csv"), "load the JSON report")
		data, err := os.ReadFile(filepath.Join(m.Dir, "report.csv"))
		require.NoError(t, err)
		rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
		require.NoError(t, err)
		for i, row := range rows {
			label := map[string]string{"case": "label", "sum": "right"}[row[slices.Index(rows[0], "case")]]
			rows[i] = append(row, label)
		}
		var sheet strings.Builder
		require.NoError(t, csv.NewWriter(&sheet).WriteAll(rows))
		labelled := labtest.LoadLabelled(t, "a.csv", fileOf("a.csv", sheet.String()))
		require.Len(t, labelled, 2)
		assert.Equal(t, labtest.Graded[string, string]{Input: "=1", Output: "=1!", Reference: "=1!"}, labelled[0].Input)
	})
}

func TestReadReportsRefusesOtherFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.json")
	_, err := labtest.ReadReports(path)
	require.ErrorIs(t, err, os.ErrNotExist)
	for _, text := range []string{"", `{"input": "q"}`} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err = labtest.ReadReports(path)
		assert.ErrorContains(t, err, "a.json: ")
	}
}
