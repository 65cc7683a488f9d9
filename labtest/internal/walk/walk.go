// Package walk finds the values of some types inside a value of any type.
//
// It looks where JSON would: through pointers, interfaces, lists, the values of
// maps, and exported fields that are not tagged "-". So it finds what a report
// or a judge is shown, and nothing that the value's author kept from them.
package walk

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// A Search remembers which types can hold what it wants, so that a value of any
// other type costs one look-up. It is safe for concurrent use.
type Search struct {
	Wants func(reflect.Type) bool

	holds sync.Map // reflect.Type to bool
}

// In returns the wanted values in v, in an order that is the same in every run.
// It does not look inside a wanted value.
func (s *Search) In(v any) []reflect.Value {
	if v == nil || !s.canHold(reflect.TypeOf(v)) {
		return nil
	}
	w := walker{Search: s}
	w.walk(reflect.ValueOf(v))
	return w.found
}

func (s *Search) canHold(t reflect.Type) bool {
	holds, known := s.holds.Load(t)
	if !known {
		holds = s.reaches(t, map[reflect.Type]bool{})
		s.holds.Store(t, holds)
	}
	return holds.(bool)
}

func (s *Search) reaches(t reflect.Type, seen map[reflect.Type]bool) bool {
	if s.Wants(t) || t.Kind() == reflect.Interface {
		return true
	}
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return s.reaches(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if shown(field) && s.reaches(field.Type, seen) {
				return true
			}
		}
	}
	return false
}

func shown(field reflect.StructField) bool {
	return (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-"
}

type walker struct {
	*Search
	found   []reflect.Value
	entered map[address]bool // a value may contain itself
}

type address struct {
	t       reflect.Type
	pointer uintptr
	length  int
}

func (w *walker) walk(v reflect.Value) {
	if !v.IsValid() || !w.canHold(v.Type()) {
		return
	}
	if w.Wants(v.Type()) {
		if v.CanInterface() {
			w.found = append(w.found, v)
		}
		return
	}
	if !w.enter(v) {
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		w.walk(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			w.walk(v.Index(i))
		}
	case reflect.Map:
		for _, e := range sortedEntries(v) {
			w.walk(e.value)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if shown(field) {
				w.walk(value)
			}
		}
	}
}

// enter reports whether v is met for the first time.
func (w *walker) enter(v reflect.Value) bool {
	at := address{t: v.Type()}
	switch v.Kind() {
	case reflect.Pointer, reflect.Map:
		at.pointer = v.Pointer()
	case reflect.Slice:
		at.pointer, at.length = v.Pointer(), v.Len()
	default:
		return true
	}
	if w.entered[at] {
		return false
	}
	if w.entered == nil {
		w.entered = map[address]bool{}
	}
	w.entered[at] = true
	return true
}

type entry struct {
	key   string
	value reflect.Value
}

func sortedEntries(m reflect.Value) []entry {
	entries := make([]entry, 0, m.Len())
	for key, value := range m.Seq2() {
		entries = append(entries, entry{fmt.Sprint(key), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	return entries
}
