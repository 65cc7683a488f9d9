// Package outputs reads what an agent produced elsewhere: rows with an output
// column, chat logs, exported spans, and labtest's own reports and streams.
package outputs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/labtest/internal/datafile"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Kind is what a file of outputs holds.
type Kind int

// The kinds of file.
const (
	Rows   Kind = iota // of a dataset, or chat logs
	Spans              // OTLP
	Report             // or a stream of go test
)

var testEvent = regexp.MustCompile(`(?m)^\{"(Time|Action|ImportPath)":.*"(Package|ImportPath|Output)":"`)

// Open reads a file, and tells its kind by what it holds. A name such as
// "run.log" is taken for JSON.
func Open(fsys fs.FS, path string) (*datafile.File, Kind, error) {
	file, err := datafile.Open(fsys, path, cmp.Or(datafile.FormatOf(path), datafile.JSONLines))
	if err != nil {
		return nil, 0, err
	}
	const head = 64 << 10 // go may print other lines before the first event
	keys, text := file.Keys(), file.Text
	switch has := func(key string) bool { return slices.Contains(keys, key) }; {
	case has("schema") && has("runs") && has("verdict"), testEvent.MatchString(text[:min(len(text), head)]):
		return file, Report, nil
	case has("resourceSpans"), has("batches") && strings.Contains(text, `"spanId"`):
		return file, Spans, nil
	}
	return file, Rows, nil
}

// Row is one output with its case, before they are given their Go types.
type Row struct {
	*datafile.Case
	Actual  datafile.Value
	Asked   []string // all that the user said, if Input is from a conversation
	Trial   int
	Err     error
	Latency time.Duration
	Trace   trace.Trace
}

// ReadRows calls yield for each row of a file of the kind [Rows].
func ReadRows(file *datafile.File, layout datafile.Layout, yield func(*Row) error) error {
	type trial struct {
		name   string
		number int
	}
	lines := map[trial]int{}
	layout.Outputs = true
	return file.Cases(layout, func(c *datafile.Case) error {
		row, err := readRow(file, c)
		if err != nil {
			return err
		}
		if key := (trial{row.Name, row.Trial}); row.Name != "" {
			if first, taken := lines[key]; taken {
				return fmt.Errorf("line %d has the same name, %q: number the trials in a column called trial, "+
					`or choose another name with labtest.NameField, or none with labtest.NameField("-")`,
					first, row.Name)
			}
			lines[key] = row.Line
		}
		return yield(row)
	})
}

func readRow(file *datafile.File, c *datafile.Case) (*Row, error) {
	row := &Row{Case: c, Actual: c.Saved.Output}
	var ms float64
	if err := file.Decode(c.Saved.Latency, "latency_ms", &ms); err != nil {
		return nil, err
	}
	row.Latency = time.Duration(max(ms, 0) * float64(time.Millisecond))
	if row.Name != "" { // without a name, nothing says of which case it is a trial
		if err := file.Decode(c.Saved.Trial, "trial", &row.Trial); err != nil {
			return nil, err
		}
	}
	if err := row.readLog(); err != nil {
		return nil, err
	}
	failure := strings.TrimSpace(c.Saved.Error.Text())
	switch {
	case !slices.Contains([]string{"", "false", "0", "{}", "[]"}, strings.ToLower(failure)):
		row.Err = errors.New(failure)
	case row.Err == nil && row.Actual.Missing():
		row.Err = errors.New("no output was saved")
	case row.Err == nil:
		row.Err = badEnding(func(key string) any { return c.Metadata[key] })
	}
	return row, nil
}
