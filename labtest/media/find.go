package media

import (
	"reflect"

	"github.com/golabtest/go-labtest/labtest/internal/walk"
)

var files = walk.Search{Wants: func(t reflect.Type) bool { return t == reflect.TypeFor[File]() }}

// Find returns the files in v, each once, in the order of v's fields, items and
// sorted keys. Like JSON, it passes over unexported fields and those tagged "-".
// A value whose type can hold no File is not looked into.
func Find(v any) []File {
	var found []File
	seen := map[string]bool{}
	for _, value := range files.In(v) {
		if f := value.Interface().(File); !f.IsZero() && !seen[f.sum] {
			seen[f.sum] = true
			found = append(found, f)
		}
	}
	return found
}
