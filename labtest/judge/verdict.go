package judge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxReply is the longest reply that is searched for a verdict.
const maxReply = 1 << 20

// A form is one kind of verdict.
type form[T any] struct {
	key string // the field that makes an object a verdict
	// shape shows the model what to write. It is not valid JSON, so a model that
	// repeats its prompt has given no verdict.
	shape  string
	schema string
	// read decodes a verdict. Its error goes into the next prompt, so it is in
	// fixed words, and quotes nothing.
	read  func(object []byte) (T, error)
	agree func(a, b T) bool
}

// find returns the verdict in a reply. Graded is the text that the model was
// shown: an object copied from it is a quotation.
func (f form[T]) find(reply, graded string) (T, error) {
	var none T
	if len(reply) > maxReply {
		return none, errors.New("it is longer than 1 MiB")
	}
	pieces, err := split(reply)
	if err != nil {
		return none, err
	}
	// loose is a verdict in any spelling, as in **Pass**: false.
	loose := regexp.MustCompile(`(?i)\b` + f.key + `\W{0,3}[:=]\W{0,4}(?:(true|false|\d+)|(a|b|tie))\b`)
	baited := loose.MatchString(graded)
	graded = squeeze(graded)
	mention := regexp.MustCompile(`(?i)["']` + f.key + `["']\s*:|[{,]\s*` + f.key + `\s*:`)

	var verdict *T
	doubtful, quoted, last := false, false, 0
	for i, p := range pieces {
		switch {
		case !mention.MatchString(p.text):
		case p.object && strings.Contains(graded, squeeze(p.text)):
			quoted = true
		case !p.object || !hasField(p.text, f.key):
			doubtful = true
		default:
			got, err := f.read([]byte(p.text))
			if err != nil {
				return none, err
			}
			if verdict != nil && !f.agree(*verdict, got) {
				return none, errDisagree
			}
			verdict, last = &got, i
		}
	}
	switch {
	case doubtful: // even beside a good one, which may be the draft or the quotation
		return none, fmt.Errorf("it has %q outside the top level of a valid JSON object", f.key)
	case verdict != nil && baited && !onlyFences(pieces[:last]) && !onlyFences(pieces[last+1:]):
		// A model may reword what it quotes, so a copy is not always found.
		return none, errors.New("its verdict is amid other text, and may be a quotation")
	case verdict != nil && f.takenBack(*verdict, pieces[last+1:], loose):
		return none, errDisagree
	case verdict != nil:
		return *verdict, nil
	case quoted:
		return none, errors.New("its only verdict is copied from the graded text")
	}
	return none, fmt.Errorf("it holds no JSON object with %q", f.key)
}

var (
	errDisagree = errors.New("it holds verdicts that disagree")
	fences      = regexp.MustCompile("^(\\s|```\\w*)*$")
)

func onlyFences(pieces []piece) bool {
	return !slices.ContainsFunc(pieces, func(p piece) bool { return !fences.MatchString(p.text) })
}

// takenBack reports whether the prose after a verdict gives another.
func (f form[T]) takenBack(verdict T, after []piece, loose *regexp.Regexp) bool {
	for _, p := range after {
		if p.object {
			continue
		}
		for _, m := range loose.FindAllStringSubmatch(p.text, maxObjects) {
			other, err := f.read(fmt.Appendf(nil, `{%q:%s}`, f.key, cmp.Or(strings.ToLower(m[1]), `"`+m[2]+`"`)))
			if err == nil && !f.agree(verdict, other) {
				return true
			}
		}
	}
	return false
}

func hasField(object, key string) bool {
	var fields map[string]jsontext.Value
	return json.Unmarshal([]byte(object), &fields, jsontext.AllowInvalidUTF8(true)) == nil && fields[key] != nil
}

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

var (
	thoughtStart = regexp.MustCompile(`(?i)^\s*(<think(ing)?>|\[think\])`)
	thoughtEnd   = regexp.MustCompile(`(?i:</think(ing)?>|\[/think\])`)
	landmark     = regexp.MustCompile(`\{\s*("|$)|` + thoughtEnd.String())
)

// split cuts a reply into pieces, less the reasoning before a closing think
// tag. It reads JSON as it goes, so a tag inside a string is only text.
func split(reply string) ([]piece, error) {
	var pieces []piece
	data := []byte(reply)
	thinking := thoughtStart.MatchString(reply)
	d := jsontext.NewDecoder(new(bytes.Buffer))
	prose := 0 // where the text since the last object starts
	for at := 0; ; {
		found := landmark.FindStringIndex(reply[at:])
		if found == nil {
			break
		}
		start := at + found[0]
		if reply[start] != '{' {
			at += found[1]
			pieces, prose, thinking = nil, at, false
			continue
		}
		d.Reset(bytes.NewBuffer(data[start:]), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		value, err := d.ReadValue()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, errors.New("it ends in the middle of a JSON object")
		}
		if at = start + 1; err == nil {
			at = start + len(value)
			pieces, prose = append(pieces, piece{text: reply[prose:start]}, piece{reply[start:at], true}), at
		} else if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			// Skip what was read, so that no byte is decoded twice, unless a
			// broken string swallowed the end of the reasoning.
			read := reply[at:max(at, start+int(e.ByteOffset))]
			if end := thoughtEnd.FindStringIndex(read); end != nil && thinking {
				read = read[:end[0]]
			}
			at += len(read)
		}
		if len(pieces) > 2*maxObjects {
			return nil, errors.New("it holds too many JSON objects")
		}
	}
	if thinking {
		return nil, errors.New("it ends before its reasoning does")
	}
	return append(pieces, piece{text: reply[prose:]}), nil
}

// decode fills into from a verdict, and reports whether the types fit.
func decode(object []byte, into any) bool {
	return json.Unmarshal(object, into, jsontext.AllowInvalidUTF8(true)) == nil
}

// objectSchema returns the strict schema of an object, from pairs of a name and
// its schema. Servers write fields in this order, so a reason goes first.
func objectSchema(fields ...string) string {
	var properties, required []string
	for i := 0; i < len(fields); i += 2 {
		properties = append(properties, fmt.Sprintf("%q:%s", fields[i], fields[i+1]))
		required = append(required, fmt.Sprintf("%q", fields[i]))
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(properties, ","), strings.Join(required, ","))
}

const (
	stringSchema  = `{"type":"string"}`
	booleanSchema = `{"type":"boolean"}`
	integerSchema = `{"type":"integer"}`
)

func arraySchema(of string) string { return `{"type":"array","items":` + of + `}` }
