package view_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/view"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
)

// How the pages look and behave is tested in a browser, in compat/browser.

// A desk is the module of the sample runs, with a viewer of its folder "results".
type desk struct {
	t      *testing.T
	dir    string
	viewer http.Handler
}

func newDesk(t *testing.T) *desk {
	d := &desk{t: t, dir: t.TempDir()}
	d.write("go.mod", "module example.com/shop\n")
	d.write("bot/bot_test.go", "package bot\n")
	d.restart()
	return d
}

func (d *desk) restart() {
	viewer := view.New(d.path("results"), d.dir)
	d.t.Cleanup(viewer.Close)
	d.viewer = viewer
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, filepath.FromSlash(name)) }

func (d *desk) write(name, text string) {
	require.NoError(d.t, os.MkdirAll(filepath.Dir(d.path(name)), 0o755))
	require.NoError(d.t, os.WriteFile(d.path(name), []byte(text), 0o644))
}

func (d *desk) read(name string) string {
	data, _ := os.ReadFile(d.path(name))
	return string(data)
}

func (d *desk) save(name string, runs []*record.Run) {
	d.write("results/"+name, sample.Rendered(d.t, stream.WriteReport, sample.Report(runs)))
}

// send makes a request with no network. Headers are names and values in turn.
func (d *desk) send(method, target, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "http://127.0.0.1:7000"+target, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		if r.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	w := httptest.NewRecorder()
	d.viewer.ServeHTTP(w, r)
	return w
}

func (d *desk) get(target string) string {
	d.t.Helper()
	w := d.send(http.MethodGet, target, "")
	require.Equal(d.t, http.StatusOK, w.Code, "%.300s", w.Body)
	return w.Body.String()
}

func (d *desk) post(target string, body map[string]any) *httptest.ResponseRecorder {
	data, err := json.Marshal(body)
	require.NoError(d.t, err)
	return d.send(http.MethodPost, target, string(data))
}

// list returns a page of the list once every file on it has been read.
func (d *desk) list(target string) string {
	for {
		if html := d.get(target); !strings.Contains(html, ">READING<") {
			return html
		}
	}
}

func (d *desk) version(target string) string {
	return matches(`data-version="([^"]*)"`, d.get(target))[0]
}

// matches returns the first group of each match.
func matches(pattern, text string) (found []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}

func decode[T any](t *testing.T, r io.Reader) (v T) {
	t.Helper()
	require.NoError(t, json.NewDecoder(r).Decode(&v))
	return v
}
