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
		if _, err := Set(path, labels.Label{Output: output(name)}); err != nil {
			panic(err)
		}
		fmt.Println(name)
	}
	m.Run()
}

func TestSetAndUndo(t *testing.T) {
	path, out := filepath.Join(t.TempDir(), "testdata", "labels.jsonl"), output("a")
	first, err := Set(path, labels.Label{Output: out, Right: true, Queue: true})
	require.NoError(t, err)
	second, err := Set(path, labels.Label{Output: out, Note: "on second thought\xff"})
	require.NoError(t, err)
	got := read(t, path).Find(out)
	assert.True(t, got.Queue && !got.Right, "a correction stays in the sample")

	assert.ErrorIs(t, Undo(path, first), ErrChanged)
	removal, err := Remove(path, out)
	require.NoError(t, err)
	assert.Empty(t, read(t, path).Labels)

	require.NoError(t, Undo(path, removal))
	require.NoError(t, Undo(path, second))
	assert.True(t, read(t, path).Find(out).Right)
	require.NoError(t, Undo(path, first))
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
		_, err := Set(path, labels.Label{Output: output("a")})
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
			_, err := Set(path, labels.Label{Output: output(fmt.Sprint(i))})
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
	_, err := Set(path, labels.Label{Output: output("after")})
	assert.NoError(t, err, "a dead process holds no lock")
}
