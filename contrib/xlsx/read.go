package xlsx

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/xuri/excelize/v2"

	"github.com/golabtest/go-labtest/internal/files/tablefile"
)

func init() { tablefile.ReadWorkbook = read }

func read(data []byte) (sheets []tablefile.Sheet, err error) {
	defer func() {
		if fault := recover(); fault != nil { // the library trusts a file's structure
			err = damaged(fmt.Errorf("%v", fault))
		}
	}()
	if err := checkSize(data); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked, // so no temporary files
		ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, damaged(err)
	}
	defer book.Close()
	showHoursAsExcel(book)
	for _, name := range book.GetSheetList() {
		visible, _ := book.GetSheetVisible(name)
		sheet := tablefile.Sheet{Name: name, Hidden: !visible}
		sheet.Rows, sheet.Err = readSheet(book, name)
		sheets = append(sheets, sheet)
	}
	return sheets, nil
}

func damaged(cause error) error {
	return fmt.Errorf("this is no workbook, or it is damaged or has a password: "+
		"open it, and save it as .xlsx without one (%w)", cause)
}

// showHoursAsExcel replaces two built-in formats, by which the library would show 9:30 as 09:30.
func showHoursAsExcel(book *excelize.File) {
	for builtIn, code := range map[int]string{20: "h:mm", 21: "h:mm:ss"} {
		ours, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		if err != nil {
			continue
		}
		styles := book.Styles.CellXfs.Xf
		for i := range styles {
			if id := styles[i].NumFmtID; id != nil && *id == builtIn {
				styles[i].NumFmtID = styles[ours].NumFmtID
			}
		}
	}
}

// readSheet returns what rows it can, even with an error.
func readSheet(book *excelize.File, name string) (rows [][]string, err error) {
	// GetRows would stop at a faulty row and report nothing.
	next, err := book.Rows(name)
	if err != nil {
		return nil, damaged(err)
	}
	defer next.Close()
	for width := 0; next.Next(); {
		cells, err := next.Columns()
		if err != nil {
			return rows, damaged(err)
		}
		// Each row is read as wide as the widest.
		if rows, width = append(rows, cells), max(width, len(cells)); len(rows) > maxCells/max(width, 1) {
			return rows, errTooManyCells
		}
	}
	if err := next.Error(); err != nil {
		return rows, damaged(err)
	}
	return rows, cmp.Or(calculate(book, name, rows), fillMerged(book, name, rows))
}

// calculate fills in the formulas that have no saved result, as in a workbook
// that a script wrote. Excel would show their results too.
func calculate(book *excelize.File, name string, rows [][]string) error {
	// Some scripts save every result as 0, and ask Excel to calculate on opening.
	props, _ := book.GetCalcProps()
	unsure := props.FullCalcOnLoad != nil && *props.FullCalcOnLoad
	for i, cells := range rows {
		for j, text := range cells {
			if text != "" && !unsure {
				continue
			}
			cell, _ := excelize.CoordinatesToCellName(j+1, i+1)
			if formula, _ := book.GetCellFormula(name, cell); formula == "" {
				continue
			}
			saved, _ := book.GetCellValue(name, cell, excelize.Options{RawCellValue: true})
			if saved != "" && saved != "0" {
				continue
			}
			result, err := book.CalcCellValue(name, cell)
			kind, _ := book.GetCellType(name, cell)
			if err == nil {
				cells[j] = result
			} else if kind != excelize.CellTypeFormula { // that kind's saved result is text, here empty
				return fmt.Errorf("the formula in %s has no saved result: "+
					"open the workbook and save it again (%w)", cell, err)
			}
		}
	}
	return nil
}

// fillMerged fills only downwards: what is merged across is one title or one answer.
func fillMerged(book *excelize.File, name string, rows [][]string) error {
	merged, err := book.GetMergeCells(name, true)
	if err != nil {
		return damaged(err)
	}
	for _, area := range merged {
		column, top, _ := excelize.CellNameToCoordinates(area.GetStartAxis())
		_, bottom, _ := excelize.CellNameToCoordinates(area.GetEndAxis())
		if top < 1 || top > len(rows) || column > len(rows[top-1]) {
			continue
		}
		for i := top; i < min(bottom, len(rows)); i++ {
			if len(rows[i]) == 0 {
				continue // the merged cells are one tall row
			}
			rows[i] = append(rows[i], make([]string, max(column-len(rows[i]), 0))...)
			rows[i][column-1] = rows[top-1][column-1]
		}
	}
	return nil
}
