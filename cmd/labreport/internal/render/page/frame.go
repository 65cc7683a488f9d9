package page

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

//go:embed assets
var assets embed.FS

// Templates returns a fresh set of the pieces that pages are made from, to
// which the viewer adds its own.
func Templates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line": line, "prose": block, "tone": tone, "hue": hue,
		"word": outline.Word, "agent": outline.Agent, "where": outline.Where,
		"title": outline.Title, "when": outline.When, "commit": outline.Commit,
		"plural": explain.Plural, "count": explain.Count, "unpaired": outline.Unpaired,
		"lines": func(list []string) string { return strings.Join(list, "\n") },
	}).ParseFS(assets, "assets/*.html"))
}

var templates = sync.OnceValue(Templates)

// A Frame is what stands round the body of a page: its style, its script, and
// the Content-Security-Policy that lets the browser run those two texts alone.
type Frame struct {
	Style  template.CSS
	Script template.JS
	Policy string
}

// fileFrame is for a page that is a file, and may load nothing at all.
var fileFrame = sync.OnceValue(func() *Frame { return newFrame("img-src data:", assets) })

// ServedFrame returns the frame of a page that may ask its own server for more.
// It adds the styles and scripts in the folder "assets" of extra.
func ServedFrame(extra fs.FS) *Frame {
	return newFrame("img-src 'self' data:; connect-src 'self'", assets, extra)
}

func newFrame(loads string, sources ...fs.FS) *Frame {
	style := joined("assets/*.css", sources)
	// Nothing runs before start, so the order of the scripts in a folder does not matter.
	script := "\"use strict\";\n" + joined("assets/*.js", sources) + "start();\n"
	return &Frame{template.CSS(style), template.JS(script), fmt.Sprintf(
		"default-src 'none'; %s; style-src %s; script-src %s; base-uri 'none'; form-action 'none'",
		loads, hashSource(style), hashSource(script))}
}

func joined(pattern string, sources []fs.FS) string {
	var b strings.Builder
	for _, source := range sources {
		names, _ := fs.Glob(source, pattern) // the patterns are constants
		for _, name := range names {
			text, _ := fs.ReadFile(source, name) // it is embedded
			b.Write(text)
		}
	}
	// A browser hashes the text after it has turned CRLF, which a checkout on
	// Windows may have, into LF.
	return strings.ReplaceAll(b.String(), "\r\n", "\n")
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Write writes a whole document round what body writes. Body may leave the errors of
// its writer unchecked, as the first of them is kept.
func (f *Frame) Write(w io.Writer, title string, body func(*bufio.Writer) error) error {
	head := struct {
		*Frame
		Title string
	}{f, title}
	out := bufio.NewWriterSize(w, 64<<10)
	if err := cmp.Or(templates().ExecuteTemplate(out, "start", head), body(out)); err != nil {
		return err
	}
	return cmp.Or(templates().ExecuteTemplate(out, "end", f), out.Flush())
}
