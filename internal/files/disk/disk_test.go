package disk_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/files/disk"
)

func TestFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sub", "f")
	require.NoError(t, disk.Write(path, []byte("old")))
	err := disk.Stream(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, strings.Repeat("new", 1<<20))
		return errors.New("ran dry")
	})
	assert.ErrorContains(t, err, "ran dry")
	content, _ := os.ReadFile(path)
	assert.Equal(t, "old", string(content))
	entries, _ := os.ReadDir(filepath.Dir(path))
	assert.Len(t, entries, 1)

	assert.ErrorContains(t, disk.Write(filepath.Dir(path), nil), "not a regular file")
	assert.ErrorContains(t, disk.Write(filepath.Join(path, "below"), nil), "cannot write")
}

func TestSameContentKeepsItsTime(t *testing.T) {
	path, past := filepath.Join(t.TempDir(), "f"), time.Unix(1e9, 0)
	require.NoError(t, disk.Write(path, []byte("x")))
	require.NoError(t, os.Chtimes(path, past, past))
	require.NoError(t, disk.Write(path, []byte("x")))
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.True(t, info.ModTime().Equal(past))
	assert.NotZero(t, info.Mode()&0o044, "others can read it")
}
