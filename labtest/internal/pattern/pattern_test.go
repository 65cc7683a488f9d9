package pattern_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

func TestAgreesWithAnAnchoredRegexp(t *testing.T) {
	for name, expr := range map[string]string{
		"alternatives with a prefix": `ab|abb1|a `,
		"any case":                   `(?i)ab ?é`,
		"a word boundary":            `\bab?\b ?`,
		"the start of the text":      `(?:^| )1`,
		"the end of the text":        `a(?: |$)`,
		"classes and repeats":        `\pL{2}[^a]*\d+`,
	} {
		t.Run(name, func(t *testing.T) {
			starts, ends := pattern.AtStart(expr), pattern.AtEnd(expr)
			start, end := regexp.MustCompile(`^(?:`+expr+`)`), regexp.MustCompile(`(?:`+expr+`)$`)
			rapid.Check(t, func(t *rapid.T) {
				pieces := rapid.SampledFrom([]string{"a", "b", "ab", "AB", "é", "1", " ", "\xff"})
				text := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), "")
				require.Equal(t, start.MatchString(text), starts(text))
				require.Equal(t, end.MatchString(text), ends(text))
			})
		})
	}
}

func TestOnlyTheEdgeOfATextIsRead(t *testing.T) {
	text := "a" + strings.Repeat(" ", 1000) + "b"
	assert.False(t, pattern.AtStart(`a *b`)(text))
	assert.False(t, pattern.AtEnd(`a *b`)(text))
	assert.True(t, pattern.AtEnd(` +b`)(text))
}
