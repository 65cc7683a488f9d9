package record

import (
	"fmt"
	"os"
	"sync"
)

// spoolMemory is how much text a Spool holds before it turns to a file.
const spoolMemory = 8 << 20

// A Spool keeps the text of cases in a temporary file, so that a reader's
// memory does not grow with the outputs. The zero Spool is ready for use, and
// is safe for concurrent use. Faults are sticky: check Err before trusting
// anything made from its details.
type Spool struct {
	mu      sync.Mutex
	file    *os.File
	written int64  // bytes in file
	tail    []byte // the bytes after those
	scratch []byte
	err     error
}

// Add appends a case to a run whose details are in s.
func (s *Spool) Add(r *Run, c Case) {
	var small [1 << 10]byte // saves growing a buffer for each case
	s.add(r, c.Outcome, appendDetail(small[:0], &c.Detail))
}

func (s *Spool) add(r *Run, o Outcome, detail []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.tail)+len(detail) > spoolMemory {
		s.spill()
	}
	o.at, o.size = s.written+int64(len(s.tail)), int64(len(detail))
	// append grows a large slice by a quarter at a time, and so would copy each five times over.
	if len(s.tail)+len(detail) > cap(s.tail) {
		s.tail = grown(s.tail, max(len(s.tail)+len(detail), min(4*cap(s.tail), spoolMemory)))
	}
	if n := len(r.Cases); n == cap(r.Cases) {
		room := 2*n + 1
		if r.Planned > n { // it comes from the input, so it is believed only in steps
			room = min(r.Planned, 16*(n+64))
		}
		r.Cases = grown(r.Cases, room)
	}
	s.tail = append(s.tail, detail...)
	r.Cases, r.Details = append(r.Cases, o), s
}

func grown[T any](list []T, room int) []T { return append(make([]T, 0, room), list...) }

func (s *Spool) spill() {
	var err error
	if s.file == nil && s.err == nil {
		if s.file, err = os.CreateTemp("", "labreport-"); err == nil {
			// Where an open file can be removed, not even a kill leaves it behind.
			_ = os.Remove(s.file.Name())
		}
	}
	if s.file != nil {
		_, err = s.file.Write(s.tail)
	}
	s.fail(err)
	s.written += int64(len(s.tail))
	s.tail = s.tail[:0]
}

// Detail implements [Details].
func (s *Spool) Detail(o *Outcome) Detail {
	s.mu.Lock()
	defer s.mu.Unlock()
	var c cursor
	switch {
	case s.err != nil:
		return Detail{}
	case o.at >= s.written:
		c.rest = s.tail[o.at-s.written:][:o.size]
	default:
		s.scratch = append(s.scratch[:0], make([]byte, o.size)...)
		_, err := s.file.ReadAt(s.scratch, o.at)
		s.fail(err)
		c.rest = s.scratch
	}
	d := c.detail()
	if c.bad {
		s.fail(errCorrupt)
	}
	return d
}

func (s *Spool) fail(err error) {
	if s.err == nil && err != nil {
		s.err = fmt.Errorf("cannot keep the cases in a temporary file: %w", err)
	}
}

// Err returns the first fault in writing or reading.
func (s *Spool) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Close removes the file.
func (s *Spool) Close() {
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
