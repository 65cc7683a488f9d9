package datafile

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/labtest/media"
)

var jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()

// Decode stores v in what target points to. It follows encoding/json, but the
// Go type and not the file decides what a scalar is: the cell 7 fills an int,
// and the number 1.50 fills a string. An error starts with the name given.
func (f *File) Decode(v Value, name string, target any) error {
	if s, ok := target.(*string); ok {
		*s = v.Text()
		return nil
	}
	if err := f.decode(v, reflect.ValueOf(target).Elem()); err != nil {
		return fmt.Errorf("%s%w", name, err)
	}
	return nil
}

// Answers returns the expected output of c, if it has one, and its other right
// answers. Each is for a value of type t.
func (f *File) Answers(c *Case, t reflect.Type) (expected Value, accepted []Value) {
	expected, accepted = c.Expected, c.Accepted.items(t)
	if f.listsAnswers(expected, t) {
		expected, accepted = Value{}, append(expected.items(t), accepted...)
	}
	if expected.Missing() && len(accepted) > 0 {
		return accepted[0], accepted[1:]
	}
	return expected, accepted
}

// listsAnswers reports whether v is a list of right answers, rather than one answer of type t.
func (f *File) listsAnswers(v Value, t reflect.Type) bool {
	switch k := indirect(t).Kind(); {
	case v.kind != list, k == reflect.Slice, k == reflect.Array:
		return false
	case t.Kind() == reflect.String:
		return allScalar(v.members())
	}
	return f.decode(v, reflect.New(t).Elem()) != nil
}

// items returns the values of type t that v lists. A lone value is a list of one.
func (v Value) items(t reflect.Type) []Value {
	if v.Missing() {
		return nil
	}
	if v.opened().kind != list {
		return []Value{v}
	}
	var items []Value
	nilable := []reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map}
	for _, m := range v.opened().members() {
		if !m.Missing() || slices.Contains(nilable, t.Kind()) {
			items = append(items, m.Value)
		}
	}
	return items
}

// decode's errors read on from the path of v: ".total: ..." or ": ...".
func (f *File) decode(v Value, to reflect.Value) error {
	if v.Missing() && to.Kind() != reflect.String {
		return nil
	}
	if handled, err := f.unmarshal(v, to.Addr().Interface()); err != nil {
		return v.misfit(to, err.Error())
	} else if handled {
		return nil
	}
	switch to.Kind() {
	case reflect.String:
		to.SetString(v.Text())
	case reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return f.decode(v, to.Elem())
	case reflect.Interface:
		if to.NumMethod() > 0 {
			return v.misfit(to, "use a concrete type")
		}
		to.Set(reflect.ValueOf(v.untyped(asFloat)))
	case reflect.Slice, reflect.Array:
		return f.decodeList(v.opened(), to)
	case reflect.Map, reflect.Struct:
		if v = v.opened(); v.kind != object {
			return v.misfit(to, "want an object")
		} else if to.Kind() == reflect.Map {
			return f.decodeMap(v, to)
		}
		return f.decodeStruct(v, to)
	default:
		return v.decodeScalar(to)
	}
	return nil
}

// unmarshal serves the types that know how to read themselves.
func (f *File) unmarshal(v Value, target any) (handled bool, err error) {
	if v.kind <= null {
		return false, nil
	}
	switch target := target.(type) {
	case *media.File:
		*target, err = f.mediaFile(v)
		return true, err
	case *time.Duration:
		d, err := time.ParseDuration(v.Text())
		*target = d
		return err == nil, nil // or else nanoseconds, as encoding/json writes them
	case *[]byte:
		return true, json.Unmarshal(v.appendJSON(nil), target)
	case json.Unmarshaler:
		if v.kind == cell && json.Valid([]byte(v.text)) && target.UnmarshalJSON([]byte(v.text)) == nil {
			return true, nil
		}
		return true, target.UnmarshalJSON(v.appendJSON(nil))
	case encoding.TextUnmarshaler:
		// A number is for the integer underneath, if that is how the type is written.
		_, writesText := target.(encoding.TextMarshaler)
		if v.scalar() && (v.kind != number || writesText || !reflect.ValueOf(target).Elem().CanInt()) {
			return true, target.UnmarshalText([]byte(v.Text()))
		}
	}
	return false, nil
}

