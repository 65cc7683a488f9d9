// Package testkit helps the project's own tests find reference data and drive
// real go test processes.
package testkit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Path is the path of this module.
const Path = "github.com/golabtest/go-labtest"

// NoSymbols is a flag of the go command that halves the time of a link.
const NoSymbols = "-ldflags=-s -w"

var startDir, _ = os.Getwd()

// Root returns the folder of this module.
func Root(tb testing.TB) string {
	tb.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "testkit")); err == nil {
			return dir
		}
	}
	tb.Fatalf("%s is not inside the labtest module", startDir)
	return ""
}

// Shared returns a path in the reference data, which sits in ../shared and is
// not part of the repository. Without it the test is skipped, or fails if
// REQUIRE_SHARED is set.
func Shared(tb testing.TB, elem ...string) string {
	tb.Helper()
	dir := filepath.Join(Root(tb), "..", "shared")
	if _, err := os.Stat(filepath.Join(dir, "data")); err != nil {
		if os.Getenv("REQUIRE_SHARED") != "" {
			tb.Fatalf("the reference data is required: %v", err)
		}
		tb.Skip("no reference data in ../shared")
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}

// Tool returns the path of a program that .ci/run installs. Without it the test
// is skipped, or fails if REQUIRE_SHARED is set.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		if os.Getenv("REQUIRE_SHARED") != "" {
			tb.Fatalf("%s is required: %v", name, err)
		}
		tb.Skipf("no %s on PATH", name)
	}
	return path
}

// Full reports whether FULL_SIMULATIONS is set, as it is once in .ci/run. Slow
// tests then take no short cut.
func Full() bool { return os.Getenv("FULL_SIMULATIONS") != "" }

// Simulations returns how many seeded runs a simulation makes: all of them if
// [Full], and otherwise a tenth.
func Simulations(full int) int {
	if Full() {
		return full
	}
	return full / 10
}

// Module is a user's module, example.com/user, outside the checkout.
type Module struct {
	Dir string
	Bin string // where go test keeps its binaries, outside Dir
	tb  testing.TB
}

// NewModule writes files, by slash-separated path, into a new module that
// requires this one.
func NewModule(tb testing.TB, files map[string]string) *Module {
	tb.Helper()
	root := Root(tb)
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			tb.Fatal(err)
		}
		return string(data)
	}
	m := &Module{Dir: tb.TempDir(), Bin: tb.TempDir(), tb: tb}
	m.Write("go.sum", read("go.sum"))
	m.Write("go.mod", strings.Replace(read("go.mod"), Path, "example.com/user", 1)+
		"\nrequire "+Path+" v0.0.0\nreplace "+Path+" => \""+filepath.ToSlash(root)+"\"\n")
	for name, content := range files {
		m.Write(name, content)
	}
	return m
}

// Write puts a file into the module.
func (m *Module) Write(name, content string) {
	m.tb.Helper()
	path := filepath.Join(m.Dir, filepath.FromSlash(name))
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	if err != nil {
		m.tb.Fatal(err)
	}
}

// GoFlags returns the setting of GOFLAGS that makes a child go test quick: no vet,
// no symbols, and binaries kept in m.Bin, so that it links only what has changed.
func (m *Module) GoFlags() string {
	return fmt.Sprintf(`GOFLAGS=%s -vet=off "%s" "-o=%s/"`, os.Getenv("GOFLAGS"), NoSymbols, m.Bin)
}

// Command prepares a command in the module, free of the caller's LABTEST_*
// variables. As in a shell, leading words of the form NAME=value set variables.
func (m *Module) Command(words ...string) *exec.Cmd {
	env := []string{"GOWORK=off", "PWD=" + m.Dir}
	if _, timed := m.tb.(*testing.B); !timed { // a benchmark times what users run
		env = append(env, m.GoFlags())
	}
	for strings.Contains(words[0], "=") {
		env, words = append(env, words[0]), words[1:]
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = m.Dir
	for _, v := range os.Environ() {
		if !strings.HasPrefix(v, "LABTEST_") {
			cmd.Env = append(cmd.Env, v)
		}
	}
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Run runs a [Module.Command] to its end.
func (m *Module) Run(words ...string) Result {
	m.tb.Helper()
	return m.Pipe("", words...)
}

// Pipe is Run with text on standard input.
func (m *Module) Pipe(stdin string, words ...string) Result {
	m.tb.Helper()
	cmd := m.Command(words...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		m.tb.Fatalf("%v: %v", words, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Labreport builds the labreport command and returns its path.
func Labreport(tb testing.TB) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "labreport.exe")
	cmd := exec.Command("go", "build", NoSymbols, "-o", path, "./cmd/labreport")
	cmd.Dir = Root(tb)
	if out, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("building labreport: %v\n%s", err, out)
	}
	return path
}

// Vectors returns the cases of a file of reference statistics.
func Vectors[T any](tb testing.TB, name string) []T {
	tb.Helper()
	var file struct{ Cases []T }
	data, err := os.ReadFile(Shared(tb, "data", "stats", name))
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil || len(file.Cases) == 0 {
		tb.Fatalf("no cases in %s: %v", name, err)
	}
	return file.Cases
}
