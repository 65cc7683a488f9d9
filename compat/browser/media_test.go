package browser

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/testkit"
)

// noise returns a PNG of a little over 5 MB, 1,300 pixels each way.
func noise(t *testing.T) []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, 1300, 1300))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	for i := 3; i < len(picture.Pix); i += 4 {
		picture.Pix[i] = 0xff
	}
	var b bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&b, picture))
	require.Greater(t, b.Len(), 5_000_000)
	return b.Bytes()
}

const imageTest = `package user

import (
	"context"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/media"
)

func TestScan(t *testing.T) {
	agent := func(context.Context, media.File) (string, error) { return "noise", nil }
	labtest.Eval(t, agent, labtest.LoadAs[media.File, string](t, "testdata/scans.csv"), nil, labtest.Repeat(3))
}
`

func TestALargeImageInThreeTrialsIsStoredOnceAndDrawn(t *testing.T) {
	data := noise(t)
	m := testkit.NewModule(t, map[string]string{
		"scan_test.go":       imageTest,
		"testdata/scans.csv": "name,input,expected\na,a.png,noise\n",
		"testdata/a.png":     string(data),
	})
	result := m.Run(labreport(t), "run", "-o", "report.html", "-o", "report.json", ".")
	require.Zero(t, result.Exit, result.Stdout+result.Stderr)
	for _, name := range []string{"report.html", "report.json"} {
		info, err := os.Stat(filepath.Join(m.Dir, name))
		require.NoError(t, err)
		t.Logf("%s has %d bytes, for an image of %d", name, info.Size(), len(data))
		assert.Less(t, int(info.Size()), base64.StdEncoding.EncodedLen(len(data))+200_000, name)
	}

	drawn := func(p *tab) {
		assert.Regexp(t, `\[image/png, 5\.\d+ MB, \w{7}\]`, p.text(".row"))
		p.click(".row")
		for trial := range 3 {
			p.click(fmt.Sprintf(`[data-control="0-%d"]`, trial))
			p.until(`document.images.length == 1 && document.images[0].naturalWidth == 1300`)
		}
	}
	drawn(openFile(t, filepath.Join(m.Dir, "report.html")))
	p := startViewer(t, m, ".").open("run?id=report.json")
	drawn(p)
	p.looks("image")
}

const scriptedSVG = `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" onload="top.document.title='pwned'">
<script>top.document.title = "pwned"; console.log("pwned")</script><rect width="40" height="40"/></svg>`

func TestAFileRunsNoScript(t *testing.T) {
	const html = `<script>top.document.title = "pwned"</script>`
	const pdf = "%PDF-1.4\n<</OpenAction<</S/JavaScript/JS(app.alert(1))>>>>"
	for name, c := range map[string]struct {
		mediaType, data string
		images          int
	}{
		"an SVG is only a picture":       {"image/svg+xml", scriptedSVG, 1},
		"a PDF is only saved":            {"application/pdf", pdf, 0},
		"a page is only saved":           {"text/html", html, 0},
		"a page that claims to be a PNG": {"image/png", html, 0},
	} {
		t.Run(name, func(t *testing.T) {
			inBoth(t, sample.WithFile(t, c.mediaType, []byte(c.data)), func(t *testing.T, p *tab) {
				p.click(".row")
				p.until(`[...document.images].filter(image => image.naturalWidth == 40).length == %d`, c.images)
				assert.Len(t, p.texts(".media img, iframe, embed, object"), c.images)
				assert.NotContains(t, eval[string](p, "document.title"), "pwned")

				link := eval[string](p, `document.querySelector(".media a[download]").href`)
				if strings.HasPrefix(link, "data:") {
					assert.Equal(t, c.images == 0, strings.HasPrefix(link, "data:application/octet-stream;"))
					return
				}
				// Opened by its own address, it must not run as one of the viewer's pages.
				reply, err := http.Get(link)
				require.NoError(t, err)
				defer reply.Body.Close()
				body, err := io.ReadAll(reply.Body)
				require.NoError(t, err)
				assert.Equal(t, c.data, string(body))
				assert.Equal(t, "attachment", reply.Header.Get("Content-Disposition"))
				assert.Equal(t, "default-src 'none'; sandbox", reply.Header.Get("Content-Security-Policy"))
			})
		})
	}
}

func TestAFileThatTheReportLacksIsNamed(t *testing.T) {
	runs := sample.WithFile(t, "image/png", []byte("x"))
	runs[0].Media = nil
	p := openReport(t, runs)
	p.click(".row")
	assert.Contains(t, p.text(".opened"), "is not shown: the report does not hold it")
}
