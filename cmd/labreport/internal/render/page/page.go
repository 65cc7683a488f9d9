// Package page writes reports, diffs and histories as one HTML file each.
//
// Verdicts, gates and plots are plain markup, readable with scripts off. The
// cases follow as JSON, from which a script draws a page of the table at a time.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

//go:embed assets
var assets embed.FS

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

// hue returns the class that gives the i-th agent its colour.
func hue(i int) string { return "c" + strconv.Itoa(i%6) }

var templates = sync.OnceValue(func() *template.Template {
	style := joined("page.css")
	script := `"use strict";` + "\n" + joined("dom.js", "worddiff.js", "case.js", "table.js", "main.js")
	// The policy lets the browser run these two texts and load nothing at all.
	policy := fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s; base-uri 'none'; form-action 'none'",
		hashSource(style), hashSource(script))
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string { return policy },
		"line":   line, "prose": block, "tone": tone, "hue": hue,
		"word": outline.Word, "agent": outline.Agent, "where": outline.Where,
		"title": outline.Title, "when": outline.When, "commit": outline.Commit, "plural": explain.Plural,
		"count": explain.Count, "unpaired": outline.Unpaired,
		"lines": func(list []string) string { return strings.Join(list, "\n") },
	}).ParseFS(assets, "assets/*.html"))
})

func joined(names ...string) string {
	var b strings.Builder
	for _, name := range names {
		text, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err)
		}
		b.Write(text)
	}
	// A browser hashes the text after it has turned CRLF, which a checkout on
	// Windows may have, into LF.
	return strings.ReplaceAll(b.String(), "\r\n", "\n")
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// banner is the top of a page.
type banner struct {
	Title string // of the window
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

// write writes a page: the named template, and then the cases, so that a
// browser shows the verdict while it still reads them.
func write(w io.Writer, name string, view any, tables []*table) error {
	if err := templates().ExecuteTemplate(w, name, view); err != nil {
		return err
	}
	budget := newTextBudget(tables)
	for _, t := range tables {
		if err := t.write(w, budget); err != nil {
			return err
		}
	}
	return templates().ExecuteTemplate(w, "end", len(tables) > 0)
}

// startsOpen reports whether the i-th of n sections is unfolded at first. The
// sections are sorted by urgency, and each open one costs a table.
func startsOpen(i, n int, v scenario.Verdict) bool {
	return n <= 3 || i < 5 && v.And(scenario.Pass) != scenario.Pass
}

func sectionID(i int) string { return "run-" + strconv.Itoa(i+1) }
