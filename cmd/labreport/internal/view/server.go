// Package view serves the saved runs of a folder to a browser on the same machine.
//
// Its pages are those of package page, with the text of cases fetched as it is
// drawn. It keeps no state but caches: what a tab shows is in its address, and
// what a person gave is in a label file or a dataset. So a restart loses nothing.
package view

import (
	"bufio"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
	"github.com/golabtest/go-labtest/internal/record"
)

//go:embed assets
var assets embed.FS

var (
	frame     = sync.OnceValue(func() *page.Frame { return page.ServedFrame(assets) })
	templates = sync.OnceValue(func() *template.Template {
		return template.Must(page.Templates().ParseFS(assets, "assets/*.html"))
	})
)

// Server is the viewer's HTTP handler.
type Server struct {
	http.Handler
	folder folder
	cache  *cache
	module string // a folder of the module whose tests made the runs

	adding sync.Mutex // held while a case is added to a dataset
}

// New returns a viewer of the runs under dir. Labels and new cases go beside the
// tests, in the module that the folder named by module is in.
func New(dir, module string) *Server {
	s := &Server{folder: folder(dir), cache: newCache(), module: module}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", handler(s.list).or(errorPage))
	mux.Handle("GET /run", about(s.subject, show).or(errorPage))
	mux.Handle("GET /diff", about(s.subject, show).or(errorPage))
	mux.Handle("GET /review", about(s.sitting, s.review).or(errorPage))
	mux.Handle("GET /rows", about(s.subject, rows).or(http.Error))
	mux.Handle("GET /search", about(s.subject, search).or(http.Error))
	mux.Handle("GET /file", about(s.subject, caseFile).or(http.Error))
	mux.Handle("GET /queue", about(s.sitting, queue).or(http.Error))
	mux.Handle("POST /label", about(s.sitting, label).or(http.Error))
	mux.Handle("POST /case", about(s.subject, s.addCase).or(http.Error))
	s.Handler = guard(mux)
	return s
}

// Close removes the viewer's temporary files.
func (s *Server) Close() { s.cache.close() }

// A handler returns an error only before it has written anything.
type handler func(http.ResponseWriter, *http.Request) error

// about returns the handler that first finds what a request is about.
func about[T any](find func(*http.Request) (T, error), h func(http.ResponseWriter, *http.Request, T) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		found, err := find(r)
		if err != nil {
			return err
		}
		return h(w, r, found)
	}
}

// A refusal is an error with its HTTP status.
type refusal struct {
	error
	status int
}

func refuse(status int, format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), status}
}

func (h handler) or(report func(w http.ResponseWriter, message string, status int)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := h(w, r); err != nil {
			status := http.StatusUnprocessableEntity // a file is not as it should be
			if known, ok := errors.AsType[refusal](err); ok {
				status = known.status
			}
			report(w, err.Error(), status)
		}
	}
}

func errorPage(w http.ResponseWriter, message string, status int) {
	writePage(w, status, chrome{Title: "Cannot show this"}, fromTemplate("error", message))
}

// chrome is what the viewer adds round a page.
type chrome struct {
	Title string
	Links []link // after the one to the list
	// Version changes with the page. The script asks again every Refresh
	// milliseconds, unless that is 0.
	Version string
	Refresh int
}

type link struct{ Text, URL string }

func fromTemplate[T any](name string, data T) func(*bufio.Writer) error {
	return func(w *bufio.Writer) error { return templates().ExecuteTemplate(w, name, data) }
}

func writePage(w http.ResponseWriter, status int, c chrome, body func(*bufio.Writer) error) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	err := frame().Write(w, c.Title, func(out *bufio.Writer) error {
		defer fmt.Fprintln(out, "</div>") // which the chrome opens
		return errors.Join(fromTemplate("chrome", c)(out), body(out))
	})
	if err != nil {
		panic(http.ErrAbortHandler) // half a page must not look whole
	}
}

// unchanged answers a script that already has this version of a page.
func unchanged(w http.ResponseWriter, r *http.Request, version string) bool {
	if r.URL.Query().Get("unless") != version {
		return false
	}
	w.WriteHeader(http.StatusNoContent)
	return true
}

func writeJSON[T any](w http.ResponseWriter, v T) error {
	data, err := json.Marshal(v, record.JSON)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(data) // the tab may have gone
	}
	return err
}

// maxBody is the size of the largest note or corrected answer, with room to spare.
const maxBody = 4 << 20

func readJSON[T any](w http.ResponseWriter, r *http.Request) (v T, err error) {
	body := http.MaxBytesReader(w, r.Body, maxBody)
	if err := json.UnmarshalRead(body, &v, record.JSON); err != nil {
		return v, refuse(http.StatusBadRequest, "the request is not JSON of at most %d MiB: %w", maxBody>>20, err)
	}
	return v, nil
}
