package score

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/values/opaque"
	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// Limits on JSON, which keep comparing and validating it linear.
const (
	deepestJSON       = 200
	longestJSONNumber = 400
	largestExponent   = 999
)

// errUnfit marks a Go value that cannot be compared as JSON. That is a fault of
// the test, where text that is not JSON is a wrong answer.
var errUnfit = errors.New("the value does not suit JSON")

// toJSON reads text as JSON, and any other value as the JSON that it would be
// written as.
func toJSON(v any) (any, error) {
	if text, ok := asText(v); ok {
		return findJSON(text)
	}
	return valueAsJSON(v)
}

func valueAsJSON(v any) (any, error) {
	text, err := opaque.JSON(v, "")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnfit, err)
	}
	return parseJSON(text)
}

// findJSON reads the whole text or, failing that, its answer or the answer's code fence.
func findJSON(text string) (any, error) {
	if v, err := parseJSON(text); err == nil {
		return v, nil
	}
	text = withoutReasoning(text)
	v, err := parseJSON(text)
	if err != nil {
		if fenced, ok := lastFence(text); ok {
			return parseJSON(fenced)
		}
	}
	return v, err
}

// parseJSON keeps numbers as text, so that long ids stay exact.
func parseJSON(text string) (v any, err error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "\ufeff")
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	switch err := dec.Decode(&v); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is cut short")
	case err != nil:
		return nil, err
	case dec.InputOffset() < int64(len(text)):
		return nil, errors.New("text follows the value")
	case !jsontext.Value(text).IsValid(jsontext.AllowInvalidUTF8(true)):
		// Package json keeps the last of two members, and another reader the first.
		return nil, errors.New("an object has two members of one name")
	}
	return v, withinLimits(v, 0)
}

func withinLimits(v any, depth int) error {
	if depth > deepestJSON {
		return fmt.Errorf("it is nested deeper than the limit of %d levels", deepestJSON)
	}
	if n, ok := v.(json.Number); ok {
		_, power, _ := strings.Cut(strings.ToLower(string(n)), "e")
		if e, _ := strconv.Atoi(strings.TrimLeft(power, "+-")); e > largestExponent || len(n) > longestJSONNumber {
			return fmt.Errorf("a number is past the limit of %d characters or an exponent of %d",
				longestJSONNumber, largestExponent)
		}
	}
	for child := range children(v) {
		if err := withinLimits(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func children(v any) iter.Seq[any] {
	if object, ok := v.(map[string]any); ok {
		return maps.Values(object)
	}
	array, _ := v.([]any)
	return slices.Values(array)
}

// codeBlock captures a language and the code. A fence inside a JSON string neither
// starts nor ends its line, so it closes a block only if no other does.
var codeBlock = pattern.Lazy("(?sm)```+ *([A-Za-z]*)(?:" + strings.Join([]string{
	"[ \t]*```+",                         // empty
	"(.*?)(?:^[ \t]*```+|```+[ \t\r]*$)", // closed at the start or the end of a line
	"(.*?)(?:```.*)?\\z",                 // closed amid a line, or cut off
}, "|") + ")")

// lastFence returns the last code block marked as JSON, or else the last with no
// language. Validity plays no part, so a good draft cannot hide a broken answer.
func lastFence(text string) (content string, found bool) {
	marked := false
	for _, m := range codeBlock().FindAllStringSubmatch(text, -1) {
		if language := strings.ToLower(m[1]); language == "json" || language == "" && !marked {
			content, found, marked = m[2]+m[3], true, language == "json"
		}
	}
	return content, found
}

// canonical returns a text that two JSON values share only if they are equal.
func canonical(v any) string { return string(appendCanonical(nil, v)) }

func appendCanonical(b []byte, v any) []byte {
	switch v := v.(type) {
	case map[string]any:
		b = append(b, '{')
		for _, name := range slices.Sorted(maps.Keys(v)) {
			b = append(appendCanonical(strconv.AppendQuote(b, name), v[name]), ',')
		}
		return append(b, '}')
	case []any:
		b = append(b, '[')
		for _, item := range v {
			b = append(appendCanonical(b, item), ',')
		}
		return append(b, ']')
	case string:
		return strconv.AppendQuote(b, v)
	case json.Number:
		r, _ := new(big.Rat).SetString(string(v))
		return r.Denom().Append(append(r.Num().Append(b, 16), '/'), 16)
	case absent:
		return b
	}
	return fmt.Append(b, v)
}
