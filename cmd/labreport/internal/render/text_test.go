package render_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/style"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
)

func TestOnlyATerminalGetsColour(t *testing.T) {
	report := &record.Report{Runs: []*record.Run{streamtest.Run("TestBot", "pww")}}
	report.Conclude()
	text, err := render.Reports.Named("text")
	require.NoError(t, err)
	var plain, coloured strings.Builder
	require.NoError(t, text.Write(&plain, report))
	require.NoError(t, text.Write(style.Writer{Writer: &coloured, Colour: true}, report))

	assert.Contains(t, coloured.String(), "\x1b[31;1mFAIL")
	assert.Equal(t, plain.String(), regexp.MustCompile(`\x1b\[[\d;]*m`).ReplaceAllString(coloured.String(), ""))
}
