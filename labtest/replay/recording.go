package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	schema = 2
	// maxFile is the limit, in MiB, on the file of a case.
	maxFile = 1024
	// maxDepth is the deepest JSON that is stored as JSON. Indenting costs the
	// square of the depth, so anything deeper is stored as text.
	maxDepth = 64
	maxMS    = 24 * 60 * 60 * 1000
)

// An exchange is one recording. The file of a case is a sequence of them, so
// that a new one is added with one write, and a kill harms none before it.
type exchange struct {
	Schema int    `json:"schema"`
	ID     string `json:"id"`
	Trial  int    `json:"trial"`
	Repeat int    `json:"repeat"`
	// Request is nil if an earlier exchange has the same ID. It may refer to
	// earlier ones: see [history].
	Request  *storedRequest `json:"request,omitzero"`
	Response response       `json:"response"`

	unmasked *response // as this process got it, if the masks lost something
}

func (e *exchange) slot() slot { return slot{e.ID, e.Trial, e.Repeat} }

type storedRequest struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	content
}

func (r *storedRequest) text() requestText {
	return requestText{r.Method, r.URL, headerLines(r.Headers), string(r.bytes())}
}

type response struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers,omitempty"`
	// MS is the time to the end of the body or, for a stream, of the headers.
	MS float64 `json:"ms"`
	content
	Says   string  `json:"says,omitempty"` // the text of Stream, only to be read by people
	Stream []event `json:"stream,omitempty"`
}

func (r *response) contains(text string) bool {
	return bytes.Contains(r.JSON, []byte(text)) || bytes.Contains(r.Base64, []byte(text)) ||
		slices.ContainsFunc(r.Lines, func(line string) bool { return strings.Contains(line, text) }) ||
		slices.ContainsFunc(r.Stream, func(e event) bool { return strings.Contains(e.Text, text) })
}

func (r *response) check() error {
	total, negative := r.MS, r.MS < 0
	for _, e := range r.Stream {
		total, negative = total+e.MS, negative || e.MS < 0
	}
	switch {
	case r.Status < 200 || r.Status > 599:
		return errors.New(`its response has no HTTP "status"`)
	case negative || !(total <= maxMS):
		return errors.New(`its "ms" are negative or add up to more than a day`)
	}
	return nil
}

// event is one piece of a stream, and the time since the piece before. It takes
// one line of a file: "12.5ms data: ...".
type event struct {
	MS   float64
	Text string
}

func (e event) MarshalText() ([]byte, error) {
	return append(strconv.AppendFloat(nil, e.MS, 'f', -1, 64), "ms "+e.Text...), nil
}

func (e *event) UnmarshalText(line []byte) (err error) {
	ms, text, found := strings.Cut(string(line), "ms ")
	if e.MS, err = strconv.ParseFloat(ms, 64); err != nil || !found {
		return errors.New(`an event has to start with its time, as in "12.5ms "`)
	}
	e.Text = text
	return nil
}

// content is a body, in the most readable form that keeps every byte.
type content struct {
	JSON    jsontext.Value `json:"json,omitzero"` // compact as sent, indented in the file
	Newline bool           `json:"newline,omitzero"`
	Lines   []string       `json:"lines,omitempty"`
	Base64  []byte         `json:"base64,omitempty"`
}

func contentOf(body []byte) content {
	if !utf8.Valid(body) {
		return content{Base64: body}
	}
	trimmed, newline := bytes.CutSuffix(body, []byte("\n"))
	v := jsontext.Value(trimmed).Clone()
	if v.IsValid() && v.Compact() == nil && bytes.Equal(v, trimmed) && shallow(v) {
		return content{JSON: v, Newline: newline}
	}
	return content{Lines: slices.Collect(strings.Lines(string(body)))}
}

func shallow(v jsontext.Value) bool {
	d := jsontext.NewDecoder(bytes.NewBuffer(v))
	for d.StackDepth() <= maxDepth {
		if _, err := d.ReadToken(); err != nil {
			return true
		}
	}
	return false
}

func (c content) bytes() []byte {
	v := c.JSON.Clone()
	_ = v.Compact() // it was valid when read
	if c.Newline {
		v = append(v, '\n')
	}
	return slices.Concat(v, []byte(strings.Join(c.Lines, "")), c.Base64)
}

func (e *exchange) encode() ([]byte, error) {
	data, err := json.Marshal(e, json.Deterministic(true), jsontext.WithIndent("  "),
		jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true))
	return append(data, '\n'), err
}

// unreadable is the error for a recording that is there and cannot be used.
type unreadable struct{ error }

func (u unreadable) Unwrap() error { return u.error }

// readFile returns the content of a file, with blanks for a byte order mark, so
// that offsets stay true.
func readFile(path, shown string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFile<<20 {
		return nil, unreadable{fmt.Errorf(
			"replay: %s: the recording is larger than the limit of %d MiB", shown, maxFile)}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable{fmt.Errorf("replay: %w", err)}
	}
	if bytes.HasPrefix(data, []byte("\uFEFF")) {
		copy(data, "   ")
	}
	return data, nil
}

// decodeFile returns the exchanges of a file. If it ends within one, as after a
// kill, whole is the length of those before; otherwise it is len(data).
func decodeFile(shown string, data []byte) (exchanges []*exchange, whole int, err error) {
	d := jsontext.NewDecoder(bytes.NewBuffer(data))
	for {
		start := len(data) - len(bytes.TrimLeft(data[d.InputOffset():], " \t\r\n"))
		if start == len(data) {
			return exchanges, start, nil
		}
		e := new(exchange)
		err := json.UnmarshalDecode(d, e, json.RejectUnknownMembers(true))
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return exchanges, start, nil
		case err != nil:
		case e.Schema != schema || e.ID == "":
			err = errors.New(`it has no "schema": 2, or no "id"`)
		default:
			err = e.Response.check()
		}
		if err != nil {
			return nil, 0, damaged(shown, data, start, err)
		}
		exchanges = append(exchanges, e)
	}
}

// damaged explains an error in the recording that starts at an offset of data.
func damaged(shown string, data []byte, start int, err error) error {
	var head struct {
		Schema int `json:"schema"` // which may come after the fault
	}
	if _ = json.Unmarshal(data[start:], &head); head.Schema > schema {
		return unreadable{fmt.Errorf(
			"replay: %s: the recording has schema %d, and this labtest reads schema %d: update labtest",
			shown, head.Schema, schema)}
	}
	offset := int64(start)
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = e.ByteOffset
	} else if e, ok := errors.AsType[*json.SemanticError](err); ok {
		offset = e.ByteOffset
	}
	line := 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	return unreadable{fmt.Errorf("replay: %s:%d: the recording is damaged (%w): mend it as UTF-8 "+
		"JSON, or delete it and record again with LABTEST_REPLAY=record", shown, line, err)}
}
