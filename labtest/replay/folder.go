package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/disk"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/internal/scope"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// maxFile is the limit, in MiB, on a recording: two bodies, with room for escapes.
const maxFile = 4 * maxBody

// slot names one recording. Each has a file of its own, so a replay reads only
// what it needs, a kill loses only the calls in flight, and shards and branches
// that record never conflict.
type slot struct {
	id            string
	trial, repeat int
}

func (s slot) file() string { return fmt.Sprintf("%s-%d-%d.json", s.id, s.trial, s.repeat) }

var slotFile = regexp.MustCompile(`^[0-9a-f]{20}-\d+-\d+\.json$`)

// folder is the recordings in one directory, shared by all the clients that use it.
type folder struct {
	path, shown string
	unfinished  int64 // scope.Unfinished when it was opened
	users       int   // guarded by folders
	shared      bool  // guarded by folders

	mu      sync.Mutex
	used    map[string]bool
	claims  map[slot]chan struct{}
	misses  int
	catalog func() []entry
}

var folders = struct {
	sync.Mutex
	byPath map[string]*folder
}{byPath: map[string]*folder{}}

func open(tb testing.TB, dir string, shared bool, set settings.Settings) *folder {
	tb.Helper()
	path, err := filepath.Abs(dir) // the test may change directory later
	if err != nil {
		tb.Fatalf("replay: %v", err)
	}
	folders.Lock()
	defer folders.Unlock()
	f := folders.byPath[path]
	if f == nil {
		f = &folder{
			path: path, shown: safetext.Line(filepath.ToSlash(dir)), unfinished: scope.Unfinished.Load(),
			used: map[string]bool{}, claims: map[slot]chan struct{}{},
		}
		f.catalog = sync.OnceValue(f.readCatalog)
		folders.byPath[path] = f
	}
	f.users++
	f.shared = f.shared || shared
	tb.Cleanup(func() {
		tb.Helper()
		folders.Lock()
		f.users--
		last := f.users == 0
		if last {
			delete(folders.byPath, path)
		}
		folders.Unlock()
		if last {
			f.close(tb, set)
		}
	})
	return f
}

func (f *folder) close(tb testing.TB, set settings.Settings) {
	tb.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.misses > 0 {
		tb.Logf("replay: requests with no recording in %s: %d; %s", f.shown, f.misses, howToRecord)
	}
	if set.Replay == "prune" {
		f.prune(tb, set)
	}
}

// claim waits until no other call is recording the slot, so that two cases with
// the same request get the one reply that they will both get on replay.
func (f *folder) claim(ctx context.Context, s slot) (release func(), waited time.Duration, err error) {
	for start := time.Now(); ; waited = time.Since(start) {
		f.mu.Lock()
		other, taken := f.claims[s]
		if !taken {
			mine := make(chan struct{})
			f.claims[s] = mine
			f.mu.Unlock()
			return func() {
				f.mu.Lock()
				defer f.mu.Unlock()
				delete(f.claims, s)
				close(mine)
			}, waited, nil
		}
		f.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return nil, 0, ctx.Err()
		}
	}
}

// load returns the recorded response, or nil if there is none.
func (f *folder) load(s slot) (*response, error) {
	name := s.file()
	r, err := f.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	f.mu.Lock()
	f.used[name] = true
	f.mu.Unlock()
	if err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	return &r.Response, nil
}

func (f *folder) read(name string) (*recording, error) {
	file, err := os.Open(filepath.Join(f.path, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	shown := f.shown + "/" + name
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxFile<<20 {
		return nil, fmt.Errorf("%s: the recording is larger than the limit of %d MiB", shown, maxFile)
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("%s: %w", shown, err)
	}
	return decode(shown, data)
}

func (f *folder) save(s slot, req storedRequest, resp *response) error {
	data, err := (&recording{schema, req, s.trial, s.repeat, *resp}).encode()
	if err == nil && len(data) > maxFile<<20 {
		err = fmt.Errorf("the recording would be larger than the limit of %d MiB", maxFile)
	}
	if err == nil {
		err = disk.Write(filepath.Join(f.path, s.file()), data)
	}
	if err != nil {
		return wire.Final(fmt.Errorf("replay: %w", err))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.used[s.file()] = true
	return nil
}

// files lists the recordings, in order. Nothing else in the folder is ours.
func (f *folder) files() []string {
	entries, _ := os.ReadDir(f.path) // no folder, no recordings
	var names []string
	for _, e := range entries {
		if slotFile.MatchString(e.Name()) && !e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names
}
