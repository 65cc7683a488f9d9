package golden

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/golabtest/go-labtest/internal/values/opaque"
)

// encode returns a value as it is saved: scrubbed, indented JSON.
func encode(v any, o *options) (string, error) {
	text, err := opaque.JSON(v, "  ")
	if err != nil {
		return "", err
	}
	text = o.scrub(text)
	if len(o.scrubbers) > 0 && !json.Valid([]byte(text)) {
		return "", errors.New(
			"a scrubber broke the value's JSON: mask a number with a number, and leave quotes in place")
	}
	return text, nil
}

// parse returns JSON as maps, slices and scalars.
func parse(text string) (any, error) {
	var syntax *json.SyntaxError
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); errors.As(err, &syntax) {
		return nil, fmt.Errorf("line %d is not JSON: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
	}
	var v any
	err := unmarshal(text, &v, true)
	return floats(v), err
}

func unmarshal(text string, into any, keepDigits bool) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	if keepDigits {
		decoder.UseNumber()
	}
	return decoder.Decode(into)
}

// floats turns numbers into float64s, except for whole numbers so long that a
// float64 could not tell them from their neighbours.
func floats(v any) any {
	switch v := v.(type) {
	case map[string]any:
		for key, item := range v {
			v[key] = floats(item)
		}
	case []any:
		for i, item := range v {
			v[i] = floats(item)
		}
	case json.Number:
		x, err := strconv.ParseFloat(string(v), 64)
		if err == nil && (max(x, -x) < 1<<53 || strings.ContainsAny(string(v), ".eE")) {
			return x
		}
	}
	return v
}

// decode returns JSON as a value of the type of like. It fails if anything is
// lost on the way, since outputs that differ only there would seem to match.
func decode(text string, like any) (any, error) { return decodeFrom(text, text, like) }

// decodeFrom is [decode] for a text whose value has to be read from a fuller source.
func decodeFrom(source, text string, like any) (any, error) {
	whole, err := parse(text)
	if err != nil || like == nil {
		return whole, err
	}
	for _, keepDigits := range []bool{false, true} {
		v := reflect.New(reflect.TypeOf(like))
		if err := unmarshal(source, v.Interface(), keepDigits); err != nil {
			return nil, fmt.Errorf("it does not decode into %T: %w", like, err)
		}
		again, _ := json.Marshal(v.Interface()) // nothing, after an error, does not parse
		if kept, err := parse(string(again)); err == nil && reflect.DeepEqual(kept, whole) {
			return v.Elem().Interface(), nil
		}
	}
	return nil, fmt.Errorf("it does not decode into %T without a field being lost or added", like)
}

func diffValues(wantJSON, gotJSON string, like any, opts []cmp.Option) (diff string) {
	if wantJSON = plain(wantJSON); wantJSON == gotJSON {
		return ""
	}
	want, err := parse(wantJSON)
	if err != nil {
		return err.Error()
	}
	got, err := parse(gotJSON)
	switch {
	case err != nil:
		return "in the output, " + err.Error()
	case reflect.DeepEqual(want, got):
		return ""
	case len(opts) == 0:
		return diffLines(wantJSON, gotJSON)
	}

	typedWant, wantErr := decode(wantJSON, like)
	typedGot, gotErr := decode(gotJSON, like)
	if wantErr == nil && gotErr == nil {
		want, got = typedWant, typedGot
	}
	defer func() {
		if p := recover(); p != nil {
			diff = fmt.Sprintf("the Cmp options panicked: %v", p)
		}
	}()
	// Both values came from JSON, so their unexported fields hold nothing else.
	unexported := cmp.Exporter(func(reflect.Type) bool { return true })
	if diff = cmp.Diff(want, got, cmp.Options(opts), unexported); diff != "" {
		diff = "--- golden\n+++ actual\n" + shorten(diff)
	}
	return diff
}
