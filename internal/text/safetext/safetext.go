// Package safetext keeps text from users and agents inert in a terminal, a test
// log, a command line and a file name.
package safetext

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s on one line, with control characters, characters that reorder
// text and invalid bytes written as Go escapes. So is one character of whatever
// a CI runner would take for a command.
func Line(s string) string { return escapeCommands(escape(s, "")) }

// Block is [Line], but keeps newlines and tabs.
func Block(s string) string {
	return escapeCommands(escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t"))
}

// command matches up to the character that escapeCommands escapes. GitHub obeys
// :: after any indentation. GitHub obeys ##[, Azure ##vso[ and TeamCity
// ##teamcity[ anywhere in a line.
var command = regexp.MustCompile(`(?m)^[\t\pZ\x{FEFF}]*::|##[A-Za-z]*\[`)

func escapeCommands(s string) string {
	if !strings.Contains(s, "::") && !strings.Contains(s, "##") {
		return s // much quicker than the pattern
	}
	return command.ReplaceAllStringFunc(s, func(found string) string {
		last := len(found) - 1
		return fmt.Sprintf(`%s\x%02x`, found[:last], found[last])
	})
}

func escape(s, keep string) string {
	var b strings.Builder
	done := 0
	for i, r := range s {
		if r >= ' ' && r <= '~' {
			continue
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		invalid := r == utf8.RuneError && size == 1
		active := r == 0xFFFE || r == 0xFFFF ||
			unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		if invalid || active && !strings.ContainsRune(keep, r) {
			quoted := strconv.QuoteToASCII(s[i : i+size])
			b.WriteString(s[done:i])
			b.WriteString(quoted[1 : len(quoted)-1])
			done = i + size
		}
	}
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}

// Clip shortens s to about limit bytes by cutting out its middle, since both
// the start and the end of an answer tend to matter. It says how much it cut.
func Clip(s string, limit int) string {
	const slack = 24 // the note about the cut is this long itself
	if len(s) <= limit+slack {
		return s
	}
	head, tail := runeStart(s, limit*3/5), runeStart(s, len(s)-limit*2/5)
	return fmt.Sprintf("%s [... %d bytes ...] %s", s[:head], tail-head, s[tail:])
}

func runeStart(s string, i int) int {
	for back := 0; back < utf8.UTFMax-1 && i > 0 && i < len(s) && !utf8.RuneStart(s[i]); back++ {
		i--
	}
	return i
}

// Shell returns s as one word of a POSIX shell command.
func Shell(s string) string {
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./=:,@+-"
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
