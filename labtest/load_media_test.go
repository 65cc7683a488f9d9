package labtest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/files/disk"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/media"
)

type scannedQuestion struct {
	Scan media.File `json:"scan"`
	Text string     `json:"text"`
}

// scanFolder returns a folder that holds data/scans/a.pdf and, outside data, private.pdf.
func scanFolder(t *testing.T) (dir string, scan media.File) {
	dir = t.TempDir()
	scan, err := media.New([]byte("%PDF-1.7 a"))
	require.NoError(t, err)
	require.NoError(t, disk.Write(filepath.Join(dir, "data", "scans", "a.pdf"), scan.Bytes()))
	require.NoError(t, disk.Write(filepath.Join(dir, "private.pdf"), []byte("%PDF-1.7 private")))
	return dir, scan
}

// loadScan loads a dataset that names a file, from the disk and through an fs.FS.
func loadScan(t *testing.T, dir, name string, check func(labtest.Dataset[scannedQuestion, string], error)) {
	path := filepath.Join(dir, "data", "a.tsv")
	require.NoError(t, disk.Write(path, []byte("scan\ttext\n"+name+"\tTotal?\n")))
	check(labtest.ReadDataset[scannedQuestion, string](path))
	check(labtest.ReadDataset[scannedQuestion, string]("data/a.tsv", labtest.FromFS(os.DirFS(dir))))
}

func TestLoadMediaBesideTheDataset(t *testing.T) {
	dir, scan := scanFolder(t)
	for name, want := range map[string]media.File{
		"scans/a.pdf": scan, `.\scans\a.pdf`: scan, "scans/../scans/a.pdf": scan, scan.DataURL(): scan,
		`{"bytes": null, "path": "scans/a.pdf"}`: scan, "": {},
	} {
		loadScan(t, dir, name, func(cases labtest.Dataset[scannedQuestion, string], err error) {
			require.NoError(t, err, name)
			assert.Equal(t, scannedQuestion{want, "Total?"}, cases[0].Input, name)
		})
	}
}

func TestLoadMediaFromNowhereElse(t *testing.T) {
	dir, _ := scanFolder(t)
	large := filepath.Join(dir, "data", "large.pdf")
	require.NoError(t, os.WriteFile(large, nil, 0o600))
	require.NoError(t, os.Truncate(large, media.MaxSize+1))
	const outside = "only files in its own folder"
	refused := map[string]string{
		"../private.pdf": outside, `..\private.pdf`: outside, "scans/../../private.pdf": outside,
		filepath.Join(dir, "private.pdf"): outside, `C:\scans\a.pdf`: outside, "https://example.com/a.pdf": outside,
		"b.pdf": "no such file", "scans": "not a regular file", "a.tsv": "no PNG", "large.pdf": "limit of 64 MiB",
	}
	if os.Symlink("../private.pdf", filepath.Join(dir, "data", "link.pdf")) == nil { // Windows may forbid it
		require.NoError(t, os.Symlink(dir, filepath.Join(dir, "data", "up")))
		refused["link.pdf"], refused["up/private.pdf"] = outside, outside
	}
	for name, want := range refused {
		loadScan(t, dir, name, func(_ labtest.Dataset[scannedQuestion, string], err error) {
			assert.ErrorContains(t, err, "a.tsv:2: input.scan: cannot read", name)
			assert.ErrorContains(t, err, want, name)
		})
	}
}

func TestSaveMediaOnceBesideTheDataset(t *testing.T) {
	_, scan := scanFolder(t)
	dataset := labtest.Dataset[scannedQuestion, media.File]{
		{Input: scannedQuestion{scan, "Copy it."}, Expected: scan, Accepted: []media.File{scan}},
		{Input: scannedQuestion{Text: "No scan."}, Expected: scan},
	}
	dir := t.TempDir()
	require.NoError(t, dataset.Save(filepath.Join(dir, "a.jsonl")))
	saved, err := os.ReadDir(filepath.Join(dir, "media"))
	require.NoError(t, err)
	require.Len(t, saved, 1)
	assert.Equal(t, scan.SHA256()+".pdf", saved[0].Name())
	back := labtest.LoadAs[scannedQuestion, media.File](t, filepath.Join(dir, "a.jsonl"))
	require.Len(t, back, 2)
	assert.True(t, dataset[0].Equal(back[0]) && dataset[1].Equal(back[1]))

	dir = t.TempDir()
	untyped := labtest.Cases{{Input: "q", Metadata: map[string]any{"scan": scan}}}
	assert.ErrorContains(t, untyped.Save(filepath.Join(dir, "a.json")), "media.File in a value of type any")
	assert.NoDirExists(t, filepath.Join(dir, "media"))
}