func (v Value) misfit(to reflect.Value, fix string) error {
	return fmt.Errorf(": cannot read %s as %v: %s", quote(v.Text()), to.Type(), fix)
}

var booleans = map[string]bool{"true": true, "yes": true, "1": true, "false": false, "no": false, "0": false}

func (v Value) decodeScalar(to reflect.Value) error {
	const digits = "want a whole number in its range, without separators"
	text := strings.TrimSpace(v.Text())
	whole := text
	if before, fraction, ok := strings.Cut(text, "."); ok && (fraction == "0" || fraction == "00") {
		whole = before // as data frames write a column with gaps; 1.000 could be a thousand
	}
	switch {
	case to.Kind() == reflect.Bool:
		b, ok := booleans[strings.ToLower(text)]
		if !ok {
			return v.misfit(to, "want true or false")
		}
		to.SetBool(b)
	case to.CanInt():
		n, err := strconv.ParseInt(whole, 10, to.Type().Bits())
		if err != nil {
			return v.misfit(to, digits)
		}
		to.SetInt(n)
	case to.CanUint():
		n, err := strconv.ParseUint(whole, 10, to.Type().Bits())
		if err != nil {
			return v.misfit(to, digits)
		}
		to.SetUint(n)
	case to.CanFloat():
		x, err := strconv.ParseFloat(text, to.Type().Bits())
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return v.misfit(to, "want a number such as 1234.5")
		}
		to.SetFloat(x)
	default:
		return v.misfit(to, "a file cannot hold this type")
	}
	return nil
}

func (f *File) decodeList(v Value, to reflect.Value) error {
	if v.kind != list {
		return v.misfit(to, `want a list, such as ["a", "b"]`)
	}
	items := v.members()
	if to.Kind() == reflect.Slice {
		to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	} else if to.Len() != len(items) {
		return v.misfit(to, fmt.Sprintf("want %d items", to.Len()))
	}
	for i, item := range items {
		if err := f.decode(item.Value, to.Index(i)); err != nil {
			return fmt.Errorf("[%d]%w", i, err)
		}
	}
	return nil
}

func (f *File) decodeMap(v Value, to reflect.Value) error {
	to.Set(reflect.MakeMap(to.Type()))
	for _, m := range v.members() {
		key, value := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
		err := f.decode(Value{kind: plain, text: m.key}, key)
		if err == nil {
			err = f.decode(m.Value, value)
		}
		if err != nil {
			return fmt.Errorf("[%s]%w", quote(m.key), err)
		}
		to.SetMapIndex(key, value)
	}
	return nil
}

// decodeStruct lets a struct take only some keys of an object. But a key left
// over beside a required field left empty is most likely that field, misspelled.
func (f *File) decodeStruct(v Value, to reflect.Value) error {
	fields := fieldsOf(to.Type())
	filled := make([]bool, len(fields.names))
	var unknown []string
	for _, m := range v.members() {
		i := fields.index(m.key)
		if i < 0 {
			if m.kind != null {
				unknown = append(unknown, m.key)
			}
			continue
		}
		if filled[i] {
			return fmt.Errorf(": two keys fill the field %s: remove one", fields.names[i])
		}
		filled[i] = true
		if err := f.decode(m.Value, fields.field(to, i)); err != nil {
			return fmt.Errorf(".%s%w", fields.names[i], err)
		}
	}
	for i, name := range fields.names {
		if unknown != nil && !filled[i] && !fields.optional[i] {
			return fmt.Errorf(": %v has no field for %s, and nothing fills its field %q: "+
				"correct the spelling, or add a field", to.Type(), quoteAll(unknown), name)
		}
	}
	return nil
}
