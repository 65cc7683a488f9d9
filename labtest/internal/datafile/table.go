package datafile

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// How many rows that are not blank are searched for the header.
const headRows = 30

// A table is a sheet of a workbook, or text as one separator splits it.
type table struct {
	rows       iter.Seq[tableRow] // may reuse the cells of a row for the next
	head       []tableRow         // the first that are not blank
	separator  byte
	sheetWidth int
}

type tableRow struct {
	cells      []string // less blank ones at the end
	width      int      // with them
	line, next int      // where it starts, and where the next one does
	err        error
}

// filled counts the cells that are not blank, in a row of a table's head.
func (r tableRow) filled() (n int) {
	for _, text := range r.cells {
		if text != "" {
			n++
		}
	}
	return n
}

func trimRow(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// start returns t with its head read.
func (t table) start() table {
	for row := range t.rows {
		row.cells = slices.Clone(row.cells)
		for i, text := range row.cells {
			row.cells[i] = strings.TrimSpace(text)
		}
		if len(row.cells) > 0 || row.err != nil {
			t.head = append(t.head, row)
		}
		if len(t.head) == headRows {
			break
		}
	}
	return t
}

func (f *File) readSeparated(m *mapper, row rowFunc) error {
	if m.Within != "" {
		return f.Errorf(0, "labtest.Within(%q) needs a file that is one JSON or YAML object", m.Within)
	}
	separators := ",;\t"
	if f.format == TSV {
		separators = "\t,;"
	}
	var tables []table
	for _, separator := range []byte(separators) {
		tables = append(tables, table{rows: splitRows(f.Text, separator), separator: separator}.start())
	}
	return f.readTable(m, tables, row)
}

// readTable reads the one of tables that the layout fits.
func (f *File) readTable(m *mapper, tables []table, row rowFunc) error {
	if slices.ContainsFunc(tables, func(t table) bool { return len(t.head) == 0 }) {
		return nil
	}
	if m.positional() {
		return f.readNumbered(m, tables, row)
	}
	t, at := findHeader(m, tables)
	if at < 0 {
		widest := slices.MaxFunc(tables, func(a, b table) int { return a.head[0].filled() - b.head[0].filled() })
		first := widest.head[0]
		if first.err != nil {
			return f.Errorf(first.line, "%v", first.err)
		}
		return f.Errorf(first.line, `%v; without a header, number the columns: labtest.Fields("1", "2")`,
			m.noInput(first.cells))
	}
	header, above := t.head[at], t.head[max(at-1, 0)]
	// What is as wide as the header, and not set off from it, may well be a case.
	if at > 0 && above.next == header.line && above.filled() >= header.filled() && !isRemark(above) {
		return f.Errorf(above.line, "this row is above the header on line %d: "+
			"move it below or, if it is a title, put a blank line after it", header.line)
	}
	for _, title := range t.head[:at] {
		f.Skipped = append(f.Skipped, title.line)
	}
	return f.tableRows(m, t, header, row)
}

func isRemark(row tableRow) bool {
	return strings.HasPrefix(row.cells[0], "#") || strings.HasPrefix(row.cells[0], "sep=")
}

// findHeader returns the first row that names the input and the expected output
// or, failing that, the input alone, as a title such as "Prompt,v3" may too.
func findHeader(m *mapper, tables []table) (found table, at int) {
	both := func(cells []string) bool { return m.hasInput(cells) && m.hasExpected(cells) }
	for _, fits := range []func([]string) bool{both, m.hasInput} {
		at = -1
		for _, t := range tables {
			i := slices.IndexFunc(t.head, func(r tableRow) bool { return fits(r.cells) })
			if i >= 0 && (at < 0 || t.head[i].line < found.head[at].line) {
				found, at = t, i
			}
		}
		if at >= 0 {
			break
		}
	}
	return found, at
}

// readNumbered reads a table whose columns were chosen by position, so that its
// first row is a case unless it plainly names those columns.
func (f *File) readNumbered(m *mapper, tables []table, row rowFunc) error {
	// The separator is the one that splits most rows as it does the last.
	need := max(position(m.Input), position(m.Expected))
	even := func(t table) (n int) {
		for _, r := range t.head {
			if r.width == t.head[len(t.head)-1].width && r.width >= need {
				n++
			}
		}
		return n
	}
	t := slices.MaxFunc(tables, func(a, b table) int { return even(a) - even(b) })
	switch first := t.head[0]; {
	case first.err != nil:
		return f.Errorf(first.line, "%v", first.err)
	case first.width < need:
		return f.Errorf(first.line,
			"this row has no column %d: without a header every row is a case, so remove any title", need)
	case m.namesPositions(first.cells):
		return f.tableRows(m, t, first, row)
	}
	return f.tableRows(m, t, tableRow{cells: make([]string, t.head[0].width)}, row)
}

// tableRows reads the rows below a header, whose line is 0 if there is none.
func (f *File) tableRows(m *mapper, t table, header tableRow, row rowFunc) error {
	// In a sheet, a cell past the header is no sign of a row that was split wrongly.
	members := make([]member, max(len(header.cells), t.sheetWidth))
	for i := range members {
		members[i].key = cmp.Or(cellAt(header.cells, i), strconv.Itoa(i+1))
	}
	model, least := "the first row", len(members)
	if header.line > 0 {
		p, err := m.planFor(members)
		if err != nil {
			return f.Errorf(header.line, "%v", err)
		}
		model, least = "the header", p.width()
	}
	spare := 16*len(f.Text) + maxColumns // bounds the blanks that short rows of text stand for
	for r := range t.rows {
		switch {
		case r.line <= header.line:
			continue
		case r.err != nil:
			return f.Errorf(r.line, "%v", r.err)
		case len(r.cells) == 0:
			continue
		case header.line > 0 && len(r.cells) > 1 && sameNames(r.cells, header.cells):
			if !slices.EqualFunc(r.cells, header.cells, strings.EqualFold) {
				return f.Errorf(r.line, "this row repeats the header in another order: "+
					"give the rows below it a file of their own, or the same order")
			}
			f.Skipped = append(f.Skipped, r.line)
			continue
		case len(r.cells) > len(members):
			return f.Errorf(r.line, "this row has %d cells and %s has %d: if a cell holds %q, %s",
				len(r.cells), model, len(members), t.separator, howToQuote)
		case r.width < least || spare < 0:
			return f.Errorf(r.line, "this row has only %d of the %d cells of %s: "+
				"add a %q for each blank one, or quote a cell that spans lines",
				r.width, len(members), model, t.separator)
		}
		spare -= len(members) - r.width
		for i := range members {
			members[i].Value = Value{kind: cell, text: cellAt(r.cells, i)}
		}
		if err := row(r.line, members); err != nil {
			return err
		}
	}
	return nil
}

func cellAt(cells []string, i int) string {
	if i < len(cells) {
		return cells[i]
	}
	return ""
}

// sameNames reports whether a row holds the header's names, in any order and letter case.
func sameNames(row, header []string) bool {
	// Nearly every row is told apart by one cell, which saves sorting it.
	isLastName := func(text string) bool { return strings.EqualFold(text, header[len(header)-1]) }
	if len(row) != len(header) || !slices.ContainsFunc(row, isLastName) {
		return false
	}
	sorted := func(cells []string) []string {
		return slices.Sorted(strings.SplitSeq(strings.ToLower(strings.Join(cells, "\x00")), "\x00"))
	}
	return slices.Equal(sorted(row), sorted(header))
}
