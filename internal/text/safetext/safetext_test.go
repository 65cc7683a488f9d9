package safetext_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/text/safetext"
)

func TestEscapes(t *testing.T) {
	const text = "a\x1b[2J\x16\x00\xff\u009b\u202e é\uFFFD\tb\r\nc\r"
	assert.Equal(t, `a\x1b[2J\x16\x00\xff\u009b\u202e é`+"\uFFFD"+`\tb\r\nc\r`, safetext.Line(text))
	assert.Equal(t, `a\x1b[2J\x16\x00\xff\u009b\u202e é`+"\uFFFD\tb\nc"+`\r`, safetext.Block(text))
}

func TestNoLineIsACommand(t *testing.T) {
	for name, row := range map[string]struct{ text, want string }{
		"GitHub":            {"::error::boom", `:\x3aerror::boom`},
		"indented":          {"\u00a0 ::add-mask::a", "\u00a0 :\\x3aadd-mask::a"},
		"GitHub's old form": {"see ##[error]boom", `see ##\x5berror]boom`},
		"Azure":             {"a ##vso[task.complete]", `a ##vso\x5btask.complete]`},
		"TeamCity":          {"##teamcity[buildStatus]", `##teamcity\x5bbuildStatus]`},
		"ordinary text":     {"## Use std::sort --- or [not]", "## Use std::sort --- or [not]"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, row.want, safetext.Line(row.text))
			assert.Equal(t, "a\n"+row.want, safetext.Block("a\r\n"+row.text))
			assert.Equal(t, row.want, safetext.Block(row.want), "a second pass changes nothing")
		})
	}
}

func TestClipKeepsBothEndsAndWholeRunes(t *testing.T) {
	assert.Equal(t, "short", safetext.Clip("short", 3))
	assert.Equal(t, "世 [... 294 bytes ...] 世", safetext.Clip(strings.Repeat("世", 100), 9))
}

func TestShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
	for _, word := range []string{"", "plain/x=1", "a b", "it's $HOME `x` \"q\" \\ *", "~"} {
		out, err := exec.Command("sh", "-c", "printf %s "+safetext.Shell(word)).Output()
		require.NoError(t, err)
		assert.Equal(t, word, string(out))
	}
}

func TestFileNamesAreDistinctOnAnyDisk(t *testing.T) {
	seen := map[string]string{}
	long := strings.Repeat("x", 300)
	for _, name := range []string{
		"a/b", "a_b", "A_B", "a b", "", ".", "..", "con", "NUL.txt", "a.", "é", "e\u0301", long, long + "y",
	} {
		file := strings.ToLower(safetext.FileName(name))
		assert.NotContains(t, seen, file, "%q", name)
		seen[file] = name
	}
	assert.Equal(t, "refund-window", safetext.FileName("refund-window"))
	assert.NotEqual(t, "con", safetext.FileName("con"))
}

func FuzzInert(f *testing.F) {
	f.Add("../a\x1b\xff\n")
	f.Fuzz(func(t *testing.T, s string) {
		line, file := safetext.Line(safetext.Clip(s, 10)), safetext.FileName(s)
		assert.True(t, utf8.ValidString(line) && !strings.ContainsFunc(line, unicode.IsControl))
		assert.True(t, filepath.IsLocal(file) && len(file) < 100 && !strings.ContainsAny(file, `/\:*?"<>| `))
	})
}
