// Package xlsx lets labtest.Load read Excel workbooks, .xlsx and .xlsm. Import it
// for that effect alone:
//
//	import _ "github.com/golabtest/go-labtest/contrib/xlsx"
//
// A sheet then loads by the same rules as CSV, and the line in a message is the
// number of the row. The sheet is the only visible one that has the columns, or
// the one that labtest.Within names.
//
// A cell reads as it is shown: 0.5 formatted as a percentage is "50%", and a
// formula is its result. A cell that is merged down a column gives its text to
// each of those rows. A date in Excel's default format, which each computer shows
// in its own way, reads as 2026-03-01. Hidden rows and columns are read too.
//
// A workbook may unpack to 256 MiB, and span 10 million cells.
package xlsx
