package sheet_test

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sheet"
	"github.com/golabtest/go-labtest/internal/record"
)

func read(t *testing.T, r *record.Report) (rows []map[string]string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(sample.Rendered(t, sheet.Report, r))).ReadAll()
	require.NoError(t, err)
	for _, cells := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = cells[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestEveryColumnHoldsItsField(t *testing.T) {
	plan := record.Plan{Name: "TestBot", Agent: "bot", Advisory: true}
	runs := sample.Concluded(sample.Run(t, plan, 1, func(int) record.Case {
		c := sample.Call("a", record.Wrong)
		c.Score, c.Baseline, c.Reason, c.Error, c.Source = 0.25, new(0.75), "why", "oops", "cases.csv:2"
		c.Usage = &record.Usage{TokensIn: 7, TokensOut: 3, CostUSD: 0.00002, HasTokens: true, HasCost: true}
		c.Tags, c.Parts = map[string]string{"topic": "tax"}, map[string]float64{"tone": 0.5}
		return c
	}))
	runs[0].Tags = map[string]string{"model": "small"}
	assert.Equal(t, map[string]string{
		"package":        "example.com/shop/bot",
		"test":           "TestBot",
		"agent":          "bot",
		"kind":           "eval",
		"run":            "1",
		"report_verdict": "inconclusive",
		"run_verdict":    "fail",
		"caveats":        "advisory",
		"case":           "a",
		"trial":          "0",
		"status":         "wrong",
		"score":          "0.25",
		"baseline":       "0.75",
		"latency_ms":     "100",
		"tokens_in":      "7",
		"tokens_out":     "3",
		"cost_usd":       "0.00002",
		"input":          "question a",
		"expected":       "right answer",
		"actual":         "wrong answer",
		"reason":         "why",
		"error":          "oops",
		"source":         "cases.csv:2",
		"metrics":        "",
		"score.tone":     "0.5",
		"tag.model":      "small",
		"tag.topic":      "tax",
	}, read(t, sample.Report(runs))[0])
}

func TestTheScoreColumnAveragesToTheScore(t *testing.T) {
	runs, sum := sample.Conversations(t), 0.0
	rows := read(t, sample.Report(runs))
	for _, row := range rows {
		x, err := strconv.ParseFloat(row["score"], 64)
		require.NoError(t, err)
		sum += x
		assert.Equal(t, row["status"] == "error", row["latency_ms"] == "", "what was not measured is empty")
	}
	assert.InDelta(t, runs[0].Metrics.Float("score"), sum/float64(len(rows)), 1e-12)
}

func TestFormulasAreInert(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"equals":                  {"=1+1", "'=1+1"},
		"plus":                    {"+1+1", "'+1+1"},
		"minus":                   {"-1+1", "'-1+1"},
		"at":                      {"@SUM(A1)", "'@SUM(A1)"},
		"full-width equals":       {"＝1", "'＝1"},
		"after a tab":             {"\t=1", "'\t=1"},
		"after blank lines":       {" \n=1", "' \n=1"},
		"after a byte-order mark": {"\ufeff=1", "'\ufeff=1"},
		"after a return":          {"\r=1", `\r=1`},
		"after a NUL":             {"\x00=1", `\x00=1`},
		"a negative number":       {"-5", "-5"},
		"a negative fraction":     {"-0.25", "-0.25"},
		"after a number":          {"-5\n=1", "'-5\n=1"},
		"a sum in prose":          {"1+1=2", "1+1=2"},
		"quotes and commas":       {"a,\"b\"\nc", "a,\"b\"\nc"},
		"nothing":                 {"", ""},
	} {
		r := sample.Run(t, record.Plan{}, 1, func(int) record.Case {
			return record.Case{Detail: record.Detail{Actual: c.text}}
		})
		assert.Equal(t, c.want, read(t, sample.Report(sample.Concluded(r)))[0]["actual"], name)
	}
	for _, row := range read(t, sample.Report(sample.Nasty(t).Runs, sample.Nasty(t).Problems...)) {
		for name, cell := range row {
			assert.NotRegexp(t, `^=|[\x00\x1b\x{202e}]`, cell, name)
			assert.NotRegexp(t, `^=|[\x00\x1b\x{202e}]`, name)
		}
	}
}

func TestACellFitsASpreadsheet(t *testing.T) {
	r := sample.Run(t, record.Plan{}, 1, func(int) record.Case {
		return record.Case{Detail: record.Detail{Actual: "start" + strings.Repeat("\x00", 20_000) + "end"}}
	})
	cell := read(t, sample.Report(sample.Concluded(r)))[0]["actual"]
	assert.Less(t, len(cell), 32_767)
	assert.Regexp(t, `^start.* \[\.\.\. \d+ bytes \.\.\.\] .*end$`, cell)
}

func TestTooManyColumnsAreRefused(t *testing.T) {
	r := sample.Run(t, record.Plan{}, 501, func(i int) record.Case {
		c := sample.Call(strconv.Itoa(i), record.Passed)
		c.Tags = map[string]string{c.Name: "x"}
		return c
	})
	assert.ErrorContains(t, sheet.Report(io.Discard, sample.Report([]*record.Run{r})), "at most 500 tags")
}
