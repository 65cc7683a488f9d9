package golden

import (
	"context"
	"fmt"
	"hash/maphash"
	"path"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// ledger is what this process has done with golden files. It numbers the files
// of a test, catches two outputs that want one file, and tells [Main] what is used.
var ledger = struct {
	sync.Mutex
	tests map[string]*test // by stem
	files map[string]*use  // by absolute path in lower case
}{tests: map[string]*test{}, files: map[string]*use{}}

// A test is one run of a test or subtest; -count makes several with one name.
type test struct {
	tb    testing.TB
	ctx   context.Context
	taken map[string]int // how many names it has had, by extension
}

type use struct {
	name   string
	writer string // the assertion that updated the file, if any
	sum    uint64 // of what it accepted
	listed bool   // for a Scorer's folder: every case of the eval has been noted
}

// stem returns the path within testdata, less an extension, for a test's files.
// Subtests of any depth share one folder, which keeps paths short.
func stem(testName string) string {
	top, sub, nested := strings.Cut(testName, "/")
	if !nested {
		return path.Join(autoDir, safetext.FileName(top))
	}
	return path.Join(autoDir, safetext.FileName(top), safetext.FileName(sub))
}

// nextName returns the test's next unused name with that extension.
func nextName(tb testing.TB, ext string) string {
	name, ctx := stem(tb.Name()), tb.Context()
	ledger.Lock()
	defer ledger.Unlock()
	t := ledger.tests[name]
	// A benchmark keeps its B for each round, but not its context.
	if t == nil || t.ctx != ctx || reflect.ValueOf(tb).Comparable() && t.tb != tb {
		t = &test{tb, ctx, map[string]int{}}
		ledger.tests[name] = t
	}
	t.taken[ext]++
	if n := t.taken[ext]; n > 1 {
		name += "@" + strconv.Itoa(n)
	}
	return name + ext
}

// useOf needs the ledger to be locked.
func useOf(f file) *use {
	key := strings.ToLower(f.path())
	if ledger.files[key] == nil {
		ledger.files[key] = &use{name: f.name}
	}
	return ledger.files[key]
}

// note marks the file as used.
func note(f file) error {
	ledger.Lock()
	defer ledger.Unlock()
	if u := useOf(f); u.name != f.name {
		return fmt.Errorf("%s and %s are one file on macOS and Windows: rename one", file{name: u.name}, f)
	}
	return nil
}

var seed = maphash.MakeSeed()

// reserve refuses an update that would undo the one that another assertion made.
func reserve(f file, writer, content string) error {
	sum := maphash.String(seed, content)
	ledger.Lock()
	defer ledger.Unlock()
	u := useOf(f)
	if u.writer != "" && u.writer != writer && u.sum != sum {
		return fmt.Errorf("%s has just accepted another output: give each output a file of its own", f)
	}
	u.writer, u.sum = writer, sum
	return nil
}
