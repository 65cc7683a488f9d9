package datafile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

var errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)

// A jsonReader cuts JSON into Values that are slices of its text.
type jsonReader struct {
	jsontext.Decoder
	source strings.Reader
	text   string
	at     int // where text starts in its file
}

func (r *jsonReader) reset(text string, at int) *jsonReader {
	r.text, r.at = text, at
	r.source.Reset(text)
	r.Reset(&r.source)
	return r
}

// next returns where the next value starts.
func (r *jsonReader) next() int {
	return len(r.text) - len(strings.TrimLeft(r.text[r.InputOffset():], ",: \t\r\n"))
}

func (r *jsonReader) value() (Value, error) {
	raw, err := r.ReadValue()
	if err != nil {
		return Value{}, err
	}
	start := int(r.InputOffset()) - len(raw)
	v := Value{kind: number, text: r.text[start : start+len(raw)], at: r.at + start}
	switch raw[0] {
	case '"':
		v.kind = quoted
	case 'n':
		v.kind = null
	case 't', 'f':
		v.kind = boolean
	case '[':
		v.kind = list
	case '{':
		v.kind = object
	}
	return v, nil
}

// members reads an object or a list, and appends what it holds.
func (r *jsonReader) members(members []member) ([]member, error) {
	open, err := r.ReadToken()
	if err != nil {
		return nil, err
	}
	keyed := open.Kind() == '{'
	for next := r.PeekKind(); next != '}' && next != ']'; next = r.PeekKind() {
		var m member
		if keyed {
			if m.Value, err = r.value(); err != nil {
				return nil, err
			}
			m.key = m.Text()
		}
		if m.Value, err = r.value(); err != nil {
			return nil, err
		}
		members = append(members, m)
	}
	_, err = r.ReadToken()
	return members, err
}

// row reads the next value as a row, in one pass if it is an object.
func (r *jsonReader) row(room []member) (members []member, err error) {
	if r.PeekKind() == '{' {
		members, err = r.members(room[:0])
	} else {
		var v Value
		v, err = r.value()
		members = rowOf(v)
	}
	for i := range members {
		if !members[i].scalar() && tooDeep(members[i].text) {
			return nil, errTooDeep
		}
	}
	return members, err
}

var jsonReaders = sync.Pool{New: func() any { return new(jsonReader) }}

func jsonMembers(v Value) []member {
	r := jsonReaders.Get().(*jsonReader)
	defer jsonReaders.Put(r)
	members, _ := r.reset(v.text, v.at).members(nil) // checked when it was read
	return members
}

func parseJSON(text string) (Value, bool) {
	r := jsonReaders.Get().(*jsonReader)
	defer jsonReaders.Put(r)
	v, err := r.reset(text, 0).value()
	return v, err == nil && len(v.text) == len(text) && !tooDeep(text)
}

func tooDeep(text string) bool {
	if strings.Count(text, "[")+strings.Count(text, "{") <= maxDepth {
		return false
	}
	d := jsontext.NewDecoder(strings.NewReader(text))
	for d.StackDepth() <= maxDepth {
		if _, err := d.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// readJSON reads a series of rows or one document that holds them, whichever
// the text is: tools disagree on which of the two is called .json.
func (f *File) readJSON(m *mapper, row rowFunc) error {
	// Files that were joined end to end keep their byte-order marks.
	if strings.Contains(f.text, "\ufeff") {
		f.text = strings.ReplaceAll(f.text, "\n\ufeff", "\n")
	}
	r := new(jsonReader).reset(f.text, 0)
	start := r.next()
	first, err := r.value()
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return f.syntaxError(err, start)
	}
	if strings.TrimSpace(f.text[r.InputOffset():]) != "" {
		if FormatOf(f.path) == JSON && first.kind == list {
			return f.errorf(f.lineAt(r.next()), "text follows the end of the list of cases: move it inside, or remove it")
		}
		return f.jsonRows(r.reset(f.text, 0), row)
	}
	cases, ok, err := m.listIn(first, FormatOf(f.path) == JSONLines)
	if err != nil {
		return f.errorf(f.lineAt(start), "%w", err)
	}
	if !ok {
		return f.jsonRows(r.reset(f.text, 0), row)
	}
	if _, err := r.reset(cases.text, cases.at).ReadToken(); err != nil {
		return f.syntaxError(err, cases.at)
	}
	return f.jsonRows(r, row)
}

// jsonRows reads values until the end of the text, or of the list that r is in.
func (f *File) jsonRows(r *jsonReader, row rowFunc) (err error) {
	var members []member
	line, counted := 1, 0
	for r.StackDepth() == 0 || r.PeekKind() != ']' {
		start := r.at + r.next()
		line, counted = line+lineEnds(f.text[counted:start]), start
		if members, err = r.row(members); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return f.syntaxError(err, start)
		}
		if err := row(line, members); err != nil {
			return err
		}
	}
	return nil
}

// syntaxError explains a fault in the value that starts at an offset.
func (f *File) syntaxError(err error, start int) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return f.errorf(f.lineAt(start), "%w", err)
	}
	at := min(int(syntax.ByteOffset), len(strings.TrimRight(f.text, " \t\r\n")))
	// A line that is cut short is noticed only on the next one.
	if end := strings.IndexAny(f.text[start:], "\r\n"); FormatOf(f.path) == JSONLines && end > 1 && start+end < at {
		return f.errorf(f.lineAt(start), "invalid JSON: the value that starts here is not complete")
	}
	switch rest := f.text[at:]; {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return f.errorf(f.lineAt(at), "the key %s appears twice: remove or rename one", quote(syntax.JSONPointer.LastToken()))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return f.errorf(f.lineAt(at), "invalid JSON: the file ends inside a value; was it cut short?")
	case strings.Contains(syntax.Err.Error(), "max depth"):
		return f.errorf(f.lineAt(at), "%w", errTooDeep)
	case strings.HasPrefix(rest, ","):
		return f.errorf(f.lineAt(at), "invalid JSON: remove the extra comma")
	case strings.HasPrefix(rest, "/"), strings.HasPrefix(rest, "#"):
		return f.errorf(f.lineAt(at), "invalid JSON: remove the comment, or use YAML, which allows them")
	}
	return f.errorf(f.lineAt(at), "invalid JSON: %w", syntax.Err)
}
