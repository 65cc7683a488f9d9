package score_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/score"
)

// fenced lets a raw string hold code fences.
func fenced(s string) string { return strings.ReplaceAll(s, "~~~", "```") }

func TestJSONIsFoundInCodeFences(t *testing.T) {
	want := fenced(`{"a": "~~~"}`)
	for _, layout := range []string{
		"@", "\ufeff@\n", "~~~json\n@\n~~~", "~~~\n@\n~~~", "Here:\r\n~~~JSON\r\n@\r\n~~~\r\nDone.",
		"~~~json @~~~", "~~~json\n@~~~",
		"~~~`json\n@\n~~~`", "  ~~~ json\n  @\n  ~~~", "~~~go\nx := 1\n~~~\n~~~json\n@\n~~~\n~~~\nls\n~~~",
		"~~~json\n{}\n~~~\nBetter:\n~~~json\n@\n~~~",
	} {
		output := strings.Replace(fenced(layout), "@", want, 1)
		assert.Equal(t, score.Score{Value: 1},
			grade(t, score.All(score.ValidJSON(), score.JSONEqual()), pair(want, output)), "%q", output)
	}
}

func TestInvalidJSON(t *testing.T) {
	for output, reason := range map[string]string{
		"": "it is empty", `{"a":`: "cut short", `{"a":1} thanks`: "text follows", "{}{}": "text follows",
		"{'a':1}": "invalid character", "[1,]": "invalid character",
		fenced("~~~json\n{}\n~~~\n~~~json\n{"):              "cut short",
		strings.Repeat("[", 300) + strings.Repeat("]", 300): "limit of 200 levels",
		"[1e99999999999999999999]":                          "past the limit",
	} {
		for _, s := range []score.Scorer{score.ValidJSON(), score.JSONEqual(), score.JSONSchema("true")} {
			got := grade(t, s, pair("{}", output))
			assert.Zero(t, got.Value)
			assert.Contains(t, got.Reason, reason)
		}
	}
}

func TestJSONEqualGivesCreditByField(t *testing.T) {
	for name, c := range map[string]struct {
		expected, actual any
		value            float64
		reason           string
	}{
		"order and spelling": {`{"a":1,"b":[true,null],"c":{}}`, `{"c":{},"b":[true,null],"a":10e-1}`, 1, ""},
		"a Go value":         {struct{ A []int }{[]int{1}}, `{"A":[1]}`, 1, ""},
		"a nested field": {`{"a":1,"b":{"c":[1,2]}}`, `{"a":1,"b":{"c":[1,3]}}`, 2.0 / 3,
			"2 of 3 fields agree: b.c[1]: expected 2, got 3"},
		"an extra field":     {`{"a":1}`, `{"a":1,"b":[1,2,3]}`, 0.25, "b: unexpected [1,2,3]"},
		"null is not absent": {`{"a":null}`, `{}`, 0, "a: missing, expected null"},
		"text is no number":  {`{"a":1}`, `{"a":"1"}`, 0, `a: expected 1, got "1"`},
		"a long id":          {`[12345678901234567]`, `[12345678901234568]`, 0, "[0]: expected"},
		"two kinds of empty": {`{}`, `[]`, 0, "expected {}, got []"},
		"many differences":   {`[1,2,3,4,5,6,7]`, `[]`, 0, "and 2 more"},
	} {
		t.Run(name, func(t *testing.T) {
			got := grade(t, score.JSONEqual(), pair(c.expected, c.actual))
			assert.Equal(t, c.value, got.Value, "%v", c)
			assert.Contains(t, got.Reason, c.reason)
		})
	}
	refused(t, score.JSONEqual(), pair("Paris", "{}"), "the expected output is not JSON")
	refused(t, score.JSONEqual(), sample{NoExpected: true, Actual: "{}"}, "needs an expected output")
}

func TestJSONSchema(t *testing.T) {
	s := score.JSONSchema(`{"required": ["id"], "additionalProperties": false, "$defs": {"day": {"format": "date"}},
		"properties": {"id": {"type": "integer"}, "due": {"$ref": "#/$defs/day"}}}`)
	assert.Equal(t, 1.0, grade(t, s, sample{Actual: map[string]int{"id": 1}}).Value)
	assert.Equal(t, score.Score{Reason: "the output breaks the schema: missing property 'id'"},
		grade(t, s, sample{Actual: "{}"}))
	for range 20 {
		assert.Regexp(t, `properties 'x', 'y' not allowed; at '/due': 'soon' is not valid date.*; at '/id': `+
			`got string, want integer$`,
			grade(t, s, sample{Actual: `{"id": "1", "due": "soon", "y": 1, "x": 1}`}).Reason)
	}
	refused(t, score.JSONSchema("schema.json"), sample{}, "pass its text")
	refused(t, score.JSONSchema(`{"type": "text"}`), sample{}, "correct the schema")
}

func TestJSONSchemaFetchesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter,
		*http.Request) {
		t.Error("the schema was fetched")
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "other.json")
	require.NoError(t, os.WriteFile(file, []byte("{}"), 0o644))
	for _, ref := range []string{server.URL, "file:///" + strings.TrimPrefix(filepath.ToSlash(file), "/"),
		"other.json"} {
		refused(t, score.JSONSchema(`{"$ref": "`+ref+`"}`), sample{Actual: "{}"}, "nothing is fetched")
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a":[1e3,null]}`, fenced("~~~json\n{\"a\":[1000]}~~~ ~~~"))
	f.Fuzz(func(t *testing.T, expected, actual string) {
		if grade(t, score.ValidJSON(), sample{Actual: expected}).Value == 0 {
			return
		}
		require.True(t, json.Valid([]byte(strings.TrimPrefix(strings.TrimSpace(expected), "\ufeff"))) ||
			strings.Contains(expected, "```"))
		require.Equal(t, 1.0, grade(t, score.JSONEqual(), pair(expected, expected)).Value)
		grade(t, score.JSONEqual(), pair(expected, actual))
	})
}

func TestJSONSchemaRefusesOneThatChecksNothing(t *testing.T) {
	for _, schema := range []string{
		`{"name": "order", "strict": true, "schema": {"type": "object"}}`,
		`{"title": "Order", "id": "string", "total": "number"}`,
		`{"$defs": {"order": {"type": "object"}}}`,
	} {
		refused(t, score.JSONSchema(schema), pair("", "[]"), "every output meets")
	}
	assert.Zero(t, grade(t, score.JSONSchema(`{"x-owner": "shop", "minItems": 1}`), pair("", "[]")).Value)
}
