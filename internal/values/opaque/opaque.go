// Package opaque refuses to compare, as JSON, values whose content JSON does not
// show. Most errors are written as {}, so any two of them would be equal.
package opaque

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/values/plainjson"
)

// JSON returns v as encoding/json writes it, with a final line break, or an error
// if v is or holds a struct of which nothing would be written.
func JSON(v any, indent string) (string, error) {
	text, err := plainjson.Text(addressable(v), indent)
	if err != nil {
		return "", fmt.Errorf("cannot keep a %T as JSON: %w", v, err)
	}
	// The encoder has refused a cycle by now, and writes what is opaque as {}.
	if strings.Contains(text, "{}") {
		if t := find(reflect.ValueOf(v)); t != nil {
			return "", fmt.Errorf("%v has no exported field, so every value of it would match: "+
				`export its fields, give it a MarshalJSON method, keep its text, or leave it out with json:"-"`, t)
		}
	}
	return text + "\n", nil
}

// addressable returns a pointer to a copy of v. Without one, package json ignores
// a MarshalJSON method with a pointer receiver, such as that of big.Int.
func addressable(v any) any {
	if v == nil {
		return nil
	}
	p := reflect.New(reflect.TypeOf(v))
	p.Elem().Set(reflect.ValueOf(v))
	return p.Interface()
}

// find returns the type of a struct within v of whose content JSON shows
// nothing, such as most errors.
func find(v reflect.Value) reflect.Type {
	if !v.IsValid() {
		return nil
	}
	p := reflect.PointerTo(v.Type())
	if p.Implements(reflect.TypeFor[json.Marshaler]()) || p.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return find(v.Elem())
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, item := range v.Seq2() {
			if t := find(item); t != nil {
				return t
			}
		}
	case reflect.Struct:
		if v.NumField() > 0 && !slices.ContainsFunc(reflect.VisibleFields(v.Type()), reflect.StructField.IsExported) {
			return v.Type()
		}
		for field, item := range v.Fields() {
			tag := field.Tag.Get("json")
			if !field.IsExported() || field.Anonymous || tag == "-" || strings.Contains(tag, ",omitzero") &&
				item.IsZero() {
				continue
			}
			if t := find(item); t != nil {
				return t
			}
		}
	}
	return nil
}
