package replay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

const (
	fileSuffix = ".calls.json"
	// outsideCases starts the name of the file for requests that no case made. No
	// case's file can have that name.
	outsideCases = "+other"
)

// folder is the recordings in one directory, shared by all the clients that use it.
type folder struct {
	path, shown string
	settings    settings.Settings
	unfinished  int64 // scope.Unfinished when it was opened
	users       int   // guarded by folders
	shared      bool  // guarded by folders

	// These are worked out on first use.
	version1IDs func() map[string]bool
	indexAll    func()
	catalog     func() []entry

	claims    sync.Map // of chan struct{}, by fileSlot; see [folder.claim]
	requested atomic.Bool
	misses    atomic.Int64
	lossy     atomic.Int64 // replies that were stored with a value masked for good

	mu           sync.Mutex
	files        map[string]*caseFile // by name
	anyCase      map[slot]foundIn
	version1Used map[string]bool     // by name: whether any case can now do without it
	unrecorded   map[fileSlot]string // why, for replies that were not recorded
}

type fileSlot struct {
	file *caseFile
	slot slot
}

type foundIn struct {
	exchange *exchange
	file     *caseFile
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
		f = newFolder(path, dir, set)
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
			f.close(tb)
		}
	})
	return f
}

func newFolder(path, dir string, set settings.Settings) *folder {
	f := &folder{
		path: path, shown: safetext.Line(filepath.ToSlash(dir)),
		settings: set, unfinished: scope.Unfinished.Load(),
		files: map[string]*caseFile{}, anyCase: map[slot]foundIn{},
		version1Used: map[string]bool{}, unrecorded: map[fileSlot]string{},
	}
	f.version1IDs = sync.OnceValue(f.readVersion1IDs)
	f.indexAll = sync.OnceFunc(f.readAll)
	f.catalog = sync.OnceValue(f.readCatalog)
	return f
}

// list returns the names of the files of a kind, in order. Nothing else in the
// folder is ours.
func (f *folder) list(isOurs func(name string) bool) (names []string) {
	entries, _ := os.ReadDir(f.path) // no folder, no recordings
	for _, e := range entries {
		if isOurs(e.Name()) && !e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names
}

func isCaseFile(name string) bool { return strings.HasSuffix(name, fileSuffix) }

// fileFor returns the file of the case with a name. A case is in one shard only,
// but each shard may make requests outside its cases.
func (f *folder) fileFor(name string) *caseFile {
	f.requested.Store(true)
	switch {
	case name != "":
		return f.file(safetext.FileName(name) + fileSuffix)
	case f.settings.Shards > 1:
		return f.file(fmt.Sprint(outsideCases, "-", f.settings.Shard, fileSuffix))
	}
	return f.file(outsideCases + fileSuffix)
}

func (f *folder) file(name string) *caseFile {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.files[name] == nil {
		f.files[name] = &caseFile{
			name: name, path: filepath.Join(f.path, name), shown: f.shown + "/" + safetext.Line(name),
			used: map[slot]bool{},
		}
	}
	return f.files[name]
}

func (f *folder) readAll() {
	for _, name := range f.list(isCaseFile) {
		file := f.file(name)
		_ = file.refresh() // a damaged file is an error for its own case only
		exchanges, _ := file.all()
		f.mu.Lock()
		for _, e := range exchanges {
			if _, taken := f.anyCase[e.slot()]; !taken {
				f.anyCase[e.slot()] = foundIn{e, file}
			}
		}
		f.mu.Unlock()
	}
}

// mayShare reports whether a request may get another case's reply. One with a
// credential may not, since the two cases may differ in just that, as an
// administrator and a guest do. Only a model answers every key alike.
func (l *lookup) mayShare() bool {
	return !l.named.hasMask() && l.slot.id == l.id &&
		(len(l.secrets) == 0 || dialect.ForPath(l.http.URL.Path) != "")
}

// ofAnotherCase returns a recording of the same request from another file, as
// when two cases ask the same or a case was renamed.
func (f *folder) ofAnotherCase(l *lookup) (*exchange, *caseFile) {
	f.indexAll()
	f.mu.Lock()
	found, ok := f.anyCase[l.slot]
	f.mu.Unlock()
	if !ok || found.file == l.file {
		return nil, nil
	}
	ofAnotherShard := strings.HasPrefix(l.file.name, outsideCases) &&
		strings.HasPrefix(found.file.name, outsideCases)
	// While recording, a masked token would be sent on to a real server.
	useless := mode(f.settings.Replay).records() && found.exchange.unmasked == nil &&
		found.exchange.Response.contains(secret.Mask)
	if useless || !l.mayShare() && !ofAnotherShard {
		return nil, nil
	}
	return found.exchange, found.file
}

// claim waits until no other call is recording the slot, so that equal requests
// cost one reply, which they will all get on replay.
func (f *folder) claim(ctx context.Context, l *lookup) (release func(), waited time.Duration, err error) {
	key := fileSlot{l.file, l.slot}
	if l.mayShare() {
		key.file = nil
	}
	mine := make(chan struct{})
	for start := time.Now(); ; waited = time.Since(start) {
		other, taken := f.claims.LoadOrStore(key, mine)
		if !taken {
			return func() {
				f.claims.Delete(key)
				close(mine)
			}, waited, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, 0, ctx.Err()
		}
	}
}

func (f *folder) noteRecorded(l *lookup, e *exchange) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.anyCase[l.slot] = foundIn{e, l.file}
	delete(f.unrecorded, fileSlot{l.file, l.slot}) // a retry has mended it
	if e.unmasked != nil {
		f.lossy.Add(1)
	}
}

func (f *folder) noteUnrecorded(l *lookup, r *requestText, why string) {
	const longest = 300
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unrecorded[fileSlot{l.file, l.slot}] = safetext.Line(
		fmt.Sprintf("%s %s: %s", r.method, r.url, safetext.Clip(why, longest)))
}
