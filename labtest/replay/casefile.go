package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/golabtest/go-labtest/internal/files/disk"
)

// A caseFile is the recordings of one case: of all its trials, agents and judges.
type caseFile struct {
	name, path, shown string

	mu   sync.Mutex
	used map[slot]bool
	grew bool // this run has added to it
	contents
}

// contents is what was read from a file.
type contents struct {
	info      fs.FileInfo // nil if there was no file
	err       error
	cut       error // set if the file ends within an exchange
	whole     int64 // the length before that
	exchanges []*exchange
	bySlot    map[slot]*exchange
	ids       map[string]bool

	// The rest is worked out when needed, which a plain replay never does.
	past      *history
	pastCount int     // of the exchanges that past has taken
	flattened []entry // to explain misses
	// patterns is the requests that have masks, by their count of spaces, which
	// no other credential changes.
	patterns     map[int][]pattern
	patternCount int // of the exchanges that were looked at for patterns
	loaded       int // how many of the exchanges were read from the disk
}

type pattern struct{ id, text string }

// refresh reads the file, unless it is as it was. Another process may add to it.
func (f *caseFile) refresh() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.refreshLocked()
}

func (f *caseFile) refreshLocked() error {
	info, err := os.Stat(f.path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrPermission):
		f.contents = contents{}
	case err != nil:
		f.contents = contents{err: unreadable{fmt.Errorf("replay: %w", err)}}
	case f.info == nil || info.Size() != f.info.Size() || !info.ModTime().Equal(f.info.ModTime()):
		f.contents = contents{info: info}
		f.err = f.read()
	}
	return f.err
}

func (f *caseFile) read() error {
	data, err := readFile(f.path, f.shown)
	if err != nil {
		return err
	}
	exchanges, whole, err := decodeFile(f.shown, data)
	if err != nil {
		return err
	}
	if f.whole = int64(whole); whole < len(data) || len(exchanges) == 0 {
		f.cut = damaged(f.shown, data, whole, io.ErrUnexpectedEOF)
	}
	for _, e := range exchanges {
		f.index(e)
	}
	f.loaded = len(exchanges)
	return nil
}

func (f *caseFile) index(e *exchange) {
	if f.bySlot == nil {
		f.bySlot, f.ids = map[slot]*exchange{}, map[string]bool{}
	}
	f.exchanges, f.ids[e.ID] = append(f.exchanges, e), true
	if f.bySlot[e.slot()] == nil { // two processes may have recorded one slot
		f.bySlot[e.slot()] = e
	}
}

func (f *caseFile) history() *history {
	if f.past == nil {
		f.past = newHistory()
	}
	for ; f.pastCount < len(f.exchanges); f.pastCount++ {
		f.past.add(f.exchanges[f.pastCount])
	}
	return f.past
}

func (f *caseFile) hasRequest(id string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ids[id]
}

func (f *caseFile) requestOf(id string) requestText {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.history().request(id)
}

// requestAlike returns the id of a recorded request that differs from r only
// where it has masks, or "". What is known to be a credential depends on the
// environment, which in CI has another key or none.
func (f *caseFile) requestAlike(r requestText, recording bool) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.patterns == nil {
		f.patterns = map[int][]pattern{}
	}
	end := len(f.exchanges)
	if recording {
		end = f.loaded // within one run the environment is the same
	}
	for ; f.patternCount < end; f.patternCount++ {
		e := f.exchanges[f.patternCount]
		if recorded := f.history().request(e.ID); e.Request != nil && recorded.hasMask() {
			text := recorded.String()
			spaces := strings.Count(text, " ")
			f.patterns[spaces] = append(f.patterns[spaces], pattern{e.ID, text})
		}
	}
	if len(f.patterns) == 0 {
		return ""
	}
	text := r.String()
	for _, p := range f.patterns[strings.Count(text, " ")] {
		if differsInCredentials(p.text, text) {
			return p.id
		}
	}
	return ""
}

// use returns the exchange in a slot, or nil, and keeps it from being pruned.
func (f *caseFile) use(s slot) *exchange {
	f.mu.Lock()
	defer f.mu.Unlock()
	e := f.bySlot[s]
	if e != nil {
		f.used[s] = true
	}
	return e
}

// all returns the exchanges, and the error for an end that was cut off.
func (f *caseFile) all() (exchanges []*exchange, cut error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clip(f.exchanges), f.cut
}

// add appends an exchange, whose request is r, to the file.
func (f *caseFile) add(e *exchange, r requestText) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.refreshLocked(); err != nil {
		return err
	}
	e.Request = f.history().shorten(e.ID, r)
	data, err := e.encode()
	if err == nil && f.whole+int64(len(data)) > maxFile<<20 {
		err = fmt.Errorf("it would be larger than the limit of %d MiB", maxFile)
	}
	if err == nil {
		err = f.write(data)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.shown, err)
	}
	f.index(e)
	f.used[e.slot()], f.grew = true, true
	return nil
}

func (f *caseFile) write(data []byte) error {
	var err error
	if f.info == nil {
		err = os.MkdirAll(filepath.Dir(f.path), 0o755)
	} else if f.cut != nil {
		err = os.Truncate(f.path, f.whole)
	}
	if err != nil {
		return err
	}
	// One write to the end, so that processes that share a file do not mix theirs.
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	f.cut, f.whole = nil, f.whole+int64(len(data))
	if f.info, _ = os.Stat(f.path); f.info != nil && f.info.Size() != f.whole {
		f.info = nil // another process wrote too: read it again
	}
	return nil
}

// isStale reports whether the file holds anything that this run did not use.
func (f *caseFile) isStale() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.used) == 0 || len(f.used) < len(f.exchanges) || f.cut != nil
}

// tidy leaves only what this run used, trial by trial.
func (f *caseFile) tidy() error {
	stale := f.isStale()
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.used) == 0 {
		return os.Remove(f.path)
	}
	if err := f.refreshLocked(); err != nil || !stale && !f.grew {
		return err
	}
	kept := slices.DeleteFunc(slices.Clone(f.exchanges), func(e *exchange) bool {
		return !f.used[e.slot()] || f.bySlot[e.slot()] != e
	})
	slices.SortStableFunc(kept, func(a, b *exchange) int { return a.Trial - b.Trial })
	var text bytes.Buffer
	before, after := f.history(), newHistory()
	for _, e := range kept {
		e := *e
		e.Request = after.shorten(e.ID, before.request(e.ID))
		data, err := e.encode()
		if err != nil {
			return err
		}
		after.add(&e)
		text.Write(data)
	}
	return disk.Write(f.path, text.Bytes())
}
