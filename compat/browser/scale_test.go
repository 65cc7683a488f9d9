package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/testkit"
)

const gsm8kTest = `package user

import (
	"context"
	"os"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

func TestGSM8K(t *testing.T) {
	load := func(name string) labtest.Cases {
		return labtest.Load(t, os.Getenv("GSM8K")+"/"+name+".jsonl", labtest.Fields("question", "answer"))
	}
	agents := map[string]labtest.Agent[string, string]{}
	for _, model := range []string{"6b_finetuning", "175b_verification"} {
		answers := map[string]string{}
		for _, c := range load("answers_" + model) {
			answers[c.Input] = c.Expected
		}
		agents[model] = func(_ context.Context, question string) (string, error) { return answers[question], nil }
	}
	labtest.Compare(t, agents, load("test"), score.LastNumber(),
		labtest.Reference("6b_finetuning"), labtest.Gate("diff_low > 0"))
}
`

func TestGSM8KRegressionsAreOneClickAway(t *testing.T) {
	data := testkit.Shared(t, "data", "gsm8k")
	m := testkit.NewModule(t, map[string]string{"gsm8k_test.go": gsm8kTest})
	result := m.Run("GSM8K="+data, labreport(t), "run", "-o", "report.html", ".")
	require.Zero(t, result.Exit, result.Stdout+result.Stderr)
	path := filepath.Join(m.Dir, "report.html")
	info, err := os.Stat(path)
	require.NoError(t, err)
	t.Logf("the page has %d bytes", info.Size())
	assert.Less(t, info.Size(), int64(4_000_000))

	p := openFile(t, path)
	assert.Equal(t, []string{"499", "43"}, p.texts(".agents .link"))
	p.click("[data-filter=regressed]")
	assert.Equal(t, "1–25 of 43", p.text(pager))
	assert.Len(t, p.texts(".row .moved.fail"), 25)
	html, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotContains(t, string(html), `"clipped":true`, "no text is cut")
}

func TestAHundredThousandCases(t *testing.T) {
	const n = 100_000
	filler := strings.Repeat("some words of an answer ", 12)
	plan := record.Plan{Rules: []string{"score >= 0.5"}}
	p := openReport(t, sample.Concluded(sample.Run(t, plan, n, func(i int) record.Case {
		c := sample.Call(fmt.Sprint("case-", i), []record.Status{pass, pass, pass, wrong}[i%4])
		c.Actual, c.LatencyMS = filler+c.Actual, float64(i*7919%1000)
		return c
	})))
	t.Logf("loaded in %.0f ms", eval[float64](p, `performance.getEntriesByType("navigation")[0].duration`))
	timed := func(what, script string) {
		t.Logf("%s: %.0f ms", what, eval[float64](p, `(async start => {
			%s;
			await [...CaseTable.all.values()][0].drawing;
			document.body.offsetHeight;
			return performance.now() - start;
		})(performance.now())`, script))
		assert.Less(t, eval[int](p, `document.querySelectorAll("*").length`), 1500, "only a page of cases is drawn")
	}
	search := func(text string) string {
		return fmt.Sprintf(`const box = document.querySelector("input"); box.value = %q;
			box.dispatchEvent(new Event("input"))`, text)
	}

	assert.Equal(t, "1–25 of 100,000", p.text(pager))
	timed("filter", `document.querySelector("[data-name=wrong]").click()`)
	assert.Equal(t, "1–25 of 25,000", p.text(pager))
	timed("first search", search("case-9999"))
	timed("next search", search("case-99999"))
	assert.Equal(t, []string{"case-99999"}, p.names())
	timed("open", `document.querySelector(".row").click()`)
	assert.Contains(t, p.text(".opened"), filler+"wrong answer")
	timed("clear", search(""))
	timed("sort", `document.querySelector("th.name button").click()`)
	assert.Equal(t, []string{"case-3", "case-7", "case-11"}, p.names()[:3])
}
