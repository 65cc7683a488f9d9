// Package datafile reads the files in which people keep datasets: JSON, JSON
// Lines, CSV, TSV and YAML. Each format yields rows of named values, a [Layout]
// says which value plays which role, and [Value.Decode] gives it a Go type.
package datafile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/golabtest/go-labtest/internal/files/tablefile"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/labtest/media"
)

const (
	maxBytes     = 1 << 30
	maxYAMLBytes = 16 << 20
	maxValues    = 1_000_000 // in one case, and in a YAML file, whose parser keeps them all
	maxRows      = 10_000_000
	maxColumns   = 10_000
	maxDepth     = 100
)

var (
	errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)
	errTooWide = fmt.Errorf("more than the limit of %d columns", maxColumns)
	errTooFull = fmt.Errorf("more than the limit of %d values in one case", maxValues)
)

// Format is a kind of dataset file.
type Format uint8

// The formats, as told by a file's extension.
const (
	Unknown Format = iota
	JSON
	JSONLines
	CSV
	TSV
	YAML
	Workbook
	Parquet
)

var formats = map[string]Format{
	".json": JSON, ".jsonl": JSONLines, ".ndjson": JSONLines,
	".csv": CSV, ".tsv": TSV, ".yaml": YAML, ".yml": YAML,
	".xlsx": Workbook, ".xlsm": Workbook, ".parquet": Parquet,
}

// FormatOf returns the format that the extension of path names.
func FormatOf(path string) Format { return formats[strings.ToLower(filepath.Ext(path))] }

// File is the text of a dataset. The strings read from it share its memory.
type File struct {
	Path string // that it was opened by
	Text string // in UTF-8, with no byte-order mark, and with LF for each line end

	// Skipped lists the lines of a table that were neither blank, nor its
	// header, nor cases: titles, and repeats of the header.
	Skipped []int

	// Media holds the files that the cases name, by their paths from the dataset's folder.
	Media map[string]media.File

	fsys       fs.FS
	format     Format
	sheets     []tablefile.Sheet
	mediaBytes int64
	// The last offset whose line was asked for, and the line ends before it.
	counted, lines int
	shape          kind // of the first row of JSON or YAML
}

// Open reads a file from fsys or, if that is nil, from the disk.
func Open(fsys fs.FS, path string, format Format) (*File, error) {
	f := &File{fsys: fsys, Path: path, format: format}
	limit := int64(maxBytes)
	switch f.format {
	case Unknown:
		return nil, f.Errorf(0, "cannot tell the format: save it as .json, .jsonl, .csv, .tsv, .yaml or .xlsx")
	case YAML:
		limit = maxYAMLBytes
	}
	stat, open := os.Stat, func(path string) (fs.File, error) { return os.Open(path) }
	if fsys != nil {
		stat, open = func(path string) (fs.FileInfo, error) { return fs.Stat(fsys, path) }, fsys.Open
	}
	info, err := stat(path)
	if err != nil {
		return nil, f.unreadable(err)
	}
	if !info.Mode().IsRegular() {
		return nil, f.Errorf(0, "is not a regular file")
	}
	if info.Size() > limit {
		return nil, f.Errorf(0, "is larger than the limit of %d MiB: split it (JSON Lines and CSV may be %d MiB)",
			limit>>20, maxBytes>>20)
	}
	r, err := open(path)
	if err != nil {
		return nil, f.unreadable(err)
	}
	defer r.Close()
	if f.format == Workbook || f.format == Parquet {
		return f, f.unpack(r)
	}
	return f, f.readText(r, int(info.Size()))
}

// Read is [Open] for text of about size bytes that r holds.
func Read(path string, r io.Reader, size int) (*File, error) {
	f := &File{Path: path, format: FormatOf(path)}
	return f, f.readText(r, size)
}

