// Package tablefile is where the packages of the contrib module leave their
// readers for labtest.Load. They cannot import labtest/internal, and labtest
// must not import their dependencies.
package tablefile

// A Sheet is one table of a workbook.
type Sheet struct {
	Name   string
	Hidden bool
	Rows   [][]string // from row 1, with each cell as it is shown
	Err    error      // why Rows is not whole, which matters only if this is the sheet to load
}

// Each reader is nil until its package is imported, whose init sets it.
var (
	// ReadWorkbook returns the sheets of an .xlsx file.
	ReadWorkbook func(data []byte) ([]Sheet, error)
	// ReadParquet returns a .parquet file as JSON Lines, with an object for each row.
	ReadParquet func(data []byte) (string, error)
)
