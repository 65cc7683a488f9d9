package datafile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLookup(t *testing.T) {
	metadata := map[string]any{
		"Tool Calls": []string{"search"},
		"a.b":        "a key",
		"gold":       map[string]any{"calls": []map[string]string{{"name": "x"}, {"name": "y"}}},
		"cell":       `{"calls": ["z"]}`,
	}
	for path, want := range map[string]any{
		"tool_calls":          []string{"search"},
		"a.b":                 "a key",
		"gold.calls[-1].name": "y",
		"gold.calls[*].name":  []any{"x", "y"},
		"cell.calls":          []any{"z"},
		"gold.other":          nil,
		"gold.other[*]":       nil,
		"1":                   nil,
	} {
		assert.Equal(t, want, Lookup(metadata, path), path)
	}
}
