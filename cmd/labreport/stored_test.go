package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The files in testdata/version1 are what users have stored. Never regenerate
// them: a new version of a format gets a folder of its own.
func TestStoredFilesStillOpenWhole(t *testing.T) {
	dir, err := filepath.Abs(filepath.Join("testdata", "version1"))
	require.NoError(t, err)
	saved, err := os.ReadFile(filepath.Join(dir, "report.json"))
	require.NoError(t, err)
	for _, name := range []string{"stream.jsonl", "report.json"} {
		var want, got any
		require.NoError(t, json.Unmarshal(saved, &want))
		require.NoError(t,
			json.Unmarshal([]byte(newDesk(t).run(0, "-format", "json", filepath.Join(dir, name)).Stdout), &got))
		assertHolds(t, name, want, got)
	}
}

// assertHolds checks that got has all of want. It may have gained fields.
func assertHolds(t *testing.T, path string, want, got any) {
	switch want := want.(type) {
	case map[string]any:
		require.IsType(t, want, got, path)
		for key, value := range want {
			assertHolds(t, path+"."+key, value, got.(map[string]any)[key])
		}
	case []any:
		require.Len(t, got, len(want), path)
		for i, value := range want {
			assertHolds(t, path+"[]", value, got.([]any)[i])
		}
	default:
		assert.Equal(t, want, got, path)
	}
}
