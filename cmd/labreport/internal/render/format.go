// Package render writes reports, diffs and histories for people and programs.
package render

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/history"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/junit"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/markdown"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sheet"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
)

// A Format is one way to write a T. Write is given a buffered writer, must not
// change its argument, and may be called several times.
type Format[T any] struct {
	Name       string   // for -format
	Extensions []string // for -o, in lower case, the usual one first
	Write      func(io.Writer, *T) error
}

// Formats is the ways to write a T. The first is the default.
type Formats[T any] []Format[T]

// Reports holds the formats of a report.
var Reports = Formats[record.Report]{
	{"text", []string{".txt"}, reportText},
	{"json", []string{".json"}, stream.WriteReport},
	{"markdown", []string{".md", ".markdown"}, markdown.Report},
	{"html", []string{".html", ".htm"}, page.Report},
	{"junit", []string{".xml"}, junit.Report},
	{"csv", []string{".csv"}, sheet.Report},
}

// Diffs holds the formats of a diff.
var Diffs = Formats[diff.Diff]{
	{"text", []string{".txt"}, diffText},
	{"json", []string{".json"}, diffJSON},
	{"markdown", []string{".md", ".markdown"}, markdown.Diff},
	{"html", []string{".html", ".htm"}, page.Diff},
}

// Histories holds the formats of a history.
var Histories = Formats[history.History]{
	{"text", []string{".txt"}, historyText},
	{"json", []string{".json"}, historyJSON},
	{"html", []string{".html", ".htm"}, page.History},
}

// Names lists the names of the formats.
func (fs Formats[T]) Names() string {
	var names []string
	for _, f := range fs {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}

// Named finds a format by its name, or by one of its extensions.
func (fs Formats[T]) Named(name string) (Format[T], error) {
	lower := strings.ToLower(name)
	for _, f := range fs {
		if f.Name == lower || slices.Contains(f.Extensions, "."+lower) {
			return f, nil
		}
	}
	return Format[T]{}, fmt.Errorf("unknown format %q: use one of %s", name, fs.Names())
}

// ForFile finds the format that a file's extension names.
func (fs Formats[T]) ForFile(path string) (Format[T], error) {
	var known []string
	for _, f := range fs {
		if slices.Contains(f.Extensions, strings.ToLower(filepath.Ext(path))) {
			return f, nil
		}
		known = append(known, f.Extensions[0])
	}
	return Format[T]{}, fmt.Errorf("cannot tell the format of %q: end its name with one of %s",
		path, strings.Join(known, ", "))
}
