package datafile

import (
	"errors"
	"iter"
	"strings"
)

const howToQuote = `put the cell in double quotes and double each quote inside it, as in "{""a"":1,""b"":2}"`

var (
	errOpenQuote  = errors.New("a quote is never closed: " + howToQuote)
	errAfterQuote = errors.New("text follows a closing quote: " + howToQuote)
	errSplitJSON  = errors.New("a separator splits a cell that holds JSON: " + howToQuote)
)

// A cellReader splits text whose lines end in \n into rows, by RFC 4180. Unlike
// encoding/csv it drops the spaces round a cell while keeping those in quotes,
// and takes a quote inside a cell as text without letting an unclosed one
// swallow the rows that follow.
type cellReader struct {
	rest      string
	line      int // of rest
	separator byte
}

// splitRows returns the rows of text. After an error it goes on at the next line.
func splitRows(text string, separator byte) iter.Seq[tableRow] {
	return func(yield func(tableRow) bool) {
		var cells []string
		for r := (cellReader{text, 1, separator}); r.rest != ""; {
			row := tableRow{line: r.line}
			if cells, row.err = r.row(cells[:0]); row.err != nil {
				line, _, _ := strings.Cut(r.rest, "\n")
				r.advance(len(line) + 1)
			}
			row.cells, row.width, row.next = trimRow(cells), len(cells), r.line
			if !yield(row) {
				return
			}
		}
	}
}

// row appends the cells of the next row. After an error the reader has not moved.
func (r *cellReader) row(cells []string) ([]string, error) {
	for rest := r.rest; ; rest = rest[1:] {
		text, after, err := r.cell(rest)
		if err != nil {
			return nil, err
		}
		if cells, rest = append(cells, text), after; len(cells) > 2*maxColumns { // a spreadsheet may pad to 16,384
			return nil, errTooWide
		}
		if rest == "" || rest[0] == '\n' {
			r.advance(len(r.rest) - len(rest) + 1)
			return cells, nil
		}
	}
}

func (r *cellReader) advance(n int) {
	n = min(n, len(r.rest))
	r.line += strings.Count(r.rest[:n], "\n")
	r.rest = r.rest[n:]
}

// cell returns the cell at the start of s, and s from the separator or line end on.
func (r *cellReader) cell(s string) (text, rest string, err error) {
	end := 0
	for end < len(s) && s[end] != r.separator && s[end] != '\n' {
		end++
	}
	text, rest = strings.TrimSpace(s[:end]), s[end:]
	if !strings.HasPrefix(text, `"`) {
		if rest != "" && rest[0] == r.separator && opensJSON(text) {
			return "", "", errSplitJSON
		}
		return text, rest, nil
	}
	body := s[strings.IndexByte(s, '"')+1:]
	closing := closingQuote(body)
	if closing < 0 {
		return "", "", errOpenQuote
	}
	after := body[closing+1:]
	for after != "" && after[0] != r.separator && (after[0] == ' ' || after[0] == '\t') {
		after = after[1:]
	}
	if after == "" || after[0] == r.separator || after[0] == '\n' {
		return strings.ReplaceAll(body[:closing], `""`, `"`), after, nil
	}
	if r.separator == '\t' && len(after) > len(rest) {
		return text, rest, nil // much TSV is never quoted, and this text merely starts with a quotation
	}
	return "", "", errAfterQuote
}

func closingQuote(s string) int {
	for i := 0; ; i += 2 {
		n := strings.IndexByte(s[i:], '"')
		if n < 0 {
			return -1
		}
		if i += n; !strings.HasPrefix(s[i+1:], `"`) {
			return i
		}
	}
}

// opensJSON reports whether text starts a JSON object or list and does not end it.
func opensJSON(text string) bool {
	inner := strings.TrimLeft(text, "[{ ")
	return len(inner) < len(text) && strings.HasPrefix(inner, `"`) &&
		strings.Count(text, "{")+strings.Count(text, "[") > strings.Count(text, "}")+strings.Count(text, "]")
}
