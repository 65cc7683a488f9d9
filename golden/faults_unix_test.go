//go:build unix

package golden_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/internal/testkit"
)

func TestFailedUpdateKeepsTheOldFile(t *testing.T) {
	inNewFolder(t)
	put(t, "a.golden", "old")
	testkit.WithFullDisk(t, func() {
		assert.Contains(t, update(t, text(strings.Repeat("x", testkit.DiskSize+1), named)), "cannot write")
	})
	testkit.WithReadOnly(t, "testdata", func() {
		assert.Contains(t, update(t, text("new", named)), "permission denied")
		assert.Empty(t, compare(t, text("old", named)))
	})
	assert.Equal(t, map[string]string{"a.golden": "old"}, tree(t, "testdata"))
}

func TestUpdateFollowsNoLinkOutOfTestdata(t *testing.T) {
	inNewFolder(t)
	put(t, "../outside/a.txt", "precious")
	put(t, "inside.txt", "old")
	for link, target := range map[string]string{"file": "../outside/a.txt", "dir": "../outside", "near": "inside.txt"} {
		require.NoError(t, os.Symlink(target, "testdata/"+link))
	}
	for _, name := range []string{"file", "dir/a.txt", "dir/new/b.txt"} {
		assert.Contains(t, update(t, text("new", golden.File(name))), "escapes")
	}
	assert.Empty(t, update(t, text("new", golden.File("near"))))
	assert.Equal(t, map[string]string{"outside/a.txt": "precious", "testdata/inside.txt": "new"}, tree(t, "."))
}
