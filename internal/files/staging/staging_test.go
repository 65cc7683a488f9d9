package staging_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/files/staging"
)

func TestFilesWaitForTheCommit(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, staging.Write("same", []byte("old")))
	require.FileExists(t, "same", "with no folder set, nothing waits")

	dir := t.TempDir()
	t.Setenv(staging.Variable, dir)
	require.NoError(t, staging.Write("same", []byte("old")))
	require.NoError(t, staging.Write("deep/new", []byte("a\x00b")))
	require.NoFileExists(t, "deep/new")

	changed, err := staging.Commit(dir)
	require.NoError(t, err)
	require.Len(t, changed, 1)
	data, err := os.ReadFile("deep/new")
	require.NoError(t, err)
	assert.Equal(t, "a\x00b", string(data))
}

func TestAFailedCommitChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	dir := t.TempDir()
	t.Setenv(staging.Variable, dir)
	// Files are committed in no useful order, so many surround the bad one.
	for i := range 20 {
		require.NoError(t, os.WriteFile(fmt.Sprint("old", i), []byte("old"), 0o644))
		require.NoError(t, staging.Write(fmt.Sprint("old", i), []byte("new")))
		require.NoError(t, staging.Write(fmt.Sprint("new", i), []byte("new")))
	}
	require.NoError(t, os.Mkdir("folder", 0o755))
	require.NoError(t, staging.Write("folder", nil))

	_, err := staging.Commit(dir)
	require.ErrorContains(t, err, "not a regular file")
	left, _ := filepath.Glob("new*")
	assert.Empty(t, left)
	for i := range 20 {
		data, _ := os.ReadFile(fmt.Sprint("old", i))
		assert.Equal(t, "old", string(data))
	}
}
