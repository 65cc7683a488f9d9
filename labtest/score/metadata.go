package score

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/scope"
	"github.com/golabtest/go-labtest/labtest/internal/datafile"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// tracer is a scorer that sets the trace against a list of T.
type tracer[T any] struct {
	name  string
	want  func(metadata map[string]any) ([]T, error)
	grade func(want []T, t trace.Trace) Score
}

func (t *tracer[T]) label() string { return t.name }

func (t *tracer[T]) Check(_ context.Context, s Sample[any, any]) error {
	_, err := t.list(s.Metadata)
	return err
}

func (t *tracer[T]) Score(ctx context.Context, s Sample[any, any]) (Score, error) {
	want, err := t.list(s.Metadata)
	if err != nil {
		return Score{}, err
	}
	// One empty trace may be right. Only the whole run can tell it from a lost one.
	used := s.Trace.Usage
	scope.From(ctx).ReadTrace(len(s.Trace.ToolCalls)+len(s.Trace.Documents) > 0 || used != trace.Usage{})
	return t.grade(want, s.Trace), nil
}

func (t *tracer[T]) list(metadata map[string]any) ([]T, error) {
	want, err := t.want(metadata)
	if err != nil {
		return nil, fmt.Errorf("score.%s: %w", t.name, err)
	}
	return want, nil
}

// fixed is a list that is the same for every case.
func fixed[T any](list []T) func(map[string]any) ([]T, error) {
	return func(map[string]any) ([]T, error) { return list, nil }
}

// listed is a list that each case has in its metadata.
func listed[T any](key string, read func(item any) (T, error)) func(map[string]any) ([]T, error) {
	return func(metadata map[string]any) ([]T, error) {
		v := column(metadata, key)
		if text, ok := asText(v); v == nil || ok && blank(text) {
			has := "no metadata"
			if len(metadata) > 0 {
				has = "the metadata " + listOf(slices.Sorted(maps.Keys(metadata)))
			}
			return nil, fmt.Errorf("the case gives no %q (it has %s): add that column or Metadata key, with [] for an empty list", key, has)
		}
		items, err := itemsOf(v)
		if err != nil {
			return nil, fmt.Errorf("%q is not JSON (%w): write a JSON list, or plain names with commas between them", key, err)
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

// column finds a key in another spelling too, as datasets do their headers.
func column(metadata map[string]any, key string) any {
	if v, ok := metadata[key]; ok {
		return v
	}
	for _, other := range slices.Sorted(maps.Keys(metadata)) {
		if datafile.Fold(other) == datafile.Fold(key) {
			return metadata[other]
		}
	}
	return nil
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

// withHint explains a score that was earned with nothing in the trace.
func withHint(s Score, reported int, how string) Score {
	if reported > 0 {
		return s
	}
	if s.Reason != "" {
		s.Reason += "; "
	}
	s.Reason += "the trace is empty: the agent may have dropped its context, or may not call " + how
	return s
}
