package edit

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record/labels"
)

func output(name string) labels.Output {
	return labels.Output{Key: labels.Key{Test: "TestBot", Case: name, Input: "in", Actual: "out"}}
}

func label(path, name string) error {
	return Swap(path, output(name), nil, &labels.Label{Output: output(name)})
}

func read(t *testing.T, path string) *labels.File {
	f, err := labels.Read(path)
	require.NoError(t, err)
	return f
}

// As a child process, the test binary labels until it is killed, and prints each
// case once it is saved.
func TestMain(m *testing.M) {
	path := os.Getenv("LABEL_INTO")
	for i := 0; path != ""; i++ {
		name := fmt.Sprint(os.Getpid(), "-", i)
		if err := label(path, name); err != nil {
			panic(err)
		}
		fmt.Println(name)
	}
	m.Run()
}

func TestSwapChangesOnlyWhatItExpects(t *testing.T) {
	path, out := filepath.Join(t.TempDir(), "testdata", "labels.jsonl"), output("a")
	first := &labels.Label{Output: out, Right: true, Queue: true}
	require.NoError(t, Swap(path, out, nil, first))
	require.NoError(t, Swap(path, out, first, &labels.Label{Output: out, Note: "on second thought\xff", Queue: true}))
	second := read(t, path).Find(out)
	assert.True(t, second.Queue && !second.Right, "a correction stays in the sample")

	assert.ErrorIs(t, Swap(path, out, first, nil), ErrChanged)
	assert.ErrorIs(t, Swap(path, out, nil, first), ErrChanged)
	require.NoError(t, Swap(path, out, second, nil))
	assert.Empty(t, read(t, path).Labels)

	require.NoError(t, Swap(path, out, nil, second))
	require.NoError(t, Swap(path, out, second, first))
	assert.True(t, read(t, path).Find(out).Right)
	require.NoError(t, Swap(path, out, first, nil))
	assert.Empty(t, read(t, path).Labels)
}

func TestAFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	for name, content := range map[string]string{
		"another file": "package main\n",
		"damaged":      "{\"labtest_labels\":1}\n{\"test\":",
		"newer":        `{"labtest_labels":2}`,
	} {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		err := label(path, "a")
		assert.Error(t, err, name)
		after, _ := os.ReadFile(path)
		assert.Equal(t, content, string(after), name)
	}
}

func TestTabsLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "labels.jsonl")
	var tabs sync.WaitGroup
	for i := range 30 {
		tabs.Go(func() {
			err := label(path, fmt.Sprint(i))
			assert.NoError(t, err)
		})
	}
	tabs.Wait()
	assert.Len(t, read(t, path).Labels, 30)
}

func TestKilledProcessesLoseNothingThatWasSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "labels.jsonl")
	var saved [8][]string
	var children sync.WaitGroup
	for i := range saved {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), "LABEL_INTO="+path)
		out, err := child.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, child.Start())
		children.Go(func() {
			for lines := bufio.NewScanner(out); lines.Scan(); {
				if saved[i] = append(saved[i], lines.Text()); len(saved[i]) == 3+i {
					assert.NoError(t, child.Process.Kill())
				}
			}
			assert.Error(t, child.Wait())
		})
	}
	children.Wait()

	f := read(t, path)
	for i, names := range saved {
		assert.GreaterOrEqual(t, len(names), 3+i)
		for _, name := range names {
			assert.NotNil(t, f.Find(output(name)), name)
		}
	}
	err := label(path, "after")
	assert.NoError(t, err, "a dead process holds no lock")
}
