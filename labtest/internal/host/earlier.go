package host

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
)

// earlierReports holds each file that has been read, however many tests use it.
var earlierReports sync.Map // from a path to a func() (*record.Report, error)

// readEarlier returns the report that a variable points to, or nil if it is unset.
func readEarlier(variable, path string) (*record.Report, error) {
	if path == "" {
		return nil, nil
	}
	read, _ := earlierReports.LoadOrStore(path, sync.OnceValues(func() (*record.Report, error) {
		return stream.ReadFile(findUpward(path), new(record.Spool)) // which lasts as long as the process
	}))
	report, err := read.(func() (*record.Report, error))()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variable, err)
	}
	return report, nil
}

// findUpward looks for a relative path from the package's folder, where go test
// runs a test, up to the root of its module, where the user probably stands.
func findUpward(path string) string {
	for _, dir := range foldersToRoot() {
		if _, err := os.Stat(filepath.Join(dir, path)); err == nil && !filepath.IsAbs(path) {
			return filepath.Join(dir, path)
		}
	}
	return path
}

// foldersToRoot returns the working folder and those above it, up to the root of
// its module. Outside a module it returns the working folder alone.
func foldersToRoot() (dirs []string) {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dirs
		}
	}
	return dirs[:min(len(dirs), 1)]
}
