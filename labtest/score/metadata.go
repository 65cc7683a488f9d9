package score

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/datafile"
)

// fixed is a list that is the same for every case.
func fixed[T any](list []T) func(map[string]any) ([]T, error) {
	return func(map[string]any) ([]T, error) { return list, nil }
}

// listed is a list that each case has in its metadata.
func listed[T any](key string, read func(item any) (T, error)) func(map[string]any) ([]T, error) {
	return func(metadata map[string]any) ([]T, error) {
		v, err := required(metadata, key, "with [] for an empty list")
		if err != nil {
			return nil, err
		}
		items, err := itemsOf(v)
		if err != nil {
			return nil, fmt.Errorf("%q is not JSON (%w): write a JSON list, "+
				"or plain names with commas between them", key, err)
		}
		list := make([]T, len(items))
		for i, item := range items {
			if list[i], err = read(item); err != nil {
				return nil, fmt.Errorf("item %d of %q: %w", i+1, key, err)
			}
		}
		return list, nil
	}
}

// required returns a case's value under key, or an error that ends in the advice.
func required(metadata map[string]any, key, advice string) (any, error) {
	v := datafile.Lookup(metadata, key)
	if text, ok := asText(v); v != nil && (!ok || !blank(text)) {
		return v, nil
	}
	has := "no metadata"
	if len(metadata) > 0 {
		has = "the metadata " + listOf(slices.Sorted(maps.Keys(metadata)))
	}
	return nil, fmt.Errorf("the case gives no %q (it has %s): add that column or Metadata key, %s", key, has, advice)
}

// itemsOf reads a list from a Go value, JSON text or a spreadsheet's cell.
func itemsOf(v any) (items []any, err error) {
	if text, ok := asText(v); ok && !strings.ContainsAny(strings.TrimSpace(text)[:1], "[{") {
		// The rarest separator wins, so that the items may hold the commoner ones.
		separator := ","
		for _, s := range []string{";", "|", "\n"} {
			if strings.Contains(strings.TrimSpace(text), s) {
				separator = s
			}
		}
		for item := range strings.SplitSeq(text, separator) {
			if !blank(item) {
				items = append(items, item)
			}
		}
		return items, nil
	}
	if v, err = toJSON(v); err != nil || v == nil { // a nil slice is an empty list
		return nil, err
	}
	if items, ok := v.([]any); ok {
		return items, nil
	}
	return []any{v}, nil
}
