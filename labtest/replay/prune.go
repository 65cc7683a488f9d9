package replay

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/scope"
	"github.com/golabtest/go-labtest/internal/settings"
)

// prune removes the recordings that the test did not use, unless it may have
// left out a request.
func (f *folder) prune(tb testing.TB, set settings.Settings) {
	tb.Helper()
	if doubt := f.doubt(tb, set); doubt != "" {
		tb.Logf("replay: pruned nothing in %s: %s", f.shown, doubt)
		return
	}
	removed := 0
	for _, name := range f.files() {
		if f.used[name] {
			continue
		}
		if err := os.Remove(filepath.Join(f.path, name)); err != nil {
			tb.Errorf("replay: pruning: %v", err)
			return
		}
		removed++
	}
	tb.Logf("replay: pruned %s: %d removed, %d kept", f.shown, removed, len(f.used))
}

func (f *folder) doubt(tb testing.TB, set settings.Settings) string {
	// A pattern with no slash selects whole tests, and each has its own folder.
	selective := strings.Contains(settings.Flag("test.run")+settings.Flag("test.skip")+settings.Flag("test.bench"), "/")
	switch {
	case f.shared:
		return "other tests may use a folder given by replay.Dir"
	case tb.Failed() || tb.Skipped() || panicking():
		return "the test did not pass"
	case f.misses > 0:
		return "some requests had no recording"
	case selective || settings.Flag("test.short") == "true" || settings.Flag("test.failfast") == "true":
		return "-run, -skip, -short or -failfast may have left out cases"
	case set.Shards > 1 || set.Resume != "":
		return "LABTEST_SHARD or LABTEST_RESUME left out cases"
	case scope.Unfinished.Load() != f.unfinished:
		return "a run stopped early or had errors"
	case len(f.used) == 0:
		return "the test made no request; delete the folder if it needs none"
	}
	return ""
}

// panicking reports whether a panic is running the cleanups, which it does
// before package testing marks the test as failed.
func panicking() bool { return strings.Contains(string(debug.Stack()), "\npanic(") }
