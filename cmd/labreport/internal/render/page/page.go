// Package page writes reports, diffs and histories as one HTML file each, and
// lends the same pages to the viewer.
//
// Verdicts, gates and plots are plain markup, readable with scripts off. The
// cases follow as JSON, from which a script draws a page of the table at a time.
package page

import (
	"bufio"
	"cmp"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// A Page is a report, a diff or a history, arranged to be drawn. It never
// changes, so it is safe for concurrent use.
type Page struct {
	Title string // of the window

	template string
	view     any // what that template reads
	tables   []*table
}

// writeFile writes the page with all of its cases and files. They come after
// the markup, so that a browser shows the verdict while it still reads them.
func (p *Page) writeFile(w io.Writer) error {
	budget, files := newTextBudget(p.tables...), p.newMedia()
	whole := func(t *table, r *outline.Row) *row { return t.row(r, budget, files) }
	return fileFrame().Write(w, p.Title, func(w *bufio.Writer) error {
		return cmp.Or(p.write(w, whole), files.embed(w))
	})
}

// write writes the markup and then the tables, with each row as made returns it.
func (p *Page) write(w *bufio.Writer, made func(*table, *outline.Row) *row) error {
	err := templates().ExecuteTemplate(w, p.template, p.view)
	for i := 0; err == nil && i < len(p.tables); i++ {
		err = p.tables[i].write(w, made)
	}
	return err
}

// Limits on text outside the table of cases, in bytes.
const (
	maxLine  = 2 << 10
	maxBlock = 64 << 10
)

func line(s string) string { return safetext.Line(safetext.Clip(s, maxLine)) }

func block(s string) string {
	return safetext.Block(safetext.Clip(strings.TrimRight(s, "\n"), maxBlock))
}

// tone returns the class that gives a verdict its colour.
func tone(v scenario.Verdict) string { return string(v.And(scenario.Pass)) }

// Badge returns the class and the word that say how a run ended.
func Badge(r *record.Run) (class, word string) {
	switch {
	case !outline.Trails(r):
		return tone(r.Verdict), outline.Word(r.Verdict)
	case r.Dropped != nil:
		return "none", "DROPPED"
	}
	return "none", "NOT BEATEN"
}

// hue returns the class that gives the i-th agent its colour.
func hue(i int) string { return "c" + strconv.Itoa(i%6) }

// A Banner is the top of a page.
type Banner struct {
	Tone  string
	Word  string
	Note  string
	Facts []string
}

// problems holds the first few apart, so that many do not bury the runs.
type problems struct{ First, Rest []record.Problem }

func newProblems(list []record.Problem) problems {
	list, first := outline.Problems(list), min(len(list), 3)
	return problems{list[:first], list[first:]}
}

// startsOpen reports whether the i-th of n sections is unfolded at first. The
// sections are sorted by urgency, and each open one costs a table.
func startsOpen(i, n int, v scenario.Verdict) bool {
	return n <= 3 || i < 5 && v.And(scenario.Pass) != scenario.Pass
}

// sectionIDs names each section for the page's address: by its test, with the
// package and the agent only where another section has the same test. An
// address then holds good in a later report, whatever the order of its runs.
func sectionIDs[T any](sections []T, identity func(T) record.Identity) []string {
	first := map[string]record.Identity{}
	needsPackage, needsAgent := map[string]bool{}, map[string]bool{}
	for _, section := range sections {
		run := identity(section)
		test := outline.Title(run.Name, run.Ordinal)
		if _, ok := first[test]; !ok {
			first[test] = run
		}
		needsPackage[test] = needsPackage[test] || run.Package != first[test].Package
		needsAgent[test] = needsAgent[test] || run.Agent != first[test].Agent
	}
	ids, times := make([]string, len(sections)), map[string]int{}
	for i, section := range sections {
		run := identity(section)
		test := outline.Title(run.Name, run.Ordinal)
		id := test
		if needsPackage[test] {
			id = run.Package + "." + id
		}
		if needsAgent[test] {
			id += "@" + run.Agent
		}
		id = strings.NewReplacer("%2F", "/", "%40", "@").Replace(url.QueryEscape(line(id)))
		if times[id]++; times[id] > 1 || id == "" {
			id += "," + strconv.Itoa(times[id]) // repeated by -count
		}
		ids[i] = id
	}
	return ids
}
