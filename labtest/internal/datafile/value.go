package datafile

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type kind uint8

const (
	absent kind = iota
	null
	boolean
	number
	quoted // a JSON string, still in its quotes
	plain  // a YAML string or a key
	cell
	list
	object
)

// A Value is part of a file, kept as it was written until its type is known.
// The zero Value is one that the row does not have.
type Value struct {
	kind  kind
	text  string   // of a scalar, or of a JSON list or object, which is cut up only when asked
	at    int      // where it is in its file: the offset of JSON, or the line of YAML
	parts []member // of any other list or object
}

// A member is a column of a row, an entry of an object, or an item of a list.
type member struct {
	key string
	Value
}

// Missing reports whether v is absent, null or a blank cell.
func (v Value) Missing() bool {
	return v.kind <= null || v.kind == cell && strings.TrimSpace(v.text) == ""
}

func (v Value) scalar() bool { return v.kind < list }

// Text returns a scalar as it was written, and a list or an object as JSON.
func (v Value) Text() string {
	switch {
	case v.kind <= null:
		return ""
	case v.kind == quoted:
		return unquote(v.text)
	case v.scalar():
		return v.text
	}
	return string(v.appendJSON(nil))
}

// appendJSON appends v in one compact form, whatever the file's format and spacing.
func (v Value) appendJSON(b []byte) []byte {
	switch {
	case v.kind <= null:
		return append(b, "null"...)
	case v.kind == boolean:
		return append(b, strings.ToLower(v.text)...)
	case v.kind == number:
		return append(b, v.text...)
	case v.scalar():
		b, _ = jsontext.AppendQuote(b, v.Text())
		return b
	case v.text != "":
		b, _ = jsontext.AppendFormat(b, v.text)
		return b
	}
	brackets := "[]"
	if v.kind == object {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, m := range v.members() {
		if i > 0 {
			b = append(b, ',')
		}
		if v.kind == object {
			b, _ = jsontext.AppendQuote(b, m.key)
			b = append(b, ':')
		}
		b = m.appendJSON(b)
	}
	return append(b, brackets[1])
}

// each yields the entries of an object or the items of a list.
func (v Value) each(yield func(member) bool) { _ = v.scan(yield) }

// scan is each, with an error if v is too much for one case.
func (v Value) scan(yield func(member) bool) error {
	if v.scalar() || v.text == "" {
		slices.Values(v.parts)(yield)
		return nil
	}
	_, err := scanJSON(v.text, v.at, yield)
	return err
}

func (v Value) members() []member { return slices.Collect(v.each) }

// untyped returns v as a string, a bool, nil, a []any, a map[string]any, or
// what num makes of a number.
func (v Value) untyped(num func(string) any) any {
	switch v.kind {
	case absent, null:
		return nil
	case boolean:
		return strings.EqualFold(v.text, "true")
	case number:
		return num(v.text)
	case list:
		items := []any{}
		for m := range v.each {
			items = append(items, m.untyped(num))
		}
		return items
	case object:
		entries := map[string]any{}
		for m := range v.each {
			entries[m.key] = m.untyped(num)
		}
		return entries
	}
	return v.Text()
}

func asWritten(text string) any { return json.Number(text) }

// asFloat follows encoding/json, except where a float64 would change a whole number.
func asFloat(text string) any {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !strings.ContainsAny(text, ".eE") && strconv.FormatFloat(x, 'f', -1, 64) != text {
		return json.Number(text)
	}
	return x
}

// opened returns the list or object that a text spells in JSON, or else v. It
// is how a cell holds a structure.
func (v Value) opened() Value {
	if v.kind != cell && v.kind != quoted && v.kind != plain {
		return v
	}
	text := strings.TrimSpace(v.Text())
	if inner, err := scanJSON(text, 0, nil); err == nil && !inner.scalar() && inner.text == text {
		return inner
	}
	return v
}

func keysOf(members []member) []string {
	keys := make([]string, len(members))
	for i, m := range members {
		keys[i] = m.key
	}
	return keys
}
