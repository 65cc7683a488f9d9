package browser

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	parser "github.com/joshdk/go-junit"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/testkit"
)

var missedGateTest = `package user

import (
	"context"
	"math"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

func TestBot(t *testing.T) {
	agent := func(context.Context, string) (string, error) { return ` + strconv.Quote(sample.Hostile) + `, nil }
	scorer := score.Func(func(expected, _ string) float64 { return map[string]float64{"broken": math.NaN()}[expected] })
	cases := labtest.Cases{{Name: "a", Input: "a", Expected: "x"}, {Name: "b", Input: "b", Expected: "broken"}}
	labtest.Eval(t, agent, cases, scorer, labtest.Gate("score >= 0.9"))
}
`

func TestAMissedGateReachesEveryFormat(t *testing.T) {
	m, command := testkit.NewModule(t, map[string]string{"bot_test.go": missedGateTest}), labreport(t)
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(m.Dir, name))
		require.NoError(t, err)
		return string(data)
	}
	result := m.Run(command, "run", "-o", "r.json", "-o", "r.html", "-o", "r.md", "-o", "r.xml", "-o", "r.csv", ".")
	require.Equal(t, 1, result.Exit, result.Stdout+result.Stderr)
	files := map[string]string{"html": "r.html", "markdown": "r.md", "junit": "r.xml", "csv": "r.csv"}
	for format, file := range files {
		converted := m.Run(command, "-format", format, "r.json")
		assert.Equal(t, 1, converted.Exit, format)
		assert.True(t, read(file) == converted.Stdout, "%s from the saved report differs", format)
	}
	const shown = `=1+1 \x1b[31m\x00\x16\xff\u202e\uffff </script>`

	assertInert(t, read("r.md"))

	suites, err := parser.Ingest([]byte(read("r.xml")))
	require.NoError(t, err)
	assert.Equal(t, 1, suites[0].Totals.Failed)
	assert.ErrorContains(t, suites[0].Tests[0].Error, shown)

	rows, err := csv.NewReader(strings.NewReader(read("r.csv"))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 3)
	assert.Contains(t, strings.Join(rows[1], "|"), "|'"+shown)
	assert.Contains(t, strings.Join(rows[2], "|"), "|b|0|error|0|")

	p := openFile(t, filepath.Join(m.Dir, "r.html"))
	assert.Equal(t, "FAIL", p.text("h1"))
	p.click(chip("errored"))
	p.click(".row")
	assert.Contains(t, p.text(".side"), shown)
	assert.Contains(t, p.text(".alarm"), "NaN")
}