func (f *File) readText(r io.Reader, size int) error {
	var text strings.Builder
	text.Grow(size)
	// BOMOverride does not validate what follows a UTF-8 mark, so that comes after.
	w := transform.NewWriter(&text, unicode.BOMOverride(transform.Nop))
	_, err := io.Copy(w, r)
	if err := errors.Join(err, w.Close()); err != nil {
		return f.unreadable(err)
	}
	// Files that were joined end to end keep their byte-order marks.
	f.Text = strings.ReplaceAll(lineFeeds(text.String()), "\n\ufeff", "\n")
	if at := notText(f.Text); at >= 0 {
		return f.Errorf(f.lineAt(at),
			`the byte 0x%02X is not UTF-8 text: save the file as UTF-8 (in Excel, as "CSV UTF-8")`, f.Text[at])
	}
	return nil
}

func lineFeeds(s string) string {
	if !strings.Contains(s, "\r") {
		return s // after one pass over the file, not two
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// notText returns the offset of a NUL or a byte that is not UTF-8, or -1.
func notText(s string) int {
	if !utf8.ValidString(s) {
		for i, r := range s {
			if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
				return i
			}
		}
	}
	return strings.IndexByte(s, 0)
}

// Capacity returns a number of cases that is worth allocating in advance.
func (f *File) Capacity() int {
	if f.format != JSONLines {
		return 0
	}
	return min(strings.Count(f.Text, "\n")+1, len(f.Text)/32, maxRows)
}

// Cases calls yield for each case, and adds the file and line to its error.
// The Case is reused between calls.
func (f *File) Cases(layout Layout, yield func(*Case) error) error {
	m := &mapper{Layout: layout, met: map[string]bool{}}
	rows := 0
	row := func(line int, members []member) error {
		if rows++; rows > maxRows {
			return f.Errorf(line, "more than the limit of %d cases: split the file", maxRows)
		}
		if len(members) > maxColumns {
			return f.Errorf(line, "%v", errTooWide)
		}
		c, err := m.caseOf(members)
		if err == nil {
			c.Line = line
			err = yield(c)
		}
		if err != nil {
			return f.Errorf(line, "%v", err)
		}
		return nil
	}
	var err error
	switch f.format {
	case CSV, TSV:
		err = f.readSeparated(m, row)
	case Workbook:
		err = f.readWorkbook(m, row)
	case YAML:
		err = f.readYAML(m, row)
	default:
		err = f.readJSON(m, row)
	}
	if err != nil {
		return err
	}
	if rows == 0 {
		return f.Errorf(0, "holds no cases")
	}
	if err := m.unused(); err != nil {
		return f.Errorf(0, "%v", err)
	}
	return nil
}

// A rowFunc receives the rows of a file. It does not keep members.
type rowFunc func(line int, members []member) error

// Errorf returns an error that starts with the file's name, and with the line
// unless that is 0. Its text is escaped, as it may quote the file.
func (f *File) Errorf(line int, format string, args ...any) error {
	where := f.Path
	if line > 0 {
		where = fmt.Sprintf("%s:%d", f.Path, line)
	}
	return errors.New(safetext.Line(where + ": " + fmt.Sprintf(format, args...)))
}

func (f *File) unreadable(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	return fmt.Errorf("%s: cannot read the dataset: %w", safetext.Line(f.Path), err)
}

// lineAt counts on from the last call, as rows are read in order.
func (f *File) lineAt(offset int) int {
	if offset < f.counted {
		f.counted, f.lines = 0, 0
	}
	f.counted, f.lines = offset, f.lines+strings.Count(f.Text[f.counted:offset], "\n")
	return 1 + f.lines
}

func (f *File) lineOf(v Value) int {
	if f.format == YAML {
		return v.at
	}
	return f.lineAt(v.at)
}

// quote shows a name or value from the file in a message.
func quote(s string) string { return `"` + safetext.Clip(s, 60) + `"` }

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return safetext.List(quoted, 12)
}
