// Package stream reads the output of go test -json, and saved JSON reports.
//
// It trusts nothing that it did not see completed: a stream that is cut, has
// lost a record or comes from Go's test cache never gives a report that passes.
package stream

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/golabtest/go-labtest/internal/record"
)

const bufferSize = 32 << 10

// ReadFile is [Read] on a file, whose name it puts before any error.
func ReadFile(path string, spool *record.Spool) (*record.Report, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	report, err := Read(f, spool)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}

// A report's keys are in lower case, and an event's are not.
var reportStart = regexp.MustCompile(`^\s*\{\s*"[a-z]`)

// Read reads a stream or a saved report, and keeps the text of its cases in
// spool. Runs that never finished keep their plan and their finished cases.
// Shards are left as they are. An error means that the input is neither a stream
// nor a report, or is in a newer format.
func Read(r io.Reader, spool *record.Spool) (*record.Report, error) {
	in := bufio.NewReaderSize(r, bufferSize)
	// Only a text that opens with a byte order mark is worth copying through a decoder.
	if first, _ := in.Peek(1); len(first) > 0 && first[0] >= utf8.RuneSelf {
		in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), bufferSize)
	}
	head, err := in.Peek(4096)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if reportStart.Match(head) && !bytes.Contains(head, []byte("\n"+timePrefix)) {
		return readSaved(in, spool)
	}
	return Follow(in, spool, Watcher{})
}
