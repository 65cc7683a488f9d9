package browser

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/markdown"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
)

// gfm renders Markdown with raw HTML let through, so that any escape shows.
func gfm(t *testing.T, text string) string {
	t.Helper()
	var b strings.Builder
	require.NoError(
		t,
		goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).
			Convert([]byte(text), &b),
	)
	return b.String()
}

var codeElement = regexp.MustCompile(`(?s)<code[ >].*?</code>`)

func assertInert(t *testing.T, text string) {
	t.Helper()
	page := gfm(t, text)
	assert.Contains(t, page, "pwned")
	assert.Empty(
		t,
		regexp.MustCompile(".{0,40}(pwned|`|\\|)").FindAllString(codeElement.ReplaceAllString(page, ""), 3),
		"text outside code",
	)
	assert.Equal(t, strings.Count(page, "<details"), strings.Count(page, "</details>"))
	assert.True(t, utf8.ValidString(text) && !strings.ContainsAny(text, "\x00\x1b\x16\r\u202e"))
	assert.False(t, strings.Contains(text, strings.Repeat("`", 80)), "too many backticks for GitHub's parser")
}

func TestMarkdownKeepsHostileTextAsText(t *testing.T) {
	report := sample.Nasty(t)
	report.Repeats = []record.Repeat{
		{Identity: record.Identity{Name: sample.Hostile}, Spreads: []record.Spread{{Metric: sample.Hostile}}},
	}
	assertInert(t, sample.Rendered(t, markdown.Report, report))
	assertInert(t, sample.Rendered(t, markdown.Diff, sample.NastyDiff(t)))
}

func TestMarkdownTicksNothingThatErrorsLeaveOpen(t *testing.T) {
	open := sample.Eval(t, record.Plan{Rules: []string{"score >= 0.5"}}, pass, errored, errored)
	assert.NotContains(t, sample.Rendered(t, markdown.Report, sample.Report([]*record.Run{open})), "✅")
}

func TestMarkdownFitsAComment(t *testing.T) {
	for _, long := range []string{
		strings.Repeat(sample.Hostile, 1000),
		"pwned" + strings.Repeat("`", 100_000),
		"pwned" + strings.Repeat("\x00|", 50_000),
	} {
		var before, after []*record.Run
		var problems []record.Problem
		for i := range 400 {
			plan := record.Plan{Name: fmt.Sprint("TestGood", i)}
			before, after = append(before, sample.Eval(t, plan, pass)), append(after, sample.Eval(t, plan, pass))
			problems = append(problems, record.Problem{Note: long, Test: long, Output: long})
		}
		bad := func(status record.Status) []*record.Run {
			return sample.Concluded(
				sample.Run(t, record.Plan{Name: "TestBad", Agent: long}, 30, func(i int) record.Case {
					c := sample.Call(fmt.Sprint(i, long), status)
					c.Input, c.Expected, c.Actual, c.Reason = long, long, long, long
					return c
				}),
			)
		}
		report := sample.Report(append(after, bad(wrong)...), problems...)
		for _, text := range []string{
			sample.Rendered(t, markdown.Report, report),
			sample.Rendered(t, markdown.Diff, sample.Diff(sample.Report(append(before, bad(pass)...)), report)),
		} {
			assert.LessOrEqual(t, len(text), 60_000)
			assert.True(t, strings.Contains(text, "| ❌ FAIL | `TestBad`"), "the failed run is kept")
			assert.True(t, strings.Contains(text, "left out to fit"))
			assertInert(t, text)
		}
	}
}

func TestMarkdownEnclosesAnyMixOfItsOwnSyntax(t *testing.T) {
	pieces := []string{
		"`",
		"``",
		"```",
		"|",
		`\`,
		" ",
		"\n",
		"\n\n",
		"\t",
		"~~~",
		"<b>",
		"</details>",
		"#",
		"*",
		"pwned",
	}
	rng := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range 1 + rng.IntN(8) {
			s += pieces[rng.IntN(len(pieces))]
		}
		return s
	}
	for range 500 {
		runs := sample.Concluded(sample.Run(t, record.Plan{Name: text(), Agent: text()}, 1, func(int) record.Case {
			c := sample.Call("pwned", wrong)
			c.Actual = text()
			return c
		}))
		assertInert(
			t,
			sample.Rendered(
				t,
				markdown.Report,
				sample.Report(runs, record.Problem{Note: text(), Test: text(), Output: text()}),
			),
		)
	}
}
