// Package deep copies values of any type, down through their slices and maps.
package deep

import "reflect"

// maxDepth stops at a value that contains itself. What lies deeper is shared.
const maxDepth = 100

// Copy returns v with slices and maps of its own. What a pointer leads to, and
// any unexported field, stays shared, since it may be a lock or a connection.
func Copy[T any](v T) T {
	copier{}.unshare(reflect.ValueOf(&v).Elem(), 0)
	return v
}

// MapStrings returns a copy of plain data, through pointers too, in which every
// string has been passed through change. Keys of maps stay as they are.
func MapStrings[T any](v T, change func(string) string) T {
	copier{change}.unshare(reflect.ValueOf(&v).Elem(), 0)
	return v
}

// EachString calls visit with each string in plain data, but for keys and empty ones.
func EachString(v any, visit func(string)) { eachString(reflect.ValueOf(v), visit, 0) }

func eachString(v reflect.Value, visit func(string), depth int) {
	if depth++; depth > maxDepth {
		return
	}
	switch v.Kind() {
	case reflect.String:
		if v.Len() > 0 {
			visit(v.String())
		}
	case reflect.Pointer, reflect.Interface:
		eachString(v.Elem(), visit, depth)
	case reflect.Struct:
		for i := range v.NumField() {
			eachString(v.Field(i), visit, depth)
		}
	case reflect.Map:
		for item := v.MapRange(); item.Next(); {
			eachString(item.Value(), visit, depth)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			eachString(v.Index(i), visit, depth)
		}
	}
}

type copier struct{ change func(string) string }

// unshare replaces what v refers to by a copy.
func (c copier) unshare(v reflect.Value, depth int) {
	if depth++; depth > maxDepth || !v.CanSet() || v.IsZero() {
		return
	}
	copyOf := func(from reflect.Value) reflect.Value {
		to := reflect.New(from.Type()).Elem()
		to.Set(from)
		c.unshare(to, depth)
		return to
	}
	switch v.Kind() {
	case reflect.String:
		if c.change != nil {
			v.SetString(c.change(v.String()))
		}
	case reflect.Pointer:
		if c.change != nil {
			v.Set(copyOf(v.Elem()).Addr())
		}
	case reflect.Interface:
		v.Set(copyOf(v.Elem()))
	case reflect.Struct:
		for i := range v.NumField() {
			c.unshare(v.Field(i), depth)
		}
	case reflect.Map:
		to := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			to.SetMapIndex(key, copyOf(value))
		}
		v.Set(to)
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case reflect.Array:
		if v.Type().Elem().Kind() <= reflect.Complex128 { // numbers hold nothing
			return
		}
		for i := range v.Len() {
			c.unshare(v.Index(i), depth)
		}
	}
}
