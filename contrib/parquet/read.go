package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/golabtest/go-labtest/internal/files/tablefile"
)

func init() { tablefile.ReadParquet = read }

const (
	maxUnpacked = 1 << 30
	maxValues   = 50_000_000
)

var errTooLarge = fmt.Errorf("it unpacks to more than the limit of %d MiB or %d values: split it",
	maxUnpacked>>20, maxValues)

func read(data []byte) (text string, err error) {
	defer func() {
		if fault := recover(); fault != nil { // the library trusts a file's structure
			err = damaged(fmt.Errorf("%v", fault))
		}
	}()
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return "", damaged(err)
	}
	if tooLarge(file) {
		return "", errTooLarge
	}
	root, err := newField(file.Root(), 0)
	if err != nil {
		return "", err
	}

	reader := parquet.NewReader(file)
	defer reader.Close()
	var lines strings.Builder
	var w rowWriter
	rows, count := make([]parquet.Row, 1), int64(0)
	for err == nil {
		var n int
		if n, err = reader.ReadRows(rows); n == 0 {
			continue
		}
		// A dictionary can make one long text stand for any number of copies.
		if w.row(root, rows[0], maxUnpacked-lines.Len()); w.full() {
			return "", errTooLarge
		}
		lines.Write(w.out)
		count++
	}
	if !errors.Is(err, io.EOF) {
		return "", damaged(err)
	} else if count != file.NumRows() {
		return "", damaged(fmt.Errorf("found %d of its %d rows", count, file.NumRows()))
	}
	return lines.String(), nil
}

func damaged(cause error) error {
	return fmt.Errorf("this is no Parquet file, or it is damaged or cut short: %w", cause)
}

// tooLarge goes by what the file says of itself, before anything is unpacked.
func tooLarge(file *parquet.File) bool {
	var size, values float64 // which cannot overflow
	for _, group := range file.Metadata().RowGroups {
		for _, column := range group.Columns {
			size += float64(max(column.MetaData.TotalUncompressedSize, 0))
			values += float64(max(column.MetaData.NumValues, 0))
		}
	}
	return size > maxUnpacked || values > maxValues
}
