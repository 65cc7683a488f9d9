// Package markdown writes reports and diffs as GitHub-flavoured Markdown, short
// enough for a pull request's comment or a job summary.
package markdown

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// Limits, in bytes. A comment on GitHub holds 65,536 characters, and a step's
// summary 1 MiB. Problems and the table of runs each stop at a mark of their
// own, so that neither crowds out what follows.
const (
	maxBytes    = 60_000
	problemsEnd = maxBytes / 4
	tableEnd    = maxBytes * 2 / 3
	maxSpan     = 400
	maxFence    = 6_000
)

// listed is how many cases a section shows.
const listed = 5

// A document is made of whole blocks, so leaving some out never cuts a fence.
type document struct{ strings.Builder }

func (d *document) say(blocks ...string) {
	for _, b := range blocks {
		if b != "" {
			d.WriteString(b + "\n\n")
		}
	}
}

// fill adds the n items in order while they fit before end, and says how many
// it left out.
func (d *document) fill(end, n int, noun string, item func(i int) string) {
	const room = 100 // for the last line
	for i := range n {
		text := item(i)
		if d.Len()+len(text)+room > end {
			d.say("\n_" + explain.Plural(n-i, noun) + " left out to fit; the HTML report has everything._")
			return
		}
		d.WriteString(text)
	}
}

// table adds a table of n rows, as far as they fit, unless n is 0.
func (d *document) table(labels []string, n int, noun string, cells func(i int) []string) {
	if n > 0 {
		d.WriteString(head(labels...))
		d.fill(tableEnd, n, noun, func(i int) string { return row(cells(i)...) })
		d.WriteString("\n")
	}
}

func (d *document) problems(problems []record.Problem) {
	problems = outline.Problems(problems)
	d.fill(problemsEnd, len(problems), "more problem", func(i int) string {
		p := problems[i]
		var b document
		b.say("### "+badge(p.Verdict)+" "+cmp.Or(code(outline.Where(p)), "labreport"), code(p.Note))
		if p.Output != "" {
			b.say(fold("Output", i == 0, fence("text", safetext.Clip(p.Output, maxFence/3))))
		}
		return b.String()
	})
}

func (d *document) caveats(caveats []outline.Caveat) {
	for _, c := range caveats {
		d.say("> **" + c.Label + ":** " + code(c.Note))
	}
}

func (d *document) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, strings.TrimRight(d.String(), "\n")+"\n")
	return err
}

func sign(v scenario.Verdict) string {
	switch v {
	case scenario.Pass:
		return "✅"
	case scenario.Fail:
		return "❌"
	}
	return "⚠️"
}

func badge(v scenario.Verdict) string { return sign(v) + " " + outline.Word(v) }

// code returns text as a code span. All text of users and agents goes into one,
// or into a fence: no escape stops GitHub from making @name a mention, #12 a
// reference or an address a link.
func code(text string) string {
	text = tamed(strings.TrimSpace(safetext.Clip(safetext.Line(safetext.Clip(text, maxSpan)), 2*maxSpan)))
	if text == "" {
		return ""
	}
	ticks := backticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fence(language, text string) string {
	text = tamed(safetext.Clip(safetext.Block(strings.TrimRight(text, "\n")), maxFence))
	ticks := backticks(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks
}

var longRun = regexp.MustCompile("`{32,}")

// tamed spells out long runs of backticks. GitHub's parser counts a delimiter
// only up to a limit, so none could be made long enough to enclose them.
func tamed(text string) string {
	return longRun.ReplaceAllStringFunc(text, func(run string) string {
		return "[" + explain.Plural(len(run), "backtick") + "]"
	})
}

// backticks returns a run of them that is longer than any in text.
func backticks(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func fold(summary string, open bool, blocks ...string) string {
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	return tag + "<summary>" + summary + "</summary>\n\n" + strings.Join(blocks, "\n\n") + "\n\n</details>"
}

// row returns one line of a table.
func row(cells ...string) string {
	var b strings.Builder
	for _, c := range cells {
		b.WriteString("| " + strings.ReplaceAll(c, "|", `\|`) + " ")
	}
	return b.String() + "|\n"
}

func head(labels ...string) string {
	return row(labels...) + strings.Repeat("| --- ", len(labels)) + "|\n"
}
