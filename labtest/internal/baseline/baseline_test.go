package baseline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record"
)

const version1 = `{"labtest_baseline":1}
{"name":"a","score":0,"fingerprint":"00000000000000ff"}
{"name":"b \"é\"","score":0.25,"fingerprint":"0000000000000001"}
`

func TestFormat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "b.jsonl")
	require.NoError(t, Write(path,
		[]record.CaseScore{{Name: `b "é"`, Score: 0.25, Fingerprint: 1}, {Name: "a", Fingerprint: 255}}))
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, version1, string(written))

	for _, text := range []string{version1,
		"\ufeff" + strings.ReplaceAll(version1, "\n", " \r\n\r\n"), strings.TrimSpace(version1)} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		entries, err := Read(path)
		require.NoError(t, err)
		assert.Equal(t, map[string]record.CaseScore{"a": {Name: "a", Score: 0, Fingerprint: 255},
			`b "é"`: {Name: `b "é"`, Score: 0.25, Fingerprint: 1}}, entries)
	}
}

func TestFaultsGiveTheLine(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"empty":           {"", "b:1: the file is empty"},
		"no header":       {"[]", "b:1: the first line"},
		"a newer version": {`{"labtest_baseline":2}`, "version 2"},
		"a conflict":      {version1 + "<<<<<<< HEAD\n", "b:4: a merge conflict"},
		"a name twice":    {version1 + `{"name":"a","score":1,"fingerprint":"1"}`, `b:4: the case "a" is there twice`},
		"no score":        {version1 + `{"name":"c","fingerprint":"1"}`, "b:4: want"},
		"a null score":    {version1 + `{"name":"c","score":null,"fingerprint":"1"}`, "b:4: want"},
		"a score of 2":    {version1 + `{"name":"c","score":2,"fingerprint":"1"}`, "b:4: want"},
		"cut short":       {version1 + `{"name":"c","sco`, "b:4: want"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := parse("b", c.text)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add(version1)
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := parse("b", text)
		assert.Equal(t, err == nil, entries != nil)
		for name, e := range entries {
			assert.True(t, name == e.Name && e.Score >= 0 && e.Score <= 1)
		}
	})
}
