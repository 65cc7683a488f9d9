package explain

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/golabtest/go-labtest/internal/text/safetext"
)

const (
	indent     = "    "
	labelWidth = len("expected: ")
	fieldBytes = 400
	fieldLines = 12
	leastRoom  = 24 // columns for a text, however narrow the terminal
)

// columns returns how much of a terminal's line a character takes.
func columns(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

func widthOf(text string) (n int) {
	for _, r := range text {
		n += columns(r)
	}
	return n
}

// fit returns a text as one safe line of at most room columns. It cuts out the
// middle, since an answer tends to come last.
func fit(text string, room int) string {
	const gap = " ... "
	line := []rune(safetext.Line(strings.Join(strings.Fields(safetext.Clip(text, 64*room)), " ")))
	if widthOf(string(line)) <= room {
		return string(line)
	}
	head, tail, left := 0, len(line), room-len(gap)
	for left-columns(line[head]) >= room*2/5 {
		left, head = left-columns(line[head]), head+1
	}
	for left-columns(line[tail-1]) >= 0 {
		left, tail = left-columns(line[tail-1]), tail-1
	}
	return strings.TrimSpace(string(line[:head])) + gap + strings.TrimSpace(string(line[tail:]))
}

// Field returns a labelled text that follows the title of a case, from a newline on.
// It takes one line if the options have a width.
func (o Options) Field(label, text string) string {
	if o.Width > 0 && !o.All {
		return labelled(label, []string{fit(text, o.room(label))})
	}
	return labelled(label, o.block(text, fieldBytes))
}

// longField is Field for a text whose lines are kept whole, because it may hold a
// diff, a stack or a command to copy.
func (o Options) longField(label, text string) string {
	return labelled(label, o.block(text, 3*fieldBytes))
}

// reason returns why a case is wrong. One in several lines is laid out already, as a
// diff is; any other is folded to the width.
func (o Options) reason(text string) string {
	const mostLines = 3
	if o.Width <= 0 || o.All || strings.Contains(text, "\n") {
		return o.longField("reason", text)
	}
	room := o.room("reason")
	var lines []string
	for word := range strings.SplitSeq(fit(text, mostLines*room), " ") {
		if last := len(lines) - 1; last >= 0 && widthOf(lines[last]+" "+word) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, fit(word, room))
		}
	}
	return labelled("reason", lines)
}

func (o Options) room(label string) int {
	return max(o.Width-len(indent)-max(labelWidth, widthOf(label)+2), leastRoom)
}

// block returns the safe lines of a text, cut to a size that a screen can take.
func (o Options) block(text string, bytes int) []string {
	if !o.All {
		text = safetext.Clip(text, bytes)
	}
	lines := strings.Split(strings.TrimRight(safetext.Block(text), "\n"), "\n")
	if cut := len(lines) - fieldLines; cut > 1 && !o.All {
		lines = slices.Replace(lines, fieldLines*2/3, fieldLines*2/3+cut, fmt.Sprintf("[... %d lines ...]", cut))
	}
	return lines
}

func labelled(label string, lines []string) string {
	text := strings.Join(lines, "\n"+indent+strings.Repeat(" ", labelWidth))
	if strings.TrimSpace(text) == "" {
		text = "(empty)"
	}
	return fmt.Sprintf("\n%s%-*s %s", indent, labelWidth-1, label+":", text)
}

// Filled returns the columns that have anything in them below the first row.
func Filled(rows [][]string) (filled []int) {
	for i := range rows[0] {
		if slices.ContainsFunc(rows[1:], func(row []string) bool { return row[i] != "" }) {
			filled = append(filled, i)
		}
	}
	return filled
}

// Table returns rows of safe text in columns under the first, which names them. A
// column that is empty is left out. Style, which may be nil, colours a cell.
func Table(rows [][]string, style func(row, column int, cell string) string) (lines []string) {
	if len(rows) < 2 {
		return nil
	}
	filled, widths := Filled(rows), make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], widthOf(cell))
		}
	}
	for n, row := range rows {
		var line strings.Builder
		for _, i := range filled {
			cell := row[i]
			gap := strings.Repeat(" ", widths[i]+2-widthOf(cell))
			if style != nil && cell != "" {
				cell = style(n, i, cell)
			}
			line.WriteString(cell + gap)
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines
}
