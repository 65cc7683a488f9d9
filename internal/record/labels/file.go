package labels

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

const (
	version  = 1
	header   = `{"labtest_labels":1}`
	maxBytes = 256 << 20
)

// File is the content of a label file: JSON Lines, with a header that gives the
// version and then a label to a line.
type File struct {
	// Labels is sorted by test and case, so that two branches seldom add lines at
	// the same place.
	Labels []Label
}

// line is a [Label] as it is stored. The short fields lead, for a diff's reader.
type line struct {
	Test      string         `json:"test"`
	Case      string         `json:"case"`
	Label     string         `json:"label"`
	Queue     bool           `json:"queue,omitzero"`
	Note      string         `json:"note,omitempty"`
	Input     *string        `json:"input"`
	Output    *string        `json:"output"`
	Rest      record.Digest  `json:"rest,omitzero"`
	Reference string         `json:"reference,omitempty"`
	Documents []string       `json:"documents,omitempty"`
	Trial     int            `json:"trial,omitzero"`
	Witness   Witness        `json:"witness,omitzero"`
	Unknown   jsontext.Value `json:",embed"`
}

// Find returns the label of an output, or nil.
func (f *File) Find(out Output) *Label {
	if i, found := f.search(out.Key); found {
		return new(f.Labels[i])
	}
	return nil
}

// Put adds a label, in place of any that its output has.
func (f *File) Put(l Label) {
	l.Note = valid(l.Note)
	if i, found := f.search(l.Key); found {
		l.unknown = f.Labels[i].unknown
		f.Labels[i] = l
	} else {
		f.Labels = slices.Insert(f.Labels, i, l)
	}
}

// Remove takes out the label of an output, if it has one.
func (f *File) Remove(out Output) {
	if i, found := f.search(out.Key); found {
		f.Labels = slices.Delete(f.Labels, i, i+1)
	}
}

func (f *File) search(k Key) (int, bool) {
	return slices.BinarySearchFunc(f.Labels, k, func(l Label, k Key) int { return l.compare(k) })
}

// Encode returns the bytes to store. It refuses what [Read] would.
func (f *File) Encode() ([]byte, error) {
	b := bytes.NewBufferString(header + "\n")
	for _, l := range f.Labels {
		if l.Test == "" || l.Case == "" {
			return nil, errors.New("a label needs a test and a case")
		}
		stored := line{
			Test: l.Test, Case: l.Case, Label: "wrong", Queue: l.Queue, Note: l.Note,
			Input: &l.Input, Output: &l.Actual, Rest: l.Rest,
			Reference: l.Reference, Documents: l.Documents,
			Trial: l.Trial, Witness: l.Witness, Unknown: l.unknown,
		}
		if l.Right {
			stored.Label = "right"
		}
		if err := json.MarshalWrite(b, &stored); err != nil {
			return nil, err
		}
		b.WriteByte('\n')
	}
	if b.Len() > maxBytes {
		return nil, errTooLarge
	}
	return b.Bytes(), nil
}

var errTooLarge = fmt.Errorf("a label file may have %d MiB: give each test its own", maxBytes>>20)

// Is reports whether the file at path begins as a label file does.
func Is(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return Begins(file)
}

// Begins is [Is] for the content of a file.
func Begins(file io.Reader) bool {
	var first struct {
		Version *int `json:"labtest_labels"`
	}
	start := jsontext.NewDecoder(io.LimitReader(decoded(file), 4096))
	return json.UnmarshalDecode(start, &first) == nil && first.Version != nil
}

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns the labels in the file at path. A file that is missing has none.
func Read(path string) (*File, error) {
	name := safetext.Line(path)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return &File{}, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file, so it cannot hold labels", name)
	case info.Size() > maxBytes:
		return nil, fmt.Errorf("%s: %w", name, errTooLarge)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

// Parse is [Read] for the content of a file.
func Parse(name string, data []byte) (*File, error) {
	data, err := io.ReadAll(decoded(bytes.NewReader(data)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var all []Label
	number, begun := 0, false
	for text := range bytes.Lines(data) {
		number++
		text = bytes.TrimSpace(text)
		var first struct {
			Version int `json:"labtest_labels"`
		}
		var err error
		switch {
		case len(text) == 0:
		case bytes.HasPrefix(text, []byte("<<<<<<<")):
			err = errors.New("a merge conflict: keep the lines of both sides, and delete the markers")
		// Files that were joined, or merged by union, have the header more than once.
		case json.Unmarshal(text, &first) == nil && first.Version > 0:
			if begun = true; first.Version > version {
				err = fmt.Errorf("the labels are of version %d, and this labtest knows version %d: "+
					"upgrade labtest to read them", first.Version, version)
			}
		case !begun:
			err = errors.New("not a label file: its first line is not " + header)
		default:
			var l Label
			l, err = parseLabel(text)
			l.Line = number
			all = append(all, l)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	return gather(name, all)
}

func parseLabel(text []byte) (Label, error) {
	var stored line
	if err := json.Unmarshal(text, &stored, json.MatchCaseInsensitiveNames(true)); err != nil {
		return Label{}, fmt.Errorf("want one label, as JSON in UTF-8 on one line: mend the line or delete it (%s)",
			safetext.Line(safetext.Clip(err.Error(), 200)))
	}
	if stored.Test == "" || stored.Case == "" || stored.Input == nil || stored.Output == nil {
		return Label{}, errors.New(`a label needs "test", "case", "input" and "output": mend the line or delete it`)
	}
	verdict := strings.ToLower(strings.TrimSpace(stored.Label))
	if verdict != "right" && verdict != "wrong" {
		return Label{}, fmt.Errorf(`the label is %q: write "right" or "wrong"`, safetext.Clip(stored.Label, 40))
	}
	key := Key{stored.Test, stored.Case, *stored.Input, *stored.Output, stored.Rest}
	return Label{
		Output: Output{key, stored.Reference, stored.Documents, stored.Trial, stored.Witness},
		Right:  verdict == "right", Note: stored.Note, Queue: stored.Queue, unknown: stored.Unknown,
	}, nil
}

// gather sorts labels, and joins those that two branches gave to one output.
func gather(name string, all []Label) (*File, error) {
	slices.SortFunc(all, func(a, b Label) int { return cmp.Or(a.compare(b.Key), a.Line-b.Line) })
	f := &File{}
	for _, l := range all {
		if len(f.Labels) == 0 || f.Labels[len(f.Labels)-1].Key != l.Key {
			f.Labels = append(f.Labels, l)
			continue
		}
		kept := &f.Labels[len(f.Labels)-1]
		if kept.Right != l.Right {
			return nil, fmt.Errorf("%s:%d: line %d gives the same output the opposite label: delete one of the two",
				name, l.Line, kept.Line)
		}
		if l.Queue && !kept.Queue {
			kept.Output, kept.Queue = l.Output, true
		}
		if kept.Note != l.Note {
			kept.Note = strings.TrimSpace(kept.Note + "\n" + l.Note)
		}
	}
	return f, nil
}
