package datafile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func jsonMembers(v Value) []member {
	s := scanner{text: v.text, at: v.at, trusted: true}
	members, _ := s.members(nil)
	return members
}

func parseJSON(text string) (Value, bool) {
	s := scanner{text: text}
	v, ok := s.value()
	return v, ok && s.peek() == 0 && s.deepest <= maxDepth && s.commas < maxValues
}

// readJSON reads a series of rows or one document that holds them, whichever
// the text is: tools disagree on which of the two is called .json.
func (f *File) readJSON(m *mapper, row rowFunc) error {
	// A document may be the whole file, so it is checked as a stream.
	s := &scanner{text: f.text, trusted: true}
	if s.peek() == 0 {
		return nil
	}
	start := s.i
	if err := f.syntaxError(start); err != nil {
		return err
	}
	first, _ := s.value()
	if s.peek() != 0 {
		if FormatOf(f.path) == JSON && first.kind == list {
			return f.errorf(f.lineAt(s.i), "text follows the end of the list of cases: move it inside, or remove it")
		}
		return f.jsonRows(&scanner{text: f.text}, row)
	}
	cases, ok, err := m.listIn(first, FormatOf(f.path) == JSONLines)
	if err != nil {
		return f.errorf(f.lineAt(start), "%w", err)
	} else if !ok {
		return f.jsonRows(&scanner{text: f.text}, row)
	}
	return f.jsonRows(&scanner{text: cases.text[1 : len(cases.text)-1], at: cases.at + 1, trusted: true}, row)
}

// jsonRows reads values, with or without commas between them, to the end of s.
func (f *File) jsonRows(s *scanner, row rowFunc) error {
	var members []member
	for line, counted := 1, 0; s.peek() != 0; s.take(',') {
		start := s.at + s.i
		line, counted = line+lineEnds(f.text[counted:start]), start
		var v Value
		var ok bool
		if s.commas = 0; s.peek() == '{' {
			members, ok = s.members(members[:0])
		} else if v, ok = s.value(); ok {
			members = rowOf(v)
		}
		switch {
		case s.deepest > maxDepth:
			return f.errorf(line, "%w", errTooDeep)
		case s.commas >= maxValues || len(members) > maxValues:
			return f.errorf(line, "%w", errTooFull)
		case !ok:
			if err := f.syntaxError(start); err != nil {
				return err
			}
			return f.errorf(line, "invalid JSON: text follows a value with no space between")
		}
		if err := row(line, members); err != nil {
			return err
		}
	}
	return nil
}

// syntaxError explains what is wrong, if anything, with the value at an offset.
func (f *File) syntaxError(start int) error {
	d := jsontext.NewDecoder(strings.NewReader(f.text[start:]))
	err := d.SkipValue()
	if err == nil {
		return nil
	}
	at, cause := start, err
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if ok {
		at, cause = min(start+int(syntax.ByteOffset), len(strings.TrimRight(f.text, " \t\r\n"))), syntax.Err
	}
	// A line that is cut short is noticed only on the next one.
	if end := strings.IndexAny(f.text[start:], "\r\n"); FormatOf(f.path) == JSONLines && end > 1 && start+end < at {
		return f.errorf(f.lineAt(start), "invalid JSON: the value that starts here is not complete")
	}
	rest := f.text[at:]
	starts := func(prefix string) bool { return strings.HasPrefix(rest, prefix) }
	fix := cause.Error()
	switch {
	case ok && errors.Is(err, jsontext.ErrDuplicateName):
		return f.errorf(f.lineAt(at), "%w", repeatedKey(syntax.JSONPointer.LastToken()))
	case d.StackDepth() > 2*maxDepth:
		return f.errorf(f.lineAt(at), "%w", errTooDeep)
	case errors.Is(err, io.ErrUnexpectedEOF):
		fix = "the file ends inside a value; was it cut short?"
	case starts(","), strings.HasSuffix(strings.TrimSpace(f.text[start:at]), ",") && (starts("]") || starts("}")):
		fix = "remove the extra comma"
	case starts("/"), starts("#"):
		fix = "remove the comment, or use YAML, which allows them"
	case starts("```"):
		fix = "remove the Markdown fence"
	case starts("NaN"), starts("Infinity"):
		fix = "it has no NaN or Infinity: write null, or put the word in quotes"
	}
	return f.errorf(f.lineAt(at), "invalid JSON: %s", fix)
}

func repeatedKey(key string) error {
	return fmt.Errorf("the column or key %s appears twice: remove or rename one", quote(key))
}
