package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

const (
	listPage = 50 // saved runs
	// patience is how long the list waits for large files. It shows the rest
	// meanwhile, and the script fetches it again.
	patience = 150 * time.Millisecond
	// listedTests is how many of a report's runs its row names, the worst first.
	listedTests = 4
)

// An entry is a row of the list.
type entry struct {
	ID, Name, URL string
	page.Banner
	When       time.Time
	Commit     string
	Tests      []listedTest
	More       int
	Comparable bool
}

type listedTest struct{ Name, Tone, Score string }

// A summary is the entry of one version of a file. It is set once done is closed.
type summary struct {
	version string
	done    chan struct{}
	earlier entry // to show until then
	entry   entry
	foreign bool
}

func (s *summary) ready() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func runURL(id string) string { return "/run?" + url.Values{"id": {id}}.Encode() }

func newEntry(file saved, banner page.Banner) entry {
	return entry{ID: file.id, Name: file.name(), URL: runURL(file.id), When: file.when, Banner: banner}
}

func entryOf(file saved, r *record.Report) entry {
	e := newEntry(file, page.BannerOf(r))
	if file.live {
		e.Banner = page.LiveBanner(r)
	}
	e.When, e.Commit, e.Comparable = cmp.Or(r.Started, e.When), r.Commit, !file.live
	for _, section := range outline.Sections(r) {
		for _, run := range section.Runs {
			test := listedTest{Name: run.Identity().String(), Tone: page.LiveTone}
			if !file.live {
				test.Tone, _ = page.Badge(run)
				if score, ok := run.Number("score"); ok {
					test.Score = explain.Metric("score", score)
				}
			}
			e.Tests = append(e.Tests, test)
		}
	}
	e.More = max(0, len(e.Tests)-listedTests)
	e.Tests = slices.Clone(e.Tests[:len(e.Tests)-e.More])
	return e
}

// summarise starts to read a file, unless this version's summary is known or
// another version is still being read.
func (c *cache) summarise(file saved) *summary {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.summaries[file.id]
	if old != nil && (old.version == file.version || !old.ready()) {
		return old
	}
	s := &summary{version: file.version, done: make(chan struct{})}
	s.earlier = newEntry(file, page.Banner{Tone: "none", Word: "READING"})
	if old != nil && old.entry.Word == page.LiveWord {
		s.earlier = old.entry
	}
	c.summaries[file.id] = s
	go func() {
		defer close(s.done)
		c.summarising <- struct{}{}
		defer func() { <-c.summarising }()
		o, err := c.open(file)
		if s.foreign = errors.Is(err, errForeign); err != nil {
			s.entry = newEntry(file, page.Banner{Tone: "error", Word: "DAMAGED", Note: err.Error()})
		} else {
			s.entry = entryOf(file, o.report)
		}
	}()
	return s
}

func (c *cache) knownForeign(file saved) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.summaries[file.id]
	return s != nil && s.version == file.version && s.ready() && s.foreign
}

// Prepare starts to read the newest runs, while the user opens a browser.
func (s *Server) Prepare() {
	files, _ := s.folder.list() // the list shows the warnings
	for _, file := range files[:min(len(files), listPage)] {
		s.cache.summarise(file)
	}
}

type listView struct {
	Banner       page.Banner
	Warnings     []string
	Entries      []entry
	Shown        string
	Newer, Older int // pages, or 0
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) error {
	files, warnings := s.folder.list()
	number, _ := strconv.Atoi(r.URL.Query().Get("page"))
	waiting, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()

	// Files that turn out to be no runs make room for others, until the page is full.
	var shown []saved
	var summaries []*summary
	for again := true; again; {
		files = slices.DeleteFunc(files, s.cache.knownForeign)
		number = max(1, min(number, (len(files)+listPage-1)/listPage))
		shown, summaries = files[(number-1)*listPage:min(number*listPage, len(files))], nil
		for _, file := range shown {
			summaries = append(summaries, s.cache.summarise(file))
		}
		for _, summary := range summaries {
			select {
			case <-summary.done:
			case <-waiting.Done():
			}
		}
		again = slices.ContainsFunc(shown, s.cache.knownForeign) && waiting.Err() == nil
	}

	first := (number - 1) * listPage
	v := listView{
		Banner:   page.Banner{Tone: "none", Word: "Saved runs", Facts: []string{"in " + string(s.folder)}},
		Warnings: warnings, Newer: number - 1,
		Shown: explain.Count(first+1) + "–" + explain.Count(first+len(shown)) + " of " + explain.Count(len(files)),
	}
	if first+len(shown) < len(files) {
		v.Older = number + 1
	}
	c := chrome{Title: "labreport view", Refresh: 2000}
	for _, summary := range summaries {
		if !summary.ready() {
			v.Entries, c.Refresh = append(v.Entries, summary.earlier), 500
		} else if !summary.foreign {
			v.Entries = append(v.Entries, summary.entry)
		}
	}

	if c.Version = fmt.Sprint(crc32.ChecksumIEEE(fmt.Append(nil, v))); !unchanged(w, r, c.Version) {
		writePage(w, http.StatusOK, c, fromTemplate("list", v))
	}
	return nil
}
