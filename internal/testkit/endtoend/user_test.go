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
	if out, err := exec.Command("go", "build", "-o", path, testkit.Path+"/cmd/labreport").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

// user is a module that holds testdata/user_test.go.
type user struct {
	*testkit.Module
	t *testing.T
}

func newUser(t *testing.T) user {
	t.Helper()
	source, err := os.ReadFile("testdata/user_test.go")
	require.NoError(t, err)
	return user{testkit.NewModule(t, map[string]string{"user_test.go": string(source)}), t}
}

// command returns the words of a go test command; those that start with a
// capital and hold "=" set variables. With -trimpath, every user shares one build.
func command(words ...string) []string {
	n := 0
	for n < len(words) && words[n][0] != '-' && strings.Contains(words[n], "=") {
		n++
	}
	return slices.Concat([]string{"CALLS=calls.txt", "GOFLAGS=" + os.Getenv("GOFLAGS") + " -trimpath"}, words[:n], []string{"go", "test", "-vet=off"}, words[n:])
}

func (u user) test(words ...string) testkit.Result { return u.Run(command(words...)...) }

var userBinary struct {
	sync.Once
	built testkit.Result
}

// binary is test with -json, less the time that the go command takes to link: it
// runs one build of the tests under test2json, as go test does.
func (u user) binary(words ...string) testkit.Result {
	u.t.Helper()
	path := filepath.Join(tools, "user.exe")
	userBinary.Do(func() { userBinary.built = u.test("-c", "-o", path) })
	require.Zero(u.t, userBinary.built.Exit, userBinary.built.Stderr)
	all := command(words...)
	at := slices.Index(all, "go")
	run := slices.Concat(all[:at], []string{"go", "tool", "test2json", "-p", "example.com/user", path, "-test.v=test2json"})
	for _, flag := range all[at+len([]string{"go", "test", "-vet=off"}):] {
		run = append(run, "-test."+flag[1:])
	}
	return u.Run(run...)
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
