package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	maxUnpacked = 256 << 20 // the library holds many times this in memory
	maxCells    = 10_000_000
)

var errTooManyCells = fmt.Errorf("it spans more than the limit of %d cells: "+
	"delete the empty rows and columns, or save the cases as CSV", maxCells)

// checkSize refuses a workbook that would not fit in memory. The library makes
// room for every cell up to the last, so a few far ones can stand for billions.
func checkSize(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	var size uint64
	for _, part := range archive.File {
		// The zip reader holds each part to the size that it claims.
		if size += min(part.UncompressedSize64, maxUnpacked+1); size > maxUnpacked {
			return fmt.Errorf("it unpacks to more than the limit of %d MiB: save the cases as CSV", maxUnpacked>>20)
		}
	}
	cells := 0
	for _, part := range archive.File {
		if !strings.HasSuffix(strings.ToLower(part.Name), ".xml") {
			continue
		}
		n, err := span(part)
		if err != nil {
			return damaged(err)
		}
		if cells += n; cells > maxCells {
			return errTooManyCells
		}
	}
	return nil
}

// span counts the rows of a sheet and their cells, with the gaps before each.
// Another part has none.
func span(part *zip.File) (int, error) {
	r, err := part.Open()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	d := xml.NewDecoder(r)
	var row, column, cells int
	for inSheet := false; row+cells <= maxCells; {
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) || err != nil && !inSheet {
			break
		} else if err != nil {
			return 0, err
		}
		start, ok := token.(xml.StartElement)
		switch {
		case !ok:
		case !inSheet && start.Name.Local != "worksheet":
			return 0, nil
		case start.Name.Local == "row":
			given, _ := strconv.Atoi(reference(start))
			row, column = max(row+1, min(given, maxCells+1)), 0
		case start.Name.Local == "c":
			given, _, _ := excelize.CellNameToCoordinates(reference(start))
			step := max(1, given-column)
			column, cells = column+step, cells+step
		}
		inSheet = inSheet || ok
	}
	return row + cells, nil
}

func reference(element xml.StartElement) string {
	for _, a := range element.Attr {
		if a.Name.Local == "r" {
			return a.Value
		}
	}
	return ""
}
