package labtest

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Equal reports whether two cases say the same, wherever they were read from.
// It lets go-cmp compare cases and datasets.
//
// It ignores what a file cannot tell apart: nil and empty lists and maps are
// equal, and so are values of type any with the same JSON, such as the int 3
// and the json.Number "3". A missing expected output differs from an empty one.
func (c Case[I, O]) Equal(other Case[I, O]) bool {
	return c.Name == other.Name && c.lacksExpected() == other.lacksExpected() && maps.Equal(c.Tags, other.Tags) &&
		sameInFile(c.Input, other.Input) && sameInFile(c.Expected, other.Expected) &&
		sameInFile(c.Accepted, other.Accepted) && sameInFile(c.Metadata, other.Metadata)
}

// lacksExpected reports whether the case has no expected output: its file gave
// none and none was set since, or it is a nil pointer.
func (c *Case[I, O]) lacksExpected() bool {
	if !c.origin.noExpected {
		if k := reflect.TypeFor[O]().Kind(); k != reflect.Pointer && k != reflect.Interface {
			return false
		}
	}
	return len(c.Accepted) == 0 && reflect.ValueOf(&c.Expected).Elem().IsZero()
}

func sameInFile[T any](a, b T) bool {
	return reflect.DeepEqual(a, b) || cmp.Equal(&a, &b, asInFile)
}

var asInFile = cmp.Options{
	cmp.Exporter(func(reflect.Type) bool { return true }),
	cmp.FilterPath(atAny, cmp.Comparer(sameAsJSON)),
	cmp.FilterPath(func(p cmp.Path) bool { return !atAny(p) }, cmpopts.EquateEmpty()),
}

func atAny(p cmp.Path) bool { return p.Last().Type() == reflect.TypeFor[any]() }

func sameAsJSON(a, b any) bool {
	var decoded [2]any
	for i, v := range []any{a, b} {
		text, err := json.Marshal(v)
		d := json.NewDecoder(bytes.NewReader(text))
		d.UseNumber()
		if err != nil || d.Decode(&decoded[i]) != nil {
			return reflect.DeepEqual(a, b)
		}
	}
	return reflect.DeepEqual(decoded[0], decoded[1])
}
