package labels

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/golabtest/go-labtest/internal/record"
)

const (
	kettle = `{"test":"TestBot","case":"kettle","label":"wrong","queue":true,"note":"30 días <b>",` +
		`"input":"How long?","output":"Two\nweeks","reference":"30 days"}` + "\n"
	toaster = `{"test":"TestBot","case":"toaster","label":"right","input":"Refund it","output":"",` +
		`"rest":"00000000000000ab","documents":["policy"],"trial":1,` +
		`"witness":["0000000000000001","0000000000000002"],"by":"support"}` + "\n"
	version1 = header + "\n" + kettle + toaster
)

func write(t *testing.T, path, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(version1)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"as written":      version1,
		"from Windows":    "\uFEFF" + strings.ReplaceAll(version1, "\n", "\r\n"),
		"UTF-16":          wide,
		"out of order":    "\n" + header + "\n\n" + toaster + "  " + strings.TrimSpace(kettle),
		"joined":          version1 + header + "\n" + kettle,
		"capital letters": strings.Replace(version1, `"label":"wrong"`, `"Label":"Wrong "`, 1),
	} {
		t.Run(name, func(t *testing.T) {
			path := write(t, filepath.Join(t.TempDir(), "labels.jsonl"), content)
			assert.True(t, Is(path))
			f, err := Read(path)
			require.NoError(t, err)
			data, err := f.Encode()
			require.NoError(t, err)
			assert.Equal(t, version1, string(data))
		})
	}
}

func TestBadFiles(t *testing.T) {
	changed := func(old, new string) string { return strings.Replace(version1, old, new, 1) }
	for name, row := range map[string]struct{ content, want string }{
		"a dataset":      {`{"input":"a"}`, "f:1: not a label file"},
		"newer":          {`{"labtest_labels":2}`, "f:1: the labels are of version 2"},
		"conflict":       {version1 + "<<<<<<< HEAD\n", "f:4: a merge conflict"},
		"cut short":      {version1[:len(version1)-9], "f:3: want one label"},
		"no verdict":     {changed(`"label":"wrong",`, ""), `f:2: the label is ""`},
		"other verdict":  {changed(`"wrong"`, `"maybe"`), `f:2: the label is "maybe"`},
		"no output":      {changed(`"output":"",`, ""), "f:3: a label needs"},
		"not UTF-8":      {changed("í", "\xed"), "f:2: want one label"},
		"contradictions": {version1 + strings.Replace(kettle, "wrong", "right", 1), "f:4: line 2 gives the same"},
	} {
		_, err := Parse("f", []byte(row.content))
		assert.ErrorContains(t, err, row.want, name)
	}
	_, err := Read(t.TempDir())
	assert.ErrorContains(t, err, "not a regular file")

	large := write(t, filepath.Join(t.TempDir(), "large"), version1)
	require.NoError(t, os.Truncate(large, maxBytes+1))
	_, err = Read(large)
	assert.ErrorIs(t, err, errTooLarge)
}

func TestTwoBranchesKeepBothNotes(t *testing.T) {
	f, err := Parse("f", []byte(version1+strings.Replace(kettle, `"queue":true,"note":"30`, `"note":"14`, 1)))
	require.NoError(t, err)
	assert.Equal(t, "30 días <b>\n14 días <b>", f.Labels[0].Note)
	assert.True(t, f.Labels[0].Queue)
}

func TestPath(t *testing.T) {
	outside := t.TempDir()
	root := filepath.Join(outside, "shop")
	write(t, filepath.Join(root, "go.mod"), "// The shop.\nmodule example.com/shop // v1\n")
	write(t, filepath.Join(root, "bot", "bot.go"), "package bot")
	shared := write(t, filepath.Join(outside, "shared.jsonl"), header)
	for name, row := range map[string]struct{ pkg, labels, want, refusal string }{
		"default":          {pkg: "example.com/shop/bot", want: "bot/testdata/labels.jsonl"},
		"top package":      {pkg: "example.com/shop", labels: "a.jsonl", want: "a.jsonl"},
		"up in the module": {pkg: "example.com/shop/bot", labels: "../a.jsonl", want: "a.jsonl"},
		"existing outside": {pkg: "example.com/shop", labels: shared, want: "../shared.jsonl"},
		"new outside":      {pkg: "example.com/shop", labels: "../new.jsonl", refusal: "outside the module"},
		"hidden":           {pkg: "example.com/shop", labels: ".git/hooks/x", refusal: "hidden"},
		"other module":     {pkg: "example.com/shopping", refusal: "has no package"},
		"package is gone":  {pkg: "example.com/shop/old", refusal: "has no package"},
		"package leads up": {pkg: "example.com/shop/..", refusal: "outside the module"},
	} {
		got, err := Path(&record.Plan{Package: row.pkg, Labels: row.labels}, filepath.Join(root, "bot"))
		if row.refusal != "" {
			assert.ErrorContains(t, err, row.refusal, name)
		} else if assert.NoError(t, err, name) {
			assert.Equal(t, filepath.Join(root, filepath.FromSlash(row.want)), got, name)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(version1))
	f.Add([]byte(version1 + version1))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse("f", data)
		if err != nil {
			return
		}
		stored, err := file.Encode()
		require.NoError(t, err)
		again, err := Parse("f", stored)
		require.NoError(t, err)
		require.Len(t, again.Labels, len(file.Labels))
		restored, err := again.Encode()
		require.NoError(t, err)
		assert.Equal(t, string(stored), string(restored))
	})
}
