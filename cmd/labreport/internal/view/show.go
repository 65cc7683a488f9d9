package view

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
)

// A subject is what a request is about: the saved run "id", or the comparison of
// "old" with "new". A page's script passes on the query of its own address.
type subject struct {
	*page.Page
	file   *opened // the new one, in a comparison
	chrome chrome
}

func (s *Server) open(id string) (*opened, error) {
	file, err := s.folder.find(id)
	if err != nil {
		return nil, err
	}
	o, err := s.cache.open(file)
	if errors.Is(err, errForeign) {
		return nil, s.folder.notFound(id)
	} else if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", file.id, err)
	}
	return o, nil
}

func (s *Server) subject(r *http.Request) (subject, error) {
	q := r.URL.Query()
	after, err := s.open(cmp.Or(q.Get("id"), q.Get("new")))
	if err != nil {
		return subject{}, err
	}
	c := chrome{Version: after.version, Links: []link{{after.name(), runURL(after.id)}}}
	if q.Has("id") {
		if after.live {
			c.Refresh = 1000
		}
		return subject{after.page(), after, c}, nil
	}
	before, err := s.open(q.Get("old"))
	if err != nil {
		return subject{}, err
	}
	c.Links = []link{
		{"old: " + before.name(), runURL(before.id)},
		{"new: " + after.name(), runURL(after.id)},
		{"Swap", "/diff?" + url.Values{"old": {after.id}, "new": {before.id}}.Encode()},
	}
	return subject{s.cache.compare(before, after), after, c}, nil
}

func show(w http.ResponseWriter, r *http.Request, sub subject) error {
	if !unchanged(w, r, sub.chrome.Version) {
		sub.chrome.Title = sub.Title
		writePage(w, http.StatusOK, sub.chrome, sub.WriteBody)
	}
	return nil
}

func rows(w http.ResponseWriter, r *http.Request, sub subject) error {
	q := r.URL.Query()
	rows := sub.Rows(q.Get("section"), q["name"])
	if err := sub.file.spool.Err(); err != nil {
		return err
	}
	return writeJSON(w, rows)
}

func search(w http.ResponseWriter, r *http.Request, sub subject) error {
	q := r.URL.Query()
	return writeJSON(w, sub.Search(r.Context(), q.Get("section"), strings.Fields(q.Get("q"))))
}

// caseFile serves a file of a case. It came from an agent, so even when it is opened
// by its own address it is only saved, and runs nothing as the viewer.
func caseFile(w http.ResponseWriter, r *http.Request, sub subject) error {
	data, imageType := sub.File(r.URL.Query().Get("sha256"))
	if data == nil {
		return refuse(http.StatusNotFound, "the run holds no such file")
	}
	h := w.Header()
	h.Set("Content-Type", cmp.Or(imageType, "application/octet-stream"))
	h.Set("Content-Disposition", "attachment")
	h.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	http.ServeContent(w, r, "", sub.file.when, bytes.NewReader(data))
	return nil
}
