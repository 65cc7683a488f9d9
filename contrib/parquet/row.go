package parquet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// The library can rebuild a row as a map, but that loses the order of columns,
// the keys of maps and the meaning of dates. So rows are rebuilt here, from the
// levels that Parquet keeps with each value.

// A field is a node of the schema.
type field struct {
	*parquet.Column
	logical format.LogicalTypeValue // nil if it has no annotation
	fields  []*field
	leaves  int
}

func newField(c *parquet.Column, depth int) (*field, error) {
	const maxDepth = 2 * 100 // a list takes two levels
	if depth > maxDepth {
		return nil, fmt.Errorf("nested deeper than the limit of %d levels", maxDepth/2)
	}
	f := &field{Column: c}
	if logical := c.Type().LogicalType(); logical != nil {
		f.logical = logical.Value
	}
	if c.Leaf() {
		f.leaves = 1
	}
	for _, child := range c.Columns() {
		inner, err := newField(child, depth+1)
		if err != nil {
			return nil, err
		}
		f.fields, f.leaves = append(f.fields, inner), f.leaves+inner.leaves
	}
	return f, nil
}

// columns holds the values of each leaf below a field, for one occurrence of it.
type columns [][]parquet.Value

// present reports whether f has a value: it is neither null nor an empty list.
func (f *field) present(c columns) bool {
	return f.leaves > 0 && c[0][0].DefinitionLevel() >= f.MaxDefinitionLevel()
}

// A rowWriter writes a row as a line of JSON.
type rowWriter struct {
	out   []byte
	limit int
}

func (w *rowWriter) full() bool { return len(w.out) > w.limit }

func (w *rowWriter) row(root *field, row parquet.Row, limit int) {
	c := make(columns, root.leaves)
	row.Range(func(i int, values []parquet.Value) bool { c[i] = values; return true })
	w.out, w.limit = w.out[:0], limit
	w.value(root, c)
	w.out = append(w.out, '\n')
}

func (w *rowWriter) field(f *field, c columns) {
	switch {
	case f.Repeated():
		w.repeat("[]", f, c, func(item columns) { w.value(f, item) })
	case f.present(c):
		w.value(f, c)
	default:
		w.out = append(w.out, "null"...)
	}
}

// value writes one occurrence of f.
func (w *rowWriter) value(f *field, c columns) {
	if f.Leaf() {
		w.out = appendScalar(w.out, f.logical, c[0][0])
		return
	}
	switch f.logical.(type) {
	case *format.ListType:
		// Older writers leave out the group round each item, and give it these names.
		list := f.fields[0]
		if len(list.fields) != 1 || list.Name() == "array" || strings.HasSuffix(list.Name(), "_tuple") {
			w.field(list, c)
		} else {
			w.repeat("[]", list, c, func(item columns) { w.field(list.fields[0], item) })
		}
	case *format.MapType:
		key, value := f.fields[0].fields[0], f.fields[0].fields[1]
		w.repeat("{}", f.fields[0], c, func(entry columns) {
			start := len(w.out)
			if w.field(key, entry[:key.leaves]); w.out[start] != '"' {
				w.out, _ = jsontext.AppendQuote(w.out[:start], string(w.out[start:]))
			}
			w.out = append(w.out, ':')
			w.field(value, entry[key.leaves:])
		})
	default:
		w.out = append(w.out, '{')
		for i, inner := range f.fields {
			if i > 0 {
				w.out = append(w.out, ',')
			}
			w.out, _ = jsontext.AppendQuote(w.out, inner.Name())
			w.out = append(w.out, ':')
			w.field(inner, c[:inner.leaves])
			c = c[inner.leaves:]
		}
		w.out = append(w.out, '}')
	}
}

// repeat writes each occurrence of a repeated field. The next one starts at a
// value whose repetition level is not below the field.
func (w *rowWriter) repeat(brackets string, f *field, c columns, write func(columns)) {
	w.out = append(w.out, brackets[0])
	rest, item := slices.Clone(c), make(columns, len(c))
	for more := f.present(c); more && !w.full(); {
		for i, values := range rest {
			n := 1
			for n < len(values) && values[n].RepetitionLevel() > f.MaxRepetitionLevel() {
				n++
			}
			item[i], rest[i] = values[:n], values[n:]
		}
		write(item)
		if more = len(rest[0]) > 0; more {
			w.out = append(w.out, ',')
		}
	}
	w.out = append(w.out, brackets[1])
}
