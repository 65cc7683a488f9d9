package datafile

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/golabtest/go-labtest/labtest/media"
)

// structFields are the fields of a struct, under the names that encoding/json
// gives them.
type structFields struct {
	names    []string
	folded   []string
	indexes  [][]int
	optional []bool // a file may leave it out and have other keys
}

var fieldCache sync.Map // reflect.Type to *structFields

func fieldsOf(t reflect.Type) *structFields {
	if known, ok := fieldCache.Load(t); ok {
		return known.(*structFields)
	}
	fields := new(structFields)
	var closed [][]int // embedded structs whose fields are not promoted
	for _, f := range reflect.VisibleFields(t) {
		inside := func(outer []int) bool {
			return len(outer) < len(f.Index) && slices.Equal(outer, f.Index[:len(outer)])
		}
		tag := f.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		promotes := f.Anonymous && name == "" && indirect(f.Type).Kind() == reflect.Struct &&
			(f.IsExported() || f.Type.Kind() == reflect.Struct)
		if promotes || slices.ContainsFunc(closed, inside) {
			continue
		}
		closed = append(closed, f.Index)
		if f.IsExported() && tag != "-" {
			fields.names = append(fields.names, cmp.Or(name, f.Name))
			fields.folded = append(fields.folded, Fold(cmp.Or(name, f.Name)))
			fields.indexes = append(fields.indexes, f.Index)
			fields.optional = append(fields.optional, strings.Contains(options, "omit") && !ours(t))
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

// ours reports whether t is of package labtest. The optional fields of a Turn
// are checks, which a misspelled key would switch off.
func ours(t reflect.Type) bool {
	return t.PkgPath()+"/internal/datafile" == reflect.TypeFor[File]().PkgPath()
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// spreadOf returns the fields of t if columns can fill them, or else nil.
func spreadOf(t reflect.Type) *structFields {
	if t == nil || indirect(t).Kind() != reflect.Struct || indirect(t) == reflect.TypeFor[media.File]() ||
		reflect.PointerTo(indirect(t)).Implements(jsonUnmarshaler) {
		return nil
	}
	return fieldsOf(indirect(t))
}

// index returns the field that a key fills, or -1.
func (f *structFields) index(key string) int {
	if f == nil {
		return -1
	}
	if i := slices.Index(f.names, key); i >= 0 {
		return i
	}
	return slices.Index(f.folded, Fold(key))
}

// field returns a field of v, making the embedded structs on the way to it.
func (f *structFields) field(v reflect.Value, i int) reflect.Value {
	for _, step := range f.indexes[i] {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(step)
	}
	return v
}
