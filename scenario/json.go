package scenario

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// MarshalJSON writes an object of scalars, whatever m holds. JSON has no such
// numbers, so NaN becomes null and the infinities become "+Inf" and "-Inf".
// A value that is no scalar becomes a string that describes it.
func (m Metrics) MarshalJSON() ([]byte, error) {
	encoded := make(map[string]any, len(m))
	for _, name := range slices.Sorted(maps.Keys(m)) {
		// Names that differ only in invalid bytes must not become duplicate keys.
		encoded[string([]rune(name))] = jsonScalar(m[name])
	}
	return json.Marshal(encoded)
}

// jsonScalar returns a metric as a value that JSON can hold.
func jsonScalar(value any) any {
	switch v := reflect.ValueOf(value); {
	case !v.IsValid():
		return nil
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.CanFloat() && math.IsNaN(v.Float()):
		return nil
	case v.CanFloat() && math.IsInf(v.Float(), 0):
		return number(v.Float())
	case v.CanFloat():
		return Metrics{"": value}.Float("")
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.Kind() == reflect.String:
		return v.String()
	}
	switch value.(type) {
	case error, fmt.Stringer, complex64, complex128:
		return fmt.Sprint(value)
	}
	// Unlike fmt, package json stops at a value that contains itself.
	if text, err := json.Marshal(value); err == nil {
		return string(text)
	}
	return fmt.Sprintf("(%T)", value)
}

// UnmarshalJSON reads what MarshalJSON wrote. A number becomes a float64, unless
// it is a whole number that only an int64 or a uint64 holds exactly.
func (m *Metrics) UnmarshalJSON(data []byte) error {
	var encoded map[string]json.RawMessage
	if err := json.Unmarshal(data, &encoded); err != nil {
		return err
	}
	decoded := make(Metrics, len(encoded))
	for name, text := range encoded {
		value, err := decodeMetric(text)
		if err != nil {
			return fmt.Errorf("metric %q: %w", name, err)
		}
		decoded[name] = value
	}
	*m = decoded
	return nil
}

func decodeMetric(data []byte) (value any, err error) {
	const exact = 1 << 53
	text := string(data)
	switch text {
	case "null":
		return math.NaN(), nil
	case `"+Inf"`:
		return math.Inf(1), nil
	case `"-Inf"`:
		return math.Inf(-1), nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && (n > exact || n < -exact) {
		return n, nil
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil && n > exact {
		return n, nil
	}
	err = json.Unmarshal(data, &value)
	return value, err
}
