package replay

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/settings"
)

// close says what the test should know of its recordings, and prunes them if asked.
func (f *folder) close(tb testing.TB) {
	tb.Helper()
	f.logFaults(tb)
	switch doubt, m := f.doubt(tb), mode(f.settings.Replay); {
	case m == modeLive:
	case doubt == "" && m == modePrune:
		f.prune(tb)
	case doubt == "":
		if stale := f.countStale(); stale > 0 {
			tb.Logf("replay: files with stale recordings in %s: %d; remove them with labreport update",
				f.shown, stale)
		}
	case m == modePrune:
		tb.Logf("replay: pruned nothing in %s: %s", f.shown, doubt)
		if f.shared && !tb.Failed() {
			f.removeVersion1(tb, f.replacedVersion1())
		}
	}
}

func (f *folder) logFaults(tb testing.TB) {
	tb.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if misses := f.misses.Load(); misses > 0 {
		tb.Logf("replay: requests with no recording in %s: %d; %s", f.shown, misses, howToRecord)
	}
	const mostReasons = 5
	reasons := slices.Compact(slices.Sorted(maps.Values(f.unrecorded)))
	for _, why := range reasons[:min(len(reasons), mostReasons)] {
		tb.Logf("replay: did not record the reply to %s", why)
	}
	if len(f.unrecorded) > min(len(reasons), mostReasons) {
		tb.Logf("replay: replies not recorded in %s: %d", f.shown, len(f.unrecorded))
	}
	if lossy := f.lossy.Load(); lossy > 0 {
		tb.Logf("replay: replies stored with a credential masked in %s: %d; a replay gets [redacted] "+
			"there, so name any field that holds no real credential in replay.Match", f.shown, lossy)
	}
}

// doubt says why a recording that went unused may still be needed, or returns "".
func (f *folder) doubt(tb testing.TB) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	// A pattern with no slash selects whole tests, and each has its own folder.
	patterns := settings.Flag("test.run") + settings.Flag("test.skip") + settings.Flag("test.bench")
	switch set := f.settings; {
	case f.shared:
		return "other tests may use a folder given by replay.Dir"
	case tb.Failed() || tb.Skipped() || panicking():
		return "the test did not pass"
	case f.misses.Load() > 0 || len(f.unrecorded) > 0:
		return "some requests have no recording"
	case strings.Contains(patterns, "/") ||
		settings.Flag("test.short") == "true" || settings.Flag("test.failfast") == "true":
		return "-run, -skip, -short or -failfast may have left out cases"
	case set.Shards > 1 || set.Resume != "" || set.Regrade != "" || set.Failed != "":
		return "a shard, a resumed run, -failed or -regrade leaves out requests"
	case scope.Unfinished.Load() != f.unfinished:
		return "a run stopped early, had errors or was an audit"
	case !f.requested.Load():
		return "the test made no request; delete the folder if it needs none"
	}
	return ""
}

// panicking reports whether a panic is running the cleanups, which it does
// before package testing marks the test as failed.
func panicking() bool { return strings.Contains(string(debug.Stack()), "\npanic(") }

// countStale counts the files that hold a recording which the test did not use.
func (f *folder) countStale() (stale int) {
	for _, name := range f.list(isCaseFile) {
		if f.file(name).isStale() {
			stale++
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range f.list(isVersion1File) {
		if _, used := f.version1Used[name]; !used {
			stale++
		}
	}
	return stale
}

// prune removes what the test did not use, and version 1, which it has moved over.
func (f *folder) prune(tb testing.TB) {
	tb.Helper()
	stale := f.countStale()
	for _, name := range f.list(isCaseFile) {
		if err := f.file(name).tidy(); err != nil {
			tb.Errorf("replay: pruning: %v", err)
			return
		}
	}
	f.removeVersion1(tb, f.list(isVersion1File))
	if stale > 0 {
		tb.Logf("replay: files pruned of stale recordings in %s: %d", f.shown, stale)
	}
}

// replacedVersion1 returns the version 1 files whose copies serve any test.
func (f *folder) replacedVersion1() (names []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for name, replaced := range f.version1Used {
		if replaced {
			names = append(names, name)
		}
	}
	return names
}

func (f *folder) removeVersion1(tb testing.TB, names []string) {
	tb.Helper()
	for _, name := range names {
		if err := os.Remove(filepath.Join(f.path, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			tb.Errorf("replay: pruning: %v", err)
			return
		}
	}
	if len(names) > 0 {
		tb.Logf("replay: version 1 files replaced in %s: %d", f.shown, len(names))
	}
}
