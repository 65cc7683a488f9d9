package stream

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/record"
)

// An event is one line of go test -json. Most of its text is never needed, so
// its fields stay as they were written, and last only until the next line.
type event struct {
	Time, Action, Package, Test escaped
	Output, OutputType          escaped
	Key, Value                  escaped
	ImportPath, FailedBuild     escaped
}

// escaped is the inside of a JSON string.
type escaped []byte

// UnmarshalJSON implements json.Unmarshaler.
func (s *escaped) UnmarshalJSON(value []byte) error {
	if value[0] == '"' {
		*s = bytes.Clone(value[1 : len(value)-1])
	}
	return nil
}

func (s escaped) bytes() []byte {
	if bytes.IndexByte(s, '\\') < 0 {
		return s
	}
	// Invalid UTF-8 is reported, but is replaced and read past.
	text, _ := jsontext.AppendUnquote(nil, `"`+string(s)+`"`)
	return text
}

func (s escaped) String() string { return string(s.bytes()) }

func (s escaped) hasPrefix(prefix string) bool {
	return len(s) >= len(prefix) && string(s[:len(prefix)]) == prefix
}

const timePrefix = `{"Time":"`

// parse fills e from a line, and reports whether the line is valid JSON.
func (e *event) parse(line []byte) bool {
	if *e = (event{}); e.parseUsual(line) {
		return true
	}
	*e = event{}
	return json.Unmarshal(line, e, record.JSON) == nil
}

// parseUsual reads the layout in which the go command writes nearly all events,
// several times faster than a decoder. It gives up on anything else.
func (e *event) parseUsual(line escaped) bool {
	e.Time, line = field(line, timePrefix)
	e.Action, line = field(line, `,"Action":"`)
	e.Package, line = field(line, `,"Package":"`)
	e.Test, line = field(line, `,"Test":"`)
	switch string(e.Action) {
	case "output":
		e.Output, line = field(line, `,"Output":"`)
		e.OutputType, line = field(line, `,"OutputType":"`)
	case "attr":
		e.Key, line = field(line, `,"Key":"`)
		e.Value, line = field(line, `,"Value":"`)
	default:
		if rest, ok := bytes.CutPrefix(line, []byte(`,"Elapsed":`)); ok {
			line = bytes.TrimLeft(rest, "0123456789.")
		}
	}
	return e.Time != nil && string(line) == "}"
}

// field cuts a string member off the front of line, if it opens with prefix.
func field(line escaped, prefix string) (value, rest escaped) {
	if !line.hasPrefix(prefix) {
		return nil, line
	}
	for end := len(prefix); ; end++ {
		n := bytes.IndexByte(line[end:], '"')
		if n < 0 {
			return nil, line
		}
		end += n
		if !escapedAt(line, end) {
			return line[len(prefix):end], line[end+1:]
		}
	}
}

// escapedAt reports whether a backslash escapes s[i].
func escapedAt(s []byte, i int) bool {
	start := i
	for start > 0 && s[start-1] == '\\' {
		start--
	}
	return (i-start)%2 == 1
}
