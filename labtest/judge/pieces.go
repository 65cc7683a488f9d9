package judge

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// squeeze drops what a model changes when it quotes: spacing and escapes.
func squeeze(s string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(s, `\`, "")), "")
}

// piece is a valid JSON object, or the text between two.
type piece struct {
	text   string
	object bool
}

// maxObjects bounds the work on a reply, since each is sought in the graded text.
const maxObjects = 1000

var objectStart = pattern.Lazy(`\{\s*("|$)`)

// split cuts a reply into pieces: text and objects in turn, from text to text.
func split(reply string) ([]piece, error) {
	var pieces []piece
	data := []byte(reply)
	d := jsontext.NewDecoder(new(bytes.Buffer))
	prose := 0 // where the text since the last object starts
	for at := 0; ; {
		found := objectStart().FindStringIndex(reply[at:])
		if found == nil {
			return append(pieces, piece{text: reply[prose:]}), nil
		}
		start := at + found[0]
		d.Reset(bytes.NewBuffer(data[start:]), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		value, err := d.ReadValue()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, errors.New("it ends in the middle of a JSON object")
		}
		if at = start + 1; err == nil {
			at = start + len(value)
			pieces, prose = append(pieces, piece{text: reply[prose:start]}, piece{reply[start:at], true}), at
		} else if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			at = max(at, start+int(e.ByteOffset)) // so that no byte is decoded twice
		}
		if len(pieces) > 2*maxObjects {
			return nil, errors.New("it holds too many JSON objects")
		}
	}
}

var looksLikeObject = pattern.Lazy(`\{\s*["']?\w+["']?\s*:`)

// syntaxFaults name what is wrong with JSON, from the text at which a decoder
// stops. They go into the next prompt, so they quote nothing.
var syntaxFaults = []struct {
	at      func() *regexp.Regexp
	problem string
}{
	{pattern.Lazy(`^'`), "it has single quotes, where JSON needs double quotes"},
	{pattern.Lazy(`^(?:True|False|None|TRUE|FALSE)\b`),
		"it has True, False or None with a capital, where JSON needs true or false in lower case"},
	{pattern.Lazy(`^,?\s*[}\]]`), "it has a trailing comma, which JSON does not allow"},
	{pattern.Lazy(`^\\`), "a string has a backslash that is no JSON escape: double each backslash"},
	{pattern.Lazy(`^[\x00-\x1f]`), `a string has a raw newline or tab: escape a line break as \n`},
	{pattern.Lazy(`^(?://|/\*|#)`), "it has a comment, which JSON does not allow"},
	{pattern.Lazy(`^\w+\s*:`), "a field's name lacks its double quotes"},
	{pattern.Lazy(`^"\w+"\s*:`), "a comma is missing between two fields"},
	{pattern.Lazy(``), "its JSON is broken, perhaps by a double quote in a string that is not escaped"},
}

// syntaxFault says why the first object in a text is not JSON. It returns nil if
// that one is, or if there is none.
func syntaxFault(text string) error {
	start := looksLikeObject().FindStringIndex(text)
	if start == nil {
		return nil
	}
	text = text[start[0]:]
	_, err := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true)).ReadValue()
	e, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, jsontext.ErrDuplicateName) {
		return nil
	}
	for _, fault := range syntaxFaults {
		if fault.at().MatchString(text[e.ByteOffset:]) {
			return errors.New(fault.problem)
		}
	}
	return nil
}

// field returns one member of a JSON object, and reports whether it is a T. One
// that is absent or null is the zero value.
func field[T any](object, name string) (value T, ok bool) {
	var members map[string]jsontext.Value
	err := json.Unmarshal([]byte(object), &members, jsontext.AllowInvalidUTF8(true))
	if err == nil && members[name] != nil {
		err = json.Unmarshal(members[name], &value, jsontext.AllowInvalidUTF8(true))
	}
	return value, err == nil
}

func hasField(object, name string) bool {
	raw, ok := field[jsontext.Value](object, name)
	return ok && raw != nil
}
