package score

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/values/plainjson"
)

// ValidJSON scores 1 if the answer is one JSON value, bare or in a Markdown code
// fence. It needs no expected output.
func ValidJSON() Scorer {
	return inspector("ValidJSON", func(_ context.Context, actual string) Score {
		if _, err := findJSON(actual); err != nil {
			return notJSON(err)
		}
		return hit
	})
}

func notJSON(err error) Score { return miss("the output is not JSON: %v", err) }

// JSONEqual gives the share of fields on which the output and the expected value
// agree, among the fields that either has, so only equal JSON scores 1. A field
// is a value at any depth that holds no others. The order of an object's members
// and the spelling of a number don't matter; the order of an array does. Text is
// read as by [ValidJSON], and other Go values as encoding/json writes them. A value
// of which that shows nothing, such as most errors, is refused.
func JSONEqual() Scorer {
	check := func(_ context.Context, s sample) error {
		_, err := compareJSON(&s, func(_, _ any) Score { return hit })
		return err
	}
	return &scorer{name: "JSONEqual", check: check, score: func(_ context.Context, s sample) (Score, error) {
		return compareJSON(&s, func(expected, actual any) Score {
			var d jsonDiff
			d.compare(expected, actual)
			return partial(ratio(d.agreed, d.fields), "%d of %d fields agree: %s", d.agreed, d.fields, &d)
		})
	}}
}

func compareJSON(s *sample, grade func(expected, actual any) Score) (Score, error) {
	actual, unread := toJSON(s.Actual)
	if errors.Is(unread, errUnfit) {
		return Score{}, fmt.Errorf("score.JSONEqual, the output: %w", unread)
	}
	return best("JSONEqual", rightAnswers(s), func(v any) (Score, error) {
		expected, err := toJSON(v)
		switch {
		case errors.Is(err, errUnfit):
			return Score{}, fmt.Errorf("score.JSONEqual, the expected output: %w", err)
		case err != nil:
			return Score{}, fmt.Errorf("score.JSONEqual: the expected output is not JSON (%w): "+
				"correct it, or use score.Exact for plain text", err)
		case unread != nil:
			return notJSON(unread), nil
		}
		return grade(expected, actual), nil
	})
}

// jsonDiff is the field-by-field comparison of two JSON values.
type jsonDiff struct {
	findings
	agreed, fields int
	path           []string

	partial     bool // an object may have more members than are expected
	nullIsEmpty bool // null equals [] and {}, as a nil slice or map is empty
}

// absent stands for a member or an element that one side lacks.
type absent struct{}

func (d *jsonDiff) compare(expected, actual any) {
	if d.nullIsEmpty {
		expected, actual = emptyLike(expected, actual), emptyLike(actual, expected)
	}
	switch want := expected.(type) {
	case map[string]any:
		if got, ok := actual.(map[string]any); ok && len(want)+len(got) > 0 {
			names := slices.Collect(maps.Keys(want))
			if !d.partial {
				names = slices.AppendSeq(names, maps.Keys(got))
			}
			slices.Sort(names)
			for _, name := range slices.Compact(names) {
				d.descend("."+name, member(want, name), member(got, name))
			}
			return
		}
	case []any:
		if got, ok := actual.([]any); ok && len(want)+len(got) > 0 {
			for i := range max(len(want), len(got)) {
				d.descend("["+strconv.Itoa(i)+"]", element(want, i), element(got, i))
			}
			return
		}
	}
	d.fields += max(countFields(expected), countFields(actual))
	if canonical(expected) == canonical(actual) {
		d.agreed++
		return
	}
	d.add(func() string {
		where := clip(strings.TrimPrefix(strings.Join(d.path, ""), "."))
		if where != "" {
			where += ": "
		}
		if _, ok := actual.(absent); ok {
			return where + "missing, expected " + showJSON(expected)
		}
		if _, ok := expected.(absent); ok {
			return where + "unexpected " + showJSON(actual)
		}
		return where + "expected " + showJSON(expected) + ", got " + showJSON(actual)
	})
}

// emptyLike returns v or, if v is null, an empty array or object to match other.
func emptyLike(v, other any) any {
	if _, isArray := other.([]any); v == nil && isArray {
		return []any{}
	}
	if _, isObject := other.(map[string]any); v == nil && isObject {
		return map[string]any{}
	}
	return v
}

func (d *jsonDiff) descend(step string, expected, actual any) {
	d.path = append(d.path, step)
	d.compare(expected, actual)
	d.path = d.path[:len(d.path)-1]
}

func member(object map[string]any, name string) any {
	if v, ok := object[name]; ok {
		return v
	}
	return absent{}
}

func element(array []any, i int) any {
	if i < len(array) {
		return array[i]
	}
	return absent{}
}

func countFields(v any) int {
	n := 0
	for child := range children(v) {
		n += countFields(child)
	}
	return max(n, 1)
}

func showJSON(v any) string {
	text, _ := plainjson.Text(v, "") // v came from JSON
	return clip(text)
}
