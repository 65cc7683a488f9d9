package replay

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	schema = 1
	// maxDepth is the deepest JSON that is stored as JSON. Indenting costs the
	// square of the depth, so anything deeper is stored as text.
	maxDepth = 64
	maxMS    = 24 * 60 * 60 * 1000
)

// recording is the content of one file.
type recording struct {
	Schema   int           `json:"schema"`
	Request  storedRequest `json:"request"`
	Trial    int           `json:"trial"`
	Repeat   int           `json:"repeat"`
	Response response      `json:"response"`
}

type storedRequest struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	content
}

type response struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers,omitempty"`
	MS      float64           `json:"ms"` // to the end of the body, or for a stream, of the headers
	content
	Events []event `json:"events,omitempty"`
}

// event is one piece of a stream, and the time since the piece before.
type event struct {
	MS   float64 `json:"ms"`
	Text string  `json:"text"`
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
	if v := jsontext.Value(trimmed).Clone(); v.IsValid() && v.Compact() == nil && bytes.Equal(v, trimmed) && shallow(v) {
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

func (r *recording) encode() ([]byte, error) {
	data, err := json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true))
	return append(data, '\n'), err
}

// decode reads a recording. An error starts with the name of the file.
func decode(file string, data []byte) (*recording, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	r := new(recording)
	err := json.Unmarshal(data, r, json.RejectUnknownMembers(true))
	if err != nil { // the schema may come after the fault
		var head struct {
			Schema int `json:"schema"`
		}
		_ = json.Unmarshal(data, &head)
		r.Schema = head.Schema
	}
	if r.Schema > schema {
		return nil, fmt.Errorf("%s: the recording has schema %d, and this labtest reads schema %d: update labtest", file, r.Schema, schema)
	}
	if err == nil {
		err = r.check()
	}
	if err == nil {
		return r, nil
	}
	var offset int64
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = e.ByteOffset
	} else if e, ok := errors.AsType[*json.SemanticError](err); ok {
		offset = e.ByteOffset
	}
	line := 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	return nil, fmt.Errorf("%s:%d: the recording is damaged (%w): mend it as UTF-8 JSON, or delete it and record again with LABTEST_REPLAY=record", file, line, err)
}

func (r *recording) check() error {
	total, negative := r.Response.MS, r.Response.MS < 0
	for _, e := range r.Response.Events {
		total, negative = total+e.MS, negative || e.MS < 0
	}
	switch {
	case r.Schema != schema:
		return errors.New(`it has no "schema"`)
	case r.Response.Status < 200 || r.Response.Status > 599:
		return errors.New(`its response has no HTTP "status"`)
	case negative || total > maxMS:
		return errors.New(`its "ms" are negative or add up to more than a day`)
	}
	return nil
}
