package endtoend

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
)

var tools string // a folder for the programs that the tests build

func TestMain(m *testing.M) {
	var err error
	if tools, err = os.MkdirTemp("", "endtoend"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(tools)
	m.Run()
}

var labreport = sync.OnceValues(func() (string, error) {
	path := filepath.Join(tools, "labreport.exe")
	build := exec.Command("go", "build", testkit.NoSymbols, "-o", path, testkit.Path+"/cmd/labreport")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

// test2json is the path of that tool, which starts sooner without the go command.
var test2json = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "tool", "-n", "test2json").Output()
	return strings.TrimSpace(string(out)), err
})

// user is a module that holds one of the test files in testdata.
type user struct {
	*testkit.Module
	t      *testing.T
	binary string // its tests, built once for all users
}

var builds sync.Map // by source, a func that builds it once

func newUser(t *testing.T) user { return userOf(t, "user_test.go") }

func userOf(t *testing.T, source string) user {
	t.Helper()
	code, err := os.ReadFile(filepath.Join("testdata", source))
	require.NoError(t, err)
	u := user{testkit.NewModule(t, map[string]string{"user_test.go": string(code)}),
		t, filepath.Join(tools, source+".exe")}
	build, _ := builds.LoadOrStore(source, sync.OnceValue(func() testkit.Result {
		return u.goTest("-o", u.binary, "-run=^$")
	}))
	built := build.(func() testkit.Result)()
	require.Zero(t, built.Exit, built.Stdout+built.Stderr)
	// A go test that finds the binary up to date links none, and otherwise only takes longer.
	_ = os.Link(u.binary, filepath.Join(u.Bin, "user.test"))
	return u
}

// split parts the leading words that set variables from the flags of go test, and
// adds the variables that every run has. With -trimpath, all users share one build.
func (u user) split(words ...string) (env, flags []string) {
	n := 0
	for n < len(words) && words[n][0] != '-' && strings.Contains(words[n], "=") {
		n++
	}
	return append([]string{"CALLS=calls.txt", u.GoFlags() + " -trimpath"}, words[:n]...), words[n:]
}

// command returns the words of a go test command.
func (u user) command(words ...string) []string {
	env, flags := u.split(words...)
	return slices.Concat(env, []string{"go", "test"}, flags)
}

// goTest runs a real go test: for its exit code, its cache and what it does to output.
func (u user) goTest(words ...string) testkit.Result { return u.Run(u.command(words...)...) }

// test is goTest less the time that the go command takes to load and link: it runs
// the binary as go test would. With FULL_SIMULATIONS it is goTest itself.
func (u user) test(words ...string) testkit.Result {
	u.t.Helper()
	if testkit.Full() {
		return u.goTest(words...)
	}
	env, flags := u.split(words...)
	program := []string{u.binary, "-test.paniconexit0", "-test.timeout=10m"}
	for _, flag := range flags {
		if flag != "-json" {
			program = append(program, "-test."+flag[1:])
		}
	}
	if slices.Contains(flags, "-json") {
		converter, err := test2json()
		require.NoError(u.t, err)
		program = slices.Concat([]string{converter, "-t", "-p", "example.com/user"},
			program, []string{"-test.v=test2json"})
	}
	return u.Run(append(env, program...)...)
}

// calls returns the inputs that the agent has been given since the last time, sorted.
func (u user) calls() []string {
	path := filepath.Join(u.Dir, "calls.txt")
	data, _ := os.ReadFile(path)
	_ = os.Remove(path)
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	slices.Sort(lines)
	return lines
}

// report has the fields of the JSON report that are promised to users.
type report struct {
	Exit    int `json:"-"`
	Verdict string
	Note    string `json:"verdict_note"`
	Runs    []struct {
		Name, Package, Kind, Agent, Verdict string
		Note                                string `json:"verdict_note"`
		Metrics                             map[string]float64
		Reused                              int
		Cases                               []struct {
			Name, Input, Expected, Actual, Error string
			Score                                float64
		}
	}
}

func (u user) labreport(stdin string, args ...string) testkit.Result {
	u.t.Helper()
	path, err := labreport()
	require.NoError(u.t, err)
	return u.Pipe(stdin, append([]string{path}, args...)...)
}

func (u user) report(stream string, args ...string) report {
	u.t.Helper()
	out := u.labreport(stream, append([]string{"-format", "json"}, args...)...)
	r := report{Exit: out.Exit}
	require.NoError(u.t, json.Unmarshal([]byte(out.Stdout), &r), out.Stderr)
	return r
}

// scores returns what no way of running may change about a report's runs.
func (r report) scores() (facts []string) {
	for _, run := range r.Runs {
		facts = append(facts, run.Agent+" "+run.Verdict+" "+run.Note)
		for name, x := range run.Metrics {
			if !strings.HasSuffix(name, "_ms") {
				facts = append(facts, fmt.Sprint(run.Agent, name, x))
			}
		}
		for _, c := range run.Cases {
			facts = append(facts, fmt.Sprint(run.Agent, c))
		}
	}
	slices.Sort(facts)
	return facts
}
