package media_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/media"
)

func pdf(t *testing.T, body string) media.File {
	f, err := media.New([]byte("%PDF-1.7 " + body))
	require.NoError(t, err)
	return f
}

func TestNewReadsTheTypeFromTheBytes(t *testing.T) {
	for want, data := range map[string]string{
		"image/png": "\x89PNG\r\n\x1a\n", "image/jpeg": "\xff\xd8\xff\xe0", "image/gif": "GIF89a\x01",
		"image/webp": "RIFF\x00\x00\x00\x00WEBPVP8", "application/pdf": "%PDF-1.4",
	} {
		f, err := media.New([]byte(data))
		require.NoError(t, err)
		assert.Equal(t, want, f.Type())
	}
	for want, data := range map[string][]byte{
		"no PNG":       []byte("RIFF\x00\x00\x00\x00WAVE"),
		"git lfs pull": []byte("version https://git-lfs.github.com/spec/v1\n"),
		"64 MiB":       make([]byte, media.MaxSize+1),
	} {
		_, err := media.New(data)
		assert.ErrorContains(t, err, want)
	}
}

func TestAFileNeverChanges(t *testing.T) {
	data := []byte("%PDF-1.7 a")
	f, err := media.New(data)
	require.NoError(t, err)
	data[9], f.Bytes()[9] = 'b', 'c'
	assert.True(t, f == pdf(t, "a"))
	assert.True(t, cmp.Equal(f, pdf(t, "a")))
	assert.False(t, cmp.Equal(f, pdf(t, "b")))
}

func TestTextHoldsAReferenceAndNoBytes(t *testing.T) {
	f := pdf(t, "private")
	v := struct{ Scan media.File }{f}
	encoded, err := json.Marshal(v)
	require.NoError(t, err)
	for _, text := range []string{string(encoded), fmt.Sprintf("%+v", v), fmt.Sprintf("%#v", v)} {
		assert.Contains(t, text, "[application/pdf 16 bytes sha256:"+f.SHA256()+"]")
		assert.NotContains(t, text, "private")
	}
	assert.ErrorContains(t, json.Unmarshal(encoded, &v), "does not hold a file's bytes")

	var back media.File
	require.NoError(t, back.UnmarshalText([]byte(f.DataURL())))
	assert.Equal(t, f, back)
	assert.ErrorContains(t, back.UnmarshalText([]byte("data:;base64,*")), "damaged")
}

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "scan.pdf")
	_, err := media.Read(path)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.NoError(t, os.WriteFile(path, []byte("%PDF-1.7 a"), 0o600))
	f, err := media.Read(path)
	require.NoError(t, err)
	assert.Equal(t, pdf(t, "a"), f)
}

func TestFind(t *testing.T) {
	a, b := pdf(t, "a"), pdf(t, "b")
	type node struct {
		Next    *node
		File    media.File
		Hidden  media.File `json:"-"`
		private media.File
	}
	type outer struct{ node }
	ring := &node{File: a}
	ring.Next = ring
	self := []any{nil, b}
	self[0] = self

	for name, c := range map[string]struct {
		in   any
		want []media.File
	}{
		"nothing":          {nil, nil},
		"no file":          {media.File{}, nil},
		"a nil pointer":    {(*node)(nil), nil},
		"itself":           {a, []media.File{a}},
		"each once":        {[]*media.File{&b, &a, &b}, []media.File{b, a}},
		"by sorted key":    {map[string]any{"z": a, "y": [1]any{b}}, []media.File{b, a}},
		"embedded":         {outer{node{File: a}}, []media.File{a}},
		"kept from JSON":   {node{Hidden: a, private: b}, nil},
		"a ring":           {ring, []media.File{a}},
		"a list in itself": {self, []media.File{b}},
	} {
		assert.Equal(t, c.want, media.Find(c.in), name)
	}
	var plain any = map[string][]string{"a": {"b"}}
	assert.Zero(t, testing.AllocsPerRun(10, func() { media.Find(plain) }))
}
