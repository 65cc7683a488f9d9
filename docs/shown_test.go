package docs

import (
	"bufio"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
)

var rewrite = flag.Bool("rewrite", false, "put what the commands print into the pages that show it")

// A fence is a block of a page. After its language may come file=NAME, for the file
// that it holds or changes, or exit=N, for the exit code of a console's command.
var fence = regexp.MustCompile("(?ms)^```(\\w+)(?: (?:file|exit)=(\\S+))?\n(.*?)^```$")

// varying matches what differs from run to run: times, and the names of saved runs.
var varying = regexp.MustCompile(`\d{8}T[\d.]+Z-\w+|\b[\d.]+(ns|µs|ms|s)\b`)

// shell runs a line as a reader would in dir, with the results kept out of it.
func shell(t *testing.T, m *testkit.Module, dir, line string) testkit.Result {
	return m.Run("LABTEST_RESULTS="+filepath.Join(m.Dir, "results"), "EXAMPLE_MODEL=", "EXAMPLE_FAULT=", "COLUMNS=",
		testkit.Tool(t, "sh"), "-c", `cd "$1" && `+line, "sh", dir)
}

// console runs the command of a console block, checks its output and exit code, and
// returns the block with what it printed.
func console(t *testing.T, m *testkit.Module, dir, block string) (string, testkit.Result) {
	parts := fence.FindStringSubmatch(block)
	prompt, shown, _ := strings.Cut(parts[3], "\n")
	out := shell(t, m, dir, strings.TrimPrefix(prompt, "$ "))
	exit, _ := strconv.Atoi(parts[2])
	require.Equal(t, exit, out.Exit, "%s\n%s%s", prompt, out.Stdout, out.Stderr)

	printed := strings.ReplaceAll(out.Stdout, m.Dir+string(filepath.Separator), "")
	if !*rewrite {
		assert.Equal(t, varying.ReplaceAllString(shown, "*"), varying.ReplaceAllString(printed, "*"),
			"%s: go generate in the module's root updates the page", prompt)
	}
	return strings.Replace(block, parts[3], prompt+"\n"+printed, 1), out
}

// follow hands each block of a page to do, and under -rewrite saves what that returns.
func follow(t *testing.T, name string, do func(block, language, file, body string) string) {
	text := fence.ReplaceAllStringFunc(page(t, name), func(block string) string {
		parts := fence.FindStringSubmatch(block)
		return do(block, parts[1], parts[2], parts[3])
	})
	if *rewrite {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

// patched applies a diff of one hunk, which has to fit in exactly one place.
func patched(t *testing.T, text, diff string) string {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	require.Equal(t, 1, strings.Count(text, before), diff)
	return strings.Replace(text, before, after, 1)
}

// viewed returns the first page of labreport view for a folder of saved runs.
func viewed(t *testing.T, dir string) string {
	viewer := exec.CommandContext(t.Context(), testkit.Labreport(t), "view", dir)
	stdout, err := viewer.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, viewer.Start())
	t.Cleanup(func() { _ = viewer.Wait() }) // it is killed as the test ends

	address, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	response, err := http.Get(strings.TrimSpace(address))
	require.NoError(t, err)
	defer response.Body.Close()
	list, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(list)
}

// needsNoRunning is true of the lines whose work testkit.NewModule has done, without
// the network that go mod tidy may want.
var needsNoRunning = regexp.MustCompile(`mkdir shop|go mod (init|tidy|edit -replace)`).MatchString

func TestTheTutorialRunsAsShown(t *testing.T) {
	t.Parallel()
	m := testkit.NewModule(t, nil)
	read := func(file string) string { return page(t, filepath.Join(m.Dir, file)) }
	m.Write("go.mod", strings.Replace(read("go.mod"), "example.com/user", "example.com/shop", 1))

	follow(t, "tutorial.md", func(block, language, file, body string) string {
		switch language {
		case "go":
			m.Write(file, body)
		case "diff":
			m.Write(file, patched(t, read(file), body))
		case "yaml":
			assert.Contains(t, read("testdata/orders.yaml"), body)
		case "console":
			block, _ = console(t, m, m.Dir, block)
		case "sh":
			for line := range strings.Lines(strings.ReplaceAll(body, "../go-labtest", "'"+testkit.Root(t)+"'")) {
				if strings.Contains(line, "labreport view") {
					assert.Regexp(t, `(?s)FAIL.*PASS`, viewed(t, filepath.Join(m.Dir, "results")))
				} else if !needsNoRunning(line) {
					out := shell(t, m, m.Dir, line)
					require.Zero(t, out.Exit, "%s%s", line, out.Stderr)
				}
			}
		}
		return block
	})
	assert.Contains(t, read("report.html"), "TestSupport")
}

func TestTheREADMERunsAsShown(t *testing.T) {
	t.Parallel()
	m, root := testkit.NewModule(t, nil), testkit.Root(t)
	if *rewrite {
		out := shell(t, m, root,
			"EXAMPLE_FAULT=1 go run ./cmd/labreport run -run TestSupport -o testdata/failing/report.json .")
		require.Contains(t, out.Stdout, "the end state differs", out.Stderr)
	}
	consoles := 0
	follow(t, "../README.md", func(block, language, _, _ string) string {
		if language == "console" {
			var out testkit.Result
			block, out = console(t, m, root, block)
			assert.LessOrEqual(t, strings.Count(out.Stdout+out.Stderr, "\n"), 25)
			consoles++
		}
		return block
	})
	assert.NotZero(t, consoles)
}

func TestTheFirstEvalOfTheREADME(t *testing.T) {
	t.Parallel()
	_, section, _ := strings.Cut(page(t, "../README.md"), "## Your first eval")
	m := testkit.NewModule(t, map[string]string{"agent_test.go": blocks(section, "go")[0]})
	for line := range strings.Lines(blocks(section, "sh")[0]) {
		if !needsNoRunning(line) {
			out := m.Run(strings.Fields(line)...)
			require.Zero(t, out.Exit, "%s%s%s", line, out.Stdout, out.Stderr)
		}
	}
	assert.Contains(t, page(t, filepath.Join(m.Dir, "report.html")), "TestCapitals")
}
