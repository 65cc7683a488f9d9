package datafile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/files/tablefile"
)

// unpack reads a format whose reader is in the contrib module.
func (f *File) unpack(r io.Reader) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return f.unreadable(err)
	}
	const missing = `to read this format, add: import _ "github.com/golabtest/go-labtest/contrib/%s"`
	switch {
	case f.format == Workbook && tablefile.ReadWorkbook == nil:
		return f.Errorf(0, missing, "xlsx")
	case f.format == Parquet && tablefile.ReadParquet == nil:
		return f.Errorf(0, missing, "parquet")
	case strings.HasPrefix(string(data[:min(len(data), 64)]), "version https://git-lfs"):
		err = errors.New("this is a Git LFS pointer: run git lfs pull")
	case f.format == Workbook:
		f.sheets, err = tablefile.ReadWorkbook(data)
	default:
		f.format = JSONLines
		f.Text, err = tablefile.ReadParquet(data)
	}
	if err != nil {
		return f.Errorf(0, "%v", err)
	}
	return nil
}

// readWorkbook reads the sheet that Within names, or else the only one with cases.
func (f *File) readWorkbook(m *mapper, row rowFunc) error {
	var names, shown, fitting []string
	for _, sheet := range f.sheets {
		names = append(names, sheet.Name)
		head := sheetTable(sheet).start()
		if sheet.Hidden || len(head.head) == 0 && sheet.Err == nil {
			continue
		}
		shown = append(shown, sheet.Name)
		if _, at := findHeader(m, []table{head}); at >= 0 || m.positional() {
			fitting = append(fitting, sheet.Name)
		}
	}
	chosen := m.Within
	switch {
	case chosen != "":
	case len(shown) == 0:
		return nil
	case len(fitting) > 1:
		return f.Errorf(0, "several sheets could be the cases, %s: choose one with labtest.Within", quoteAll(fitting))
	default:
		chosen = slices.Concat(fitting, shown)[0]
	}
	i := indexOf(names, chosen)
	if i < 0 {
		return f.Errorf(0, "there is no sheet %s among %s", quote(chosen), quoteAll(names))
	} else if err := f.sheets[i].Err; err != nil {
		return f.Errorf(0, "sheet %s: %v", quote(names[i]), err)
	}
	return f.readTable(m, []table{sheetTable(f.sheets[i]).start()}, row)
}

func sheetTable(sheet tablefile.Sheet) table {
	width := 0
	for _, cells := range sheet.Rows {
		width = max(width, len(trimRow(cells)))
	}
	return table{sheetWidth: width, rows: func(yield func(tableRow) bool) {
		for i, cells := range sheet.Rows {
			for j, text := range cells {
				cells[j] = strings.TrimSpace(lineFeeds(text))
			}
			if !yield(tableRow{cells: trimRow(cells), width: width, line: i + 1, next: i + 2}) {
				return
			}
		}
	}}
}
