package labtest_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"
)

// asTest runs the body of an example as go test runs that of a test, and prints
// FAIL if it failed. The log is dropped, since it holds times.
func asTest(body func(t testing.TB)) {
	t := new(exampleTest)
	body(t)
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
	if t.failed {
		fmt.Println("FAIL")
	}
}

type exampleTest struct {
	testing.TB
	failed   bool
	cleanups []func()
}

func (*exampleTest) Name() string                      { return "TestExample" }
func (*exampleTest) Context() context.Context          { return context.Background() }
func (*exampleTest) Output() io.Writer                 { return io.Discard }
func (*exampleTest) Helper()                           {}
func (*exampleTest) Attr(_, _ string)                  {}
func (*exampleTest) Log(...any)                        {}
func (*exampleTest) Logf(string, ...any)               {}
func (*exampleTest) Fatal(args ...any)                 { panic(fmt.Sprint(args...)) }
func (*exampleTest) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (t *exampleTest) Fail()                           { t.failed = true }
func (t *exampleTest) Error(...any)                    { t.Fail() }
func (t *exampleTest) Errorf(string, ...any)           { t.Fail() }
func (t *exampleTest) Failed() bool                    { return t.failed }
func (t *exampleTest) Cleanup(f func())                { t.cleanups = append(t.cleanups, f) }

func (t *exampleTest) TempDir() string {
	dir, err := os.MkdirTemp("", "labtest")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func (t *exampleTest) Setenv(key, value string) {
	old := os.Getenv(key)
	t.Cleanup(func() { os.Setenv(key, old) })
	os.Setenv(key, value)
}
