package datafile

import (
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A dataset is nearly all strings, on which a general decoder spends a step a
// byte. A scanner jumps from quote to quote instead, and cuts Values that are
// slices of the text. It leaves the grammar of everything else to jsontext.
type scanner struct {
	text    string
	at      int  // where text starts in its file
	i       int  // of the next byte
	trusted bool // the text was checked before
	deepest int  // nesting met so far
	commas  int  // met so far
	scratch jsontext.Value
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.i < len(s.text); s.i++ {
		if c := s.text[s.i]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// take moves past c if it comes next.
func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.i++
	return true
}

func (s *scanner) value() (v Value, ok bool) {
	first := s.peek()
	rest := s.text[s.i:]
	var n int
	switch first {
	case '"':
		v.kind, n = quoted, stringLength(rest)
	case '[':
		v.kind, n = list, s.nestedLength(rest)
	case '{':
		v.kind, n = object, s.nestedLength(rest)
	case 'n':
		v.kind, n = null, wordLength(rest)
	case 't', 'f':
		v.kind, n = boolean, wordLength(rest)
	default:
		v.kind, n = number, wordLength(rest)
	}
	if n == 0 {
		return Value{}, false
	}
	v.text, v.at = rest[:n], s.at+s.i
	s.i += n
	if s.trusted {
		return v, true
	} else if v.kind == quoted {
		return v, validString(v.text)
	}
	s.scratch = append(s.scratch[:0], v.text...)
	return v, s.scratch.IsValid()
}

// members reads the object or list that comes next, and appends what it holds.
// It does not look for repeated keys, and gives up past maxValues of them.
func (s *scanner) members(members []member) (_ []member, ok bool) {
	keyed, end := s.peek() == '{', byte(']')
	if s.i++; keyed {
		end = '}'
	}
	for more := s.peek() != end; more; more = s.take(',') {
		members = append(members, member{})
		m := &members[len(members)-1]
		if keyed {
			if m.key, ok = s.key(); !ok || !s.take(':') {
				return nil, false
			}
		}
		if m.Value, ok = s.value(); !ok {
			return nil, false
		}
		if len(members) > maxValues {
			return members, false
		}
	}
	return members, s.take(end)
}

// key reads a key. Most are too short to repay a search for quotes and escapes.
func (s *scanner) key() (string, bool) {
	if s.peek() != '"' {
		return "", false
	}
	for i := s.i + 1; i < len(s.text) && s.text[i] >= ' ' && s.text[i] != '\\'; i++ {
		if s.text[i] == '"' {
			key := s.text[s.i+1 : i]
			s.i = i + 1
			return key, true
		}
	}
	v, ok := s.value()
	if !ok {
		return "", false
	}
	return unquote(v.text), true
}

// The lengths below are of the value that starts text, or 0 if it never ends.

func wordLength(text string) int {
	if n := strings.IndexAny(text, ",]} \t\r\n"); n >= 0 {
		return n
	}
	return len(text)
}

func stringLength(text string) int {
	for i := 1; ; i++ {
		n := strings.IndexByte(text[i:], '"')
		if n < 0 {
			return 0
		}
		i += n
		slashes := 0
		for text[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i + 1
		}
	}
}

func (s *scanner) nestedLength(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			n := stringLength(text[i:])
			if n == 0 {
				return 0
			}
			i += n - 1
		case ',':
			s.commas++
		case '[', '{':
			depth++
			s.deepest = max(s.deepest, depth)
		case ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

func validString(text string) bool {
	for rest := text; ; {
		i := strings.IndexByte(rest, '\\')
		if i < 0 {
			return !hasControl(text)
		}
		_, n := unescape(rest[i:])
		if n == 0 {
			return false
		}
		rest = rest[i+n:]
	}
}

// hasControl looks for a byte below 0x20, eight at a time.
func hasControl(text string) bool {
	const each = 0x0101010101010101
	var borrowed uint64
	for ; len(text) >= 8; text = text[8:] {
		x := binary.LittleEndian.Uint64([]byte(text[:8]))
		borrowed |= (x - each*0x20) &^ x
	}
	for i := range len(text) {
		if text[i] < 0x20 {
			return true
		}
	}
	return borrowed&(each*0x80) != 0
}

var escapes = [256]rune{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape reads the escape that starts text. Its length is 0 if it is invalid.
func unescape(text string) (r rune, length int) {
	if r := escapes[text[1]]; r != 0 {
		return r, 2
	}
	r, ok := codeUnit(text)
	if !ok {
		return 0, 0
	} else if !utf16.IsSurrogate(r) {
		return r, 6
	}
	low, _ := codeUnit(text[6:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return 0, 0
	}
	return r, 12
}

func codeUnit(text string) (rune, bool) {
	if len(text) < 6 || text[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(n), err == nil
}

// unquote returns the text of a valid JSON string.
func unquote(text string) string {
	text = text[1 : len(text)-1]
	i := strings.IndexByte(text, '\\')
	if i < 0 {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	for ; i >= 0; i = strings.IndexByte(text, '\\') {
		r, n := unescape(text[i:])
		b.WriteString(text[:i])
		b.WriteRune(r)
		text = text[i+n:]
	}
	b.WriteString(text)
	return b.String()
}
