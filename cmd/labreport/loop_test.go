package main

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
)

func TestRunFailed(t *testing.T) {
	t.Parallel()
	m, d := userModule(t, "loop")
	// step runs labreport, and returns its output and what the agent was asked.
	step := func(exit int, wrong, down string, args ...string) (out, asked string) {
		t.Helper()
		d.env = []string{"WRONG=" + wrong, "DOWN=" + down, "ASKED=" + filepath.Join(d.dir, d.write("asked", ""))}
		out = d.run(exit, append([]string{"run"}, args...)...).Stdout
		return out, string(slices.Sorted(slices.Values([]byte(d.read("asked")))))
	}
	assert.Contains(t, d.run(2, "run", "-failed").Stderr, "no earlier run")
	step(1, "abx", "c", "./...")

	out, asked := step(1, "b", "", "-failed", "-run", "TestBot")
	assert.Equal(t, "abc", asked)
	assert.Contains(t, out, "TestBot/first (answer)\n    fixed (2): a, c\n    still failing (1): b\n")
	assert.Contains(t, out, "not rerun (1): x")
	assert.NotContains(t, out, "TestBot/second")

	m.Write("bot/broken_test.go", "package bot\nfunc {")
	step(1, "", "", "-failed")
	require.NoError(t, os.Remove(filepath.Join(d.dir, "bot", "broken_test.go")))

	out, asked = step(3, "", "", "-failed")
	assert.Equal(t, "bx", asked, "neither a narrower rerun nor a failed build loses a case")
	assert.Contains(t, out, "fixed 2 of 2 cases: only a whole run can pass")

	out, asked = step(3, "", "", "-failed")
	assert.Empty(t, asked)
	assert.Contains(t, out, "nothing to rerun")
	assert.NotContains(t, d.run(0, "history", "-format", "json").Stdout, "failures.json")
}

func TestRerunsRefuseBadArguments(t *testing.T) {
	d := newDesk(t)
	d.stream("empty.jsonl")
	d.stream("saved.json", run("TestBot", "p"))
	for name, tt := range map[string]struct {
		args []string
		says string
	}{
		"both":             {[]string{"-failed", "-regrade", "saved.json"}, "choose one"},
		"an empty name":    {[]string{"-regrade", ""}, "name a saved report"},
		"a missing file":   {[]string{"-regrade", "absent.json"}, "absent.json"},
		"no outputs":       {[]string{"-regrade", "empty.jsonl"}, "no scored run"},
		"writing the file": {[]string{"-regrade", "saved.json", "-o", "saved.json"}, "would replace the input"},
	} {
		assert.Contains(t, d.run(2, append([]string{"run"}, tt.args...)...).Stderr, tt.says, name)
	}
}

// files returns the contents of the files under a folder of the desk.
func (d *desk) files(dir string) map[string]string {
	files := map[string]string{}
	require.NoError(d.tb, fs.WalkDir(os.DirFS(d.dir), dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files[path] = d.read(path)
		}
		return err
	}))
	return files
}

func changedFiles(before, after map[string]string) (paths []string) {
	for path, content := range after {
		if before[path] != content {
			paths = append(paths, path)
		}
	}
	for path := range before {
		if _, ok := after[path]; !ok {
			paths = append(paths, path)
		}
	}
	return paths
}

// echoModel repeats the last word of a prompt, but gets case 7 wrong under the
// prompt "v2". As a judge it passes anything.
func echoModel() http.HandlerFunc {
	return standin.Model(func(prompt string) string {
		switch words := strings.Fields(prompt); {
		case len(words) > 2:
			return `{"reason": "the same", "pass": true}`
		case prompt == "v2 7":
			return "no"
		default:
			return words[1]
		}
	})
}

func TestUpdateAfterAPromptChange(t *testing.T) {
	t.Parallel()
	_, d := userModule(t, "update")
	server := standin.Serve(t, echoModel())
	with := func(env ...string) { d.env = append(env, "SERVER="+server.URL) }
	args := []string{"-run", "TestBot|TestOther", "./..."}
	update := func(exit int) string {
		t.Helper()
		return d.run(exit, append([]string{"update"}, args...)...).Stdout
	}

	with("PROMPT=v1")
	assert.Contains(t, d.run(3, append([]string{"run"}, args...)...).Stderr, "next: labreport update")
	assert.Contains(t, update(0), "wrote "+filepath.Join("bot", "testdata", "baselines"))
	require.Equal(t, 72, server.Calls())
	first, baselines := d.files("bot/testdata"), d.files("bot/testdata/baselines")

	// The other package keeps this one's baseline from changing.
	with("PROMPT=v2", "OTHER=wrong")
	assert.Contains(t, update(1), "no baseline was changed, because TestOther")
	with("PROMPT=v2", "OTHER=errs")
	out := update(3)
	assert.Contains(t, out, "had errors")
	assert.NotContains(t, out, "wrote")
	assert.Equal(t, baselines, d.files("bot/testdata/baselines"))

	with("PROMPT=v2")
	out = update(0)
	t.Log(out)
	assert.Contains(t, out, "score 0.958, -0.0417 against the old baseline\n    lower (1): c7\n")
	assert.Equal(t, 2*72, server.Calls(), "no reply was lost, or paid for twice")
	assert.Len(t, changedFiles(first, d.files("bot/testdata")), 25, "a file for each case, and the baseline")

	assert.Equal(t, "up to date: nothing changed\n", update(0))
	assert.NotContains(t, d.run(0, append([]string{"run"}, args...)...).Stderr, "next:")
	assert.Equal(t, 2*72, server.Calls())
}

func TestUpdateOfJudgedGoldens(t *testing.T) {
	t.Parallel()
	_, d := userModule(t, "update")
	server := standin.Serve(t, echoModel())
	d.env = []string{"PROMPT=v1", "SERVER=" + server.URL}
	out := d.run(0, "update", "./bot").Stdout
	t.Log(out)
	assert.Contains(t, out, "TestJudgedGoldens rewrote 3 golden files")
	assert.Len(t, d.files("bot/testdata/baselines"), 2)
	const paid = 72 + 3 + 3 // TestBot, then the other test's agent and its judge
	assert.Equal(t, paid, server.Calls())

	d.env = append(d.env, "FEWER=1")
	out = d.run(0, "update", "./bot").Stdout
	t.Log(out)
	assert.Contains(t, out, "removed 1 stale golden file")
	assert.Contains(t, out, "removed (1): c2")
	assert.Contains(t, out, "files pruned")
	assert.NotContains(t, out, "pruned nothing")
	assert.NotContains(t, d.run(0, "run", "./bot").Stdout, "stale")
	assert.Equal(t, paid, server.Calls(), "the judge's recordings were kept")
}
