package golden_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// spy is a test by another name that keeps its failures to itself.
type spy struct {
	testing.TB
	name   string
	errors []string
}

func (s *spy) Name() string        { return s.name }
func (s *spy) Logf(string, ...any) {}

func (s *spy) Errorf(format string, args ...any) {
	s.errors = append(s.errors, fmt.Sprintf(format, args...))
}

func (s *spy) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}

// runAs runs f as the test of that name, and returns its failures.
func runAs(tb testing.TB, name, update string, f func(testing.TB)) string {
	tb.Setenv("LABTEST_UPDATE", update)
	s, done := &spy{TB: tb, name: name}, make(chan struct{})
	go func() {
		defer close(done)
		f(s)
	}()
	<-done
	return strings.Join(s.errors, "\n")
}

func compare(tb testing.TB, f func(testing.TB)) string { return runAs(tb, "TestX", "", f) }

func update(tb testing.TB, f func(testing.TB)) string { return runAs(tb, "TestX", "1", f) }

func inNewFolder(tb testing.TB) { tb.Chdir(tb.TempDir()) }

func put(tb testing.TB, name, content string) {
	path := filepath.Join("testdata", name)
	require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(tb, os.WriteFile(path, []byte(content), 0o644))
}

// tree returns the files under dir by their slash-separated paths.
func tree(tb testing.TB, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(tb, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	}))
	return files
}
