package datafile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// How many rows that are not blank are searched for the header.
const headRows = 30

// A tableRow is one of the first rows of a table, as one separator splits it.
type tableRow struct {
	cells  []string // less blank ones at the end
	width  int      // with them
	filled int      // cells that are not blank
	line   int
	err    error
	after  cellReader
}

func trimRow(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func (f *File) head(separator byte) []tableRow {
	var rows []tableRow
	for r := (cellReader{f.text, 1, separator}); r.rest != "" && len(rows) < headRows; {
		row := tableRow{line: r.line}
		if row.cells, row.err = r.row(nil); row.err != nil {
			r.skipLine()
		}
		row.width, row.cells, row.after = len(row.cells), trimRow(row.cells), r
		for i, text := range row.cells {
			if row.cells[i] = strings.TrimSpace(text); row.cells[i] != "" {
				row.filled++
			}
		}
		if row.filled > 0 || row.err != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

func (f *File) readTable(m *mapper, row rowFunc) error {
	f.text = strings.ReplaceAll(strings.ReplaceAll(f.text, "\r\n", "\n"), "\r", "\n")
	separators := ",;\t"
	if FormatOf(f.path) == TSV {
		separators = "\t,;"
	}
	var heads [][]tableRow
	for _, separator := range []byte(separators) {
		head := f.head(separator)
		if len(head) == 0 {
			return nil
		}
		heads = append(heads, head)
	}
	if m.positional() {
		return f.readNumbered(m, heads, row)
	}
	head, at := findHeader(m, heads)
	if at < 0 {
		widest := slices.MaxFunc(heads, func(a, b []tableRow) int { return a[0].filled - b[0].filled })[0]
		if widest.err != nil {
			return f.errorf(widest.line, "%w", widest.err)
		}
		return f.errorf(widest.line, `%w; without a header, number the columns: labtest.Fields("1", "2")`, m.noInput(widest.cells))
	}
	header := head[at]
	// What is as wide as the header, and not set off from it, may well be a case.
	if above := head[max(at-1, 0)]; at > 0 && above.filled >= header.filled && above.after.line == header.line && !isRemark(above) {
		return f.errorf(above.line, "this row is above the header on line %d: move it below or, if it is a title, put a blank line after it", header.line)
	}
	for _, title := range head[:at] {
		f.Skipped = append(f.Skipped, title.line)
	}
	return f.tableRows(m, header.after, header, row)
}

func isRemark(row tableRow) bool {
	return strings.HasPrefix(row.cells[0], "#") || strings.HasPrefix(row.cells[0], "sep=")
}

// findHeader returns the first row that names the input and the expected output
// or, failing that, the input alone, as a title such as "Prompt,v3" may too.
func findHeader(m *mapper, heads [][]tableRow) (head []tableRow, at int) {
	both := func(cells []string) bool { return m.hasInput(cells) && m.hasExpected(cells) }
	for _, fits := range []func([]string) bool{both, m.hasInput} {
		at = -1
		for _, rows := range heads {
			i := slices.IndexFunc(rows, func(r tableRow) bool { return fits(r.cells) })
			if i >= 0 && (at < 0 || rows[i].line < head[at].line) {
				head, at = rows, i
			}
		}
		if at >= 0 {
			break
		}
	}
	return head, at
}

// readNumbered reads a table whose columns were chosen by position, so that its
// first row is a case unless it plainly names those columns.
func (f *File) readNumbered(m *mapper, heads [][]tableRow, row rowFunc) error {
	// The separator is the one that splits most rows as it does the last.
	need := max(position(m.Input), position(m.Expected))
	even := func(rows []tableRow) (n int) {
		for _, r := range rows {
			if r.width == rows[len(rows)-1].width && r.width >= need {
				n++
			}
		}
		return n
	}
	head := slices.MaxFunc(heads, func(a, b []tableRow) int { return even(a) - even(b) })
	switch first := head[0]; {
	case first.err != nil:
		return f.errorf(first.line, "%w", first.err)
	case first.width < need:
		return f.errorf(first.line, "this row has no column %d: without a header every row is a case, so remove any title", need)
	case m.namesPositions(first.cells):
		return f.tableRows(m, first.after, first, row)
	}
	numbered := tableRow{cells: make([]string, head[0].width)}
	return f.tableRows(m, cellReader{f.text, 1, head[0].after.separator}, numbered, row)
}

// tableRows reads the rows below a header, whose line is 0 if there is none.
func (f *File) tableRows(m *mapper, r cellReader, header tableRow, row rowFunc) (err error) {
	members := make([]member, len(header.cells))
	for i, name := range header.cells {
		members[i].key = cmp.Or(name, strconv.Itoa(i+1))
	}
	model, least := "the first row", len(members)
	if header.line > 0 {
		p, err := m.planFor(members)
		if err != nil {
			return f.errorf(header.line, "%w", err)
		}
		model, least = "the header", p.width()
	}
	var cells []string
	for spare := 16*len(f.text) + maxColumns; r.rest != ""; { // bounds the blanks that short rows stand for
		line := r.line
		if cells, err = r.row(cells[:0]); err != nil {
			return f.errorf(line, "%w", err)
		}
		filled := trimRow(cells)
		switch {
		case len(filled) == 0:
			continue
		case header.line > 0 && len(filled) > 1 && sameNames(filled, header.cells):
			if !slices.EqualFunc(filled, header.cells, strings.EqualFold) {
				return f.errorf(line, "this row repeats the header in another order: give the rows below it a file of their own, or the same order")
			}
			f.Skipped = append(f.Skipped, line)
			continue
		case len(filled) > len(members):
			return f.errorf(line, "this row has %d cells and %s has %d: if a cell holds %q, %s", len(filled), model, len(members), r.separator, howToQuote)
		case len(cells) < least || spare < 0:
			return f.errorf(line, "this row has only %d of the %d cells of %s: add a %q for each blank one, or quote a cell that spans lines", len(cells), len(members), model, r.separator)
		}
		spare -= len(members)
		for i := range members {
			members[i].Value = Value{kind: cell}
			if i < len(filled) {
				members[i].text = filled[i]
			}
		}
		if err := row(line, members); err != nil {
			return err
		}
	}
	return nil
}

// sameNames reports whether a row holds the header's names, in any order and letter case.
func sameNames(row, header []string) bool {
	// Nearly every row is told apart by one cell, which saves sorting it.
	if len(row) != len(header) || !slices.ContainsFunc(row, func(text string) bool { return strings.EqualFold(text, header[len(header)-1]) }) {
		return false
	}
	sorted := func(cells []string) []string {
		return slices.Sorted(strings.SplitSeq(strings.ToLower(strings.Join(cells, "\x00")), "\x00"))
	}
	return slices.Equal(sorted(row), sorted(header))
}
