package golden

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/golabtest/go-labtest/internal/text/safetext"
)

const (
	maxDiffLines = 100
	maxLineBytes = 300
)

// plain undoes what a checkout or an editor does to a text file.
func plain(text string) string {
	text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), text) // neither of the two can fail
	return strings.ReplaceAll(text, "\r\n", "\n")
}

func diffText(want, got string) string { return diffLines(plain(want), plain(got)) }

func diffBytes(want, got string) string {
	switch {
	case want == got:
		return ""
	case strings.ReplaceAll(want, "\r\n", "\n") == strings.ReplaceAll(got, "\r\n", "\n"):
		return "only the line endings differ; if git changed them, mark the file -text in .gitattributes"
	case utf8.ValidString(want) && utf8.ValidString(got) && !strings.Contains(want+got, "\x00"):
		return diffLines(want, got)
	}
	at := commonPrefix(want, got)
	return fmt.Sprintf("first difference at offset %d\n  golden (%d bytes): % .16x\n  actual (%d bytes): % .16x",
		at, len(want), want[at:], len(got), got[at:])
}

func diffLines(want, got string) string {
	if want == got {
		return ""
	}
	return shorten(udiff.Unified("golden", "actual", want, got)) + hint(want, got)
}

// shorten keeps a diff to a screen or two.
func shorten(diff string) string {
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	if more := len(lines) - maxDiffLines; more > 0 {
		lines = append(lines[:maxDiffLines], fmt.Sprintf("... and %d more lines", more))
	}
	for i, line := range lines {
		lines[i] = safetext.Clip(line, maxLineBytes)
	}
	return strings.Join(lines, "\n")
}

var unseen = regexp.MustCompile(`[\s\pZ\p{Cf}]`)

// looks returns what the eye takes from a line.
func looks(line string) string { return norm.NFC.String(unseen.ReplaceAllString(line, "")) }

// hint points at a first difference that the diff does not make plain: one in
// invisible characters or in a long line.
func hint(want, got string) string {
	if strings.TrimRight(want, "\n") == strings.TrimRight(got, "\n") {
		return "\nonly the newlines at the end differ; an editor may have added or removed one"
	}
	at := commonPrefix(want, got)
	start := strings.LastIndexByte(want[:at], '\n') + 1
	wantLine, _, _ := strings.Cut(want[start:], "\n")
	gotLine, _, _ := strings.Cut(got[start:], "\n")
	quoted := "%.70q"
	if looks(wantLine) == looks(gotLine) {
		quoted = "%+.70q"
	} else if max(len(wantLine), len(gotLine)) <= maxLineBytes {
		return ""
	}
	from := max(0, at-start-30)
	for from > 0 && !utf8.RuneStart(wantLine[from]) {
		from--
	}
	return fmt.Sprintf("\nfirst difference in line %d\n  golden: "+quoted+"\n  actual: "+quoted,
		1+strings.Count(want[:at], "\n"), wantLine[from:], gotLine[from:])
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
