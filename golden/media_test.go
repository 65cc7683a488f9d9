package golden_test

import (
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/scenario"
)

func TestAnOutputMayHoldMedia(t *testing.T) {
	inNewFolder(t)
	type chart struct {
		Title string
		File  media.File
	}
	draw := func(content string) (eval[chart], string) {
		file, err := media.New([]byte("%PDF-1.7\n" + content))
		require.NoError(t, err)
		return eval[chart]{answers: map[string]chart{"a": {"Sales", file}}}, "a." + file.SHA256()[:12] + ".pdf"
	}
	files := func() []string { return slices.Collect(maps.Keys(tree(t, "testdata/answers"))) }
	first, firstFile := draw("first")
	second, secondFile := draw("second")

	first.report(t, "1")
	assert.ElementsMatch(t, []string{"a.golden", firstFile}, files())
	assert.Equal(t, scenario.Pass, first.report(t, "").Verdict)
	changed := second.report(t, "")
	assert.Equal(t, scenario.Fail, changed.Verdict)
	assert.Equal(t, first.answers["a"], changed.Cases[0].Expected, "the scorer gets the saved bytes")

	second.report(t, "1")
	assert.ElementsMatch(t, []string{"a.golden", secondFile}, files())

	require.NoError(t, os.Remove("testdata/answers/"+secondFile))
	_, err := second.run(t, "")
	assert.ErrorContains(t, err, secondFile+" is missing")
	second.report(t, "1")
	assert.Equal(t, scenario.Pass, second.report(t, "").Verdict)
}
