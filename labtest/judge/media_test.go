package judge_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/score"
)

// png is enough of an image to be known as one.
const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\x00"

func image(t *testing.T, content string) media.File {
	f, err := media.New([]byte(png + content))
	require.NoError(t, err)
	return f
}

func TestMediaGoesAsParts(t *testing.T) {
	type question struct {
		Text  string
		Photo media.File
	}
	in, want, out := image(t, "in"), image(t, "want"), image(t, "out")
	s := answered("")
	s.Input, s.Expected, s.Actual = question{"Redraw it", in}, want, out
	for name, files := range map[string][][]media.File{
		"Rubric":       {{in, want, out}},
		"Relevance":    {{in, out}},
		"Pairwise":     {{in, out, want}, {in, want, out}},
		"Faithfulness": {{in, out}, nil},
	} {
		for i, r := range pass(t, name, s).asked {
			assert.Equal(t, files[i], r.Media(), name)
			for _, f := range r.Media() {
				assert.Contains(t, r.System, f.String(), name)
				assert.Contains(t, r.Messages[0].Text, f.String(), name)
				assert.NotContains(t, r.Messages[0].Text, f.Base64(), name)
			}
		}
	}
	s.Expected, s.Actual = media.File{}, in
	assert.Equal(t, []media.File{in}, pass(t, "Rubric", s).asked[0].Media(), "a file goes once")
	assert.ErrorContains(t, score.Check(t.Context(), judge.Factual(says("")), s), "no expected answer")
}

func TestUnmarkedBinaryDataIsRefused(t *testing.T) {
	raw := []byte(png + strings.Repeat("\x00\xfe", 500))
	for name, value := range map[string]any{
		"bytes":    raw,
		"a field":  struct{ Photo []byte }{raw},
		"base64":   base64.StdEncoding.EncodeToString(raw),
		"data URL": "data:image/png;base64," + base64.StdEncoding.EncodeToString(raw),
	} {
		model := says(`{"pass":true}`)
		for _, s := range []sample{{Input: value, Actual: "a"}, {Actual: value}, {Expected: value, Actual: "a"}} {
			_, err := judge.Rubric(model, "c").Score(t.Context(), s)
			assert.ErrorContains(t, err, "media.File", name)
		}
		assert.Empty(t, model.asked, name)
	}
}
