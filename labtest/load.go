package labtest

import (
	"io/fs"
	"reflect"
	"testing"

	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/labtest/internal/datafile"
)

// A LoadOption says where a dataset is, or what its columns mean.
type LoadOption func(*loadSettings)

type loadSettings struct {
	layout datafile.Layout
	fsys   fs.FS
}

// Fields chooses the columns that hold the input and the expected output. Each
// is a name ("Best Answer"), a path ("vars.topic", "messages[0].content") or,
// for a table without a header, a position from 1 ("6"). An empty string keeps
// the usual names, and an expected output of "-" means that there is none.
func Fields(input, expected string) LoadOption {
	return func(s *loadSettings) { s.layout.Input, s.layout.Expected = input, expected }
}

// NameField chooses the column that names each case, written as for [Fields].
// With "-" no column does, and names are derived from the inputs.
func NameField(field string) LoadOption {
	return func(s *loadSettings) { s.layout.Name = field }
}

// TagFields turns columns, written as for [Fields], into tags. A tag is called
// what you call it here, or by the last step of its path.
func TagFields(fields ...string) LoadOption {
	return func(s *loadSettings) { s.layout.Tags = append(s.layout.Tags, fields...) }
}

// Within gives the path of the list of cases, for a JSON or YAML object that
// holds several lists or holds the list further down: "test", "data.rows",
// "data[*].questions". In a workbook it names the sheet, and in a saved report
// the run.
func Within(path string) LoadOption {
	return func(s *loadSettings) { s.layout.Within = path }
}

// FromFS reads the file from fsys, such as an [embed.FS], and not from the disk.
func FromFS(fsys fs.FS) LoadOption {
	return func(s *loadSettings) { s.fsys = fsys }
}

// Load reads a dataset of text from a JSON, JSON Lines, CSV, TSV or YAML file,
// and stops the test if it cannot.
//
// The input is the column called input, inputs, question or prompt; the expected
// output is expected, expected_output, target, ideal or answer; and the name is
// name or id, all in any letter case. [Fields] chooses others. The remaining
// columns become metadata. Text stays as written, and an object or list becomes
// its JSON text, except that a list of answers fills Expected and Accepted.
func Load(tb testing.TB, path string, opts ...LoadOption) Cases {
	tb.Helper()
	return LoadAs[string, string](tb, path, opts...)
}

// LoadAs is [Load] for typed inputs and outputs. A struct is filled from an
// object or, if no column has a usual name, from the columns named after its
// fields. Fields are named by their json tags, whatever the file's format.
// A media.File is read from a path, relative to the dataset and inside its folder.
func LoadAs[I, O any](tb testing.TB, path string, opts ...LoadOption) Dataset[I, O] {
	tb.Helper()
	dataset, file, err := readDatasetFile[I, O](path, opts)
	if err != nil {
		tb.Fatal(err)
		return nil
	}
	logSkipped(tb, file)
	return dataset
}

// ReadDataset is [LoadAs] for use outside a test.
func ReadDataset[I, O any](path string, opts ...LoadOption) (Dataset[I, O], error) {
	dataset, _, err := readDatasetFile[I, O](path, opts)
	return dataset, err
}

func loadSettingsOf[I, O any](opts []LoadOption) (s loadSettings) {
	s.layout.InputType, s.layout.OutputType = reflect.TypeFor[I](), reflect.TypeFor[O]()
	for _, opt := range opts {
		if opt != nil {
			opt(&s)
		}
	}
	return s
}

func readDatasetFile[I, O any](path string, opts []LoadOption) (Dataset[I, O], *datafile.File, error) {
	s := loadSettingsOf[I, O](opts)
	file, err := datafile.Open(s.fsys, path, datafile.FormatOf(path))
	if err != nil {
		return nil, nil, err
	}
	dataset, err := decodeDataset[I, O](file, s.layout)
	return dataset, file, err
}

func logSkipped(tb testing.TB, file *datafile.File) {
	tb.Helper()
	if len(file.Skipped) > 0 {
		tb.Logf("%s%s: lines %v are titles or headers, not cases",
			explain.Aside, safetext.Line(file.Path), file.Skipped)
	}
}

func decodeDataset[I, O any](file *datafile.File, layout datafile.Layout) (Dataset[I, O], error) {
	dataset := make(Dataset[I, O], 0, file.Capacity())
	err := file.Cases(layout, func(row *datafile.Case) error {
		dataset = append(dataset, Case[I, O]{})
		return dataset[len(dataset)-1].decode(file, row)
	})
	if err != nil {
		return nil, err
	}
	return dataset, nil
}

func (c *Case[I, O]) decode(file *datafile.File, row *datafile.Case) error {
	c.Name, c.Tags, c.Metadata = row.Name, row.Tags, row.Metadata
	c.origin = origin{file: file.Path, line: row.Line}
	if err := file.Decode(row.Input, "input", &c.Input); err != nil {
		return err
	}
	expected, accepted := file.Answers(row, reflect.TypeFor[O]())
	if c.origin.noExpected = expected.Missing(); !c.origin.noExpected {
		if err := file.Decode(expected, "expected output", &c.Expected); err != nil {
			return err
		}
	}
	if len(accepted) > 0 {
		c.Accepted = make([]O, len(accepted))
	}
	for i, answer := range accepted {
		if err := file.Decode(answer, "accepted output", &c.Accepted[i]); err != nil {
			return err
		}
	}
	return nil
}
