package datafile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A jsonReader cuts text into Values, which are slices of it.
type jsonReader struct {
	decoder jsontext.Decoder
	source  strings.Reader
	text    string
	at      int // where text starts in its file
	values  int // read so far
	deepest int // nesting met so far
}

// Every list or object that is looked into takes a reader, with its buffer.
var jsonReaders = sync.Pool{New: func() any { return new(jsonReader) }}

func (r *jsonReader) reset(text string, at int) {
	r.text, r.at, r.values, r.deepest = text, at, 0, 0
	r.source.Reset(text)
	r.decoder.Reset(&r.source)
}

var jsonKinds = [256]kind{'n': null, 't': boolean, 'f': boolean, '0': number, '"': quoted, '[': list, '{': object}

// value reads the next value, and gives visit each member of a list or an object.
// It stops early if visit returns false.
func (r *jsonReader) value(visit func(member) bool) (Value, error) {
	d := &r.decoder
	start, outside := int(d.InputOffset()), d.StackDepth()
	first, err := d.ReadToken()
	v := Value{kind: jsonKinds[first.Kind()]}
	r.values, r.deepest = r.values+1, max(r.deepest, d.StackDepth())
	for err == nil && d.StackDepth() > outside {
		var m member
		if next := d.PeekKind(); next == ']' || next == '}' {
			_, err = d.ReadToken()
		} else if m, err = r.member(v.kind == object); err == nil && visit != nil && !visit(m) {
			break
		}
	}
	end := max(start, int(d.InputOffset()))
	v.text = strings.TrimLeft(r.text[start:end], ",: \t\r\n")
	v.at = r.at + end - len(v.text)
	return v, err
}

func (r *jsonReader) member(keyed bool) (m member, err error) {
	if keyed {
		if m.Value, err = r.value(nil); err != nil {
			return m, err
		}
		m.key, r.values = m.Text(), r.values-1
	}
	m.Value, err = r.value(nil)
	return m, err
}

// checkSize holds what was read to the limits of one case.
func (r *jsonReader) checkSize() error {
	if r.deepest > 1+maxDepth {
		return errTooDeep
	} else if r.values > maxValues {
		return errTooFull
	}
	return nil
}

// scanJSON reads the one value that text should be.
func scanJSON(text string, at int, visit func(member) bool) (Value, error) {
	r := jsonReaders.Get().(*jsonReader)
	defer jsonReaders.Put(r)
	defer r.reset("", 0) // the pool must not keep the file alive
	r.reset(text, at)
	v, err := r.value(visit)
	if err == nil {
		err = r.checkSize()
	}
	return v, err
}

var unquoteBuffers = sync.Pool{New: func() any { return new([]byte) }}

// unquote returns the text of a valid JSON string.
func unquote(text string) string {
	if !strings.Contains(text, `\`) {
		return text[1 : len(text)-1]
	}
	buffer := unquoteBuffers.Get().(*[]byte)
	defer unquoteBuffers.Put(buffer)
	*buffer, _ = jsontext.AppendUnquote((*buffer)[:0], text)
	return string(*buffer)
}

// eachJSON calls visit for each value at the top of the file, with its members
// and the reader that read it.
func (f *File) eachJSON(visit func(r *jsonReader, v Value, members []member) error) error {
	f.Text = withoutNaN(f.Text)
	var r jsonReader
	var members []member
	collect := func(m member) bool {
		if len(members) <= maxColumns { // one more is refused, unless this is a list of cases
			members = append(members, m)
		}
		return true
	}
	for rest := skipSpace(f.Text); rest != ""; members = members[:0] {
		r.reset(rest, len(f.Text)-len(rest))
		v, err := r.value(collect)
		if err != nil {
			return f.syntaxError(&r, err)
		}
		if err := visit(&r, v, members); err != nil {
			return err
		}
		rest = skipSpace(strings.TrimPrefix(f.after(v), ",")) // lines cut from a list keep their commas
	}
	return nil
}

func skipSpace(text string) string { return strings.TrimLeft(text, " \t\r\n") }

// after returns the text that follows a value, from the first that is no space.
func (f *File) after(v Value) string { return skipSpace(f.Text[v.at+len(v.text):]) }

// readJSON reads a series of rows or one document that holds them, whichever
// the text is: tools disagree on which of the two is called .json.
func (f *File) readJSON(m *mapper, row rowFunc) error {
	count := 0
	return f.eachJSON(func(r *jsonReader, v Value, columns []member) error {
		switch count++; {
		case count == 1 && f.after(v) == "", m.Within != "":
			return f.readDocument(m, v, f.format == JSONLines, row)
		case count == 1 && v.kind == list && f.format == JSON && !m.isLog(v):
			return f.Errorf(f.lineAt(len(f.Text)-len(f.after(v))),
				"text follows the end of the list of cases: move it inside, or remove it")
		case r.checkSize() != nil:
			return f.Errorf(f.lineOf(v), "%v", r.checkSize())
		}
		return f.readRow(m, v, columns, row)
	})
}

var pythonNumbers = strings.NewReplacer("NaN", "null", "-Infinity", `"-Infinity"`, "Infinity", `"Infinity"`)

// withoutNaN makes JSON of what Python writes for numbers that JSON lacks. NaN
// is how a data frame marks a gap, so it becomes null.
func withoutNaN(text string) string {
	if !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	inString := false
	for piece := range strings.SplitAfterSeq(text, `"`) {
		body := strings.TrimSuffix(piece, `"`)
		escaped := inString && (len(body)-len(strings.TrimRight(body, `\`)))%2 == 1
		if !inString {
			piece = pythonNumbers.Replace(piece)
		}
		out.WriteString(piece)
		inString = escaped || !inString
	}
	return out.String()
}

// syntaxError explains why r could not read its first value.
func (f *File) syntaxError(r *jsonReader, err error) error {
	at, fix := 0, err.Error()
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if ok {
		at, fix = min(int(syntax.ByteOffset), len(strings.TrimRight(r.text, " \t\r\n"))), syntax.Err.Error()
	}
	// A line that is cut short is noticed only on the next one.
	if end := strings.IndexByte(r.text, '\n'); f.format == JSONLines && 1 < end && end < at {
		return f.Errorf(f.lineAt(r.at), "invalid JSON: the value that starts here is not complete")
	}
	line := f.lineAt(r.at + at)
	starts := func(prefix string) bool { return strings.HasPrefix(r.text[at:], prefix) }
	afterComma := strings.HasSuffix(strings.TrimSpace(r.text[:at]), ",")
	switch {
	case ok && errors.Is(err, jsontext.ErrDuplicateName):
		return f.Errorf(line, "%v", repeatedKey(syntax.JSONPointer.LastToken()))
	case r.deepest > 2*maxDepth:
		return f.Errorf(line, "%v", errTooDeep)
	case errors.Is(err, io.ErrUnexpectedEOF):
		fix = "the file ends inside a value; was it cut short?"
	case starts(","), afterComma && (starts("]") || starts("}")):
		fix = "remove the extra comma"
	case starts("/"), starts("#"):
		fix = "remove the comment, or use YAML, which allows them"
	case starts("```"):
		fix = "remove the Markdown fence"
	}
	return f.Errorf(line, "invalid JSON: %s", fix)
}

func repeatedKey(key string) error {
	return fmt.Errorf("the column or key %s appears twice: remove or rename one", quote(key))
}
