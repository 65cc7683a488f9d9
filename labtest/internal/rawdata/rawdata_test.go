package rawdata_test

import (
	"encoding/base64"
	"encoding/json"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/internal/rawdata"
	"github.com/golabtest/go-labtest/labtest/media"
)

func TestCheck(t *testing.T) {
	noise := make([]byte, 20_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	png := append([]byte("\x89PNG\r\n\x1a\n"), noise...)
	large, icon := base64.StdEncoding.EncodeToString(png), base64.StdEncoding.EncodeToString(png[:300])
	file, err := media.New(png)
	require.NoError(t, err)

	for name, v := range map[string]any{
		"bytes of an image":  png,
		"a string of them":   string(png[:20]),
		"in a field":         struct{ Photo []byte }{png},
		"deep in a map":      map[string]any{"a": []any{&png}},
		"of no known type":   noise,
		"pixels":             image.NewRGBA(image.Rect(0, 0, 20, 20)),
		"a PDF in ASCII":     "%PDF-1.4\n1 0 obj\n%%EOF\n",
		"base64":             icon,
		"wrapped base64":     icon[:76] + "\n" + icon[76:] + "\n",
		"a data URL":         "data:image/png;base64," + icon,
		"base64 inside JSON": `{"photo":"` + large + `"}`,
	} {
		assert.ErrorContains(t, rawdata.Check(v), "media.File", name)
	}
	for name, v := range map[string]any{
		"nothing":              nil,
		"a media file":         struct{ Photo media.File }{file},
		"bytes of text":        []byte(strings.Repeat("日本語 ", 200)),
		"a cut character":      strings.Repeat("é", 200)[:301],
		"Latin-1":              strings.Repeat("un caf\xe9 cr\xe8me ", 50),
		"a terminal's colours": strings.Repeat("\x1b[m\n", 100),
		"a hash":               struct{ Sum []byte }{noise[:32]},
		"raw JSON":             json.RawMessage(`{"a":1}`),
		"prose about a format": "GIF89a added animation.",
		"an icon in a page":    `<img src="data:image/png;base64,` + icon + `">`,
		"DNA":                  strings.Repeat("GATTACA", 5000),
		"a hidden field": struct {
			Photo []byte `json:"-"`
		}{png},
	} {
		assert.NoError(t, rawdata.Check(v), name)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("data:;base64,iVBORw0KGgo" + strings.Repeat("A\n", 40))
	f.Fuzz(func(t *testing.T, s string) {
		assert.Equal(t, rawdata.Check(s), rawdata.Check([]byte(s)))
	})
}
