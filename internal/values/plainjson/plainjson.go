// Package plainjson writes values as JSON that people and models read. It needs
// only the standard library, so that code in production can use it.
package plainjson

import (
	"encoding/json"
	"strings"
)

// Text returns v as encoding/json writes it, but with <, > and & left as they
// are. With an empty indent it is one line. No line break ends it.
func Text(v any, indent string) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(v)
	return strings.TrimSuffix(b.String(), "\n"), err
}
