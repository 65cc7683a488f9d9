package gotest

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

const (
	liveEvery  = 200 * time.Millisecond
	plainEvery = 10 * time.Second
	liveRuns   = 8 // more would scroll a small terminal, and could not be erased
	keepText   = 64 << 10
)

// A Screen shows progress: as lines that are redrawn on a terminal, and as plain
// lines now and then elsewhere. What is written to it appears above them.
type Screen struct {
	w    io.Writer
	live bool

	mu      sync.Mutex
	started time.Time
	active  []*progress
	byRun   map[*record.Arrival]*progress
	tests   record.Tests
	drawn   int    // lines on the terminal
	partial string // written text that lacks its newline
	text    strings.Builder
}

// NewScreen returns a Screen on w. Live says that w is a terminal.
func NewScreen(w io.Writer, live bool) *Screen {
	return &Screen{w: w, live: live, byRun: map[*record.Arrival]*progress{}}
}

// Run shows what has arrived of a run.
func (s *Screen) Run(a *record.Arrival) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.byRun[a]
	if p == nil {
		p = &progress{started: time.Now()}
		s.byRun[a], s.active = p, append(s.active, p)
	}
	p.update(a.Run)
	if i := slices.Index(s.active, p); a.Ended && i >= 0 {
		s.active = slices.Delete(s.active, i, i+1)
		if !s.live && p.shown { // any other is told soon enough by the report
			fmt.Fprintln(s.w, p.line(time.Now())+": "+string(a.Run.Verdict.And("pass")))
		}
	}
}

// Tests shows how many tests have ended.
func (s *Screen) Tests(tests record.Tests) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tests = tests
}

// Write shows the go command's own messages.
func (s *Screen) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.text.Len() < keepText {
		s.text.Write(b)
	}
	s.partial += string(b)
	if end := strings.LastIndexByte(s.partial, '\n') + 1; end > 0 {
		fmt.Fprint(s.w, s.erase()+safetext.Block(s.partial[:end]))
		s.partial = s.partial[end:]
	}
	return len(b), nil
}

// messages returns the start of what was written.
func (s *Screen) messages() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// show draws until end is called, which leaves the terminal clean.
func (s *Screen) show() (end func()) {
	interval := plainEvery
	if s.live {
		interval = liveEvery
	}
	s.started = time.Now()
	stop := every(interval, s.draw)
	return func() {
		stop()
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.partial != "" {
			s.partial += "\n"
		}
		fmt.Fprint(s.w, s.erase()+safetext.Block(s.partial))
	}
}

func (s *Screen) draw(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var lines []string
	for _, p := range s.active {
		lines, p.shown = append(lines, p.line(now)), true
	}
	if s.live && len(lines) > liveRuns {
		lines = append(lines[:liveRuns], fmt.Sprintf("and %d more runs", len(lines)-liveRuns))
	}
	if s.live || len(lines) == 0 {
		lines = append(lines, fmt.Sprintf("go test %s: runs done %d, tests passed %d, failed %d",
			now.Sub(s.started).Round(time.Second), len(s.byRun)-len(s.active), s.tests.Passed, s.tests.Failed))
	}
	text := strings.Join(lines, "\n") + "\n"
	if s.live {
		// With wrapping off, each line takes one row at any width.
		text = s.erase() + "\x1b[?7l" + text + "\x1b[?7h"
		s.drawn = len(lines)
	}
	fmt.Fprint(s.w, text)
}

// erase returns what takes the drawn lines off the terminal.
func (s *Screen) erase() string {
	n := s.drawn
	if s.drawn = 0; n == 0 {
		return ""
	}
	return fmt.Sprintf("\r\x1b[%dA\x1b[J", n)
}
