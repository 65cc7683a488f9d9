package deep_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/values/deep"
)

type value struct {
	List    []any
	Table   map[string][]int
	Pointer *string
	hidden  string
}

func sample() value {
	return value{[]any{"a", map[string]any{"k": "b"}, nil}, map[string][]int{"n": {1}}, new("c"), "d"}
}

func TestCopySharesOnlyPointers(t *testing.T) {
	original := sample()
	copied := deep.Copy(original)
	assert.Equal(t, original, copied)
	copied.List[0], copied.List[1].(map[string]any)["k"], copied.Table["n"][0] = "x", "x", 2
	assert.Equal(t, sample(), original)
	assert.Same(t, original.Pointer, copied.Pointer)
}

func TestMapStringsLeavesTheOriginal(t *testing.T) {
	original := sample()
	want := value{[]any{"A", map[string]any{"k": "B"}, nil}, map[string][]int{"n": {1}}, new("C"), "d"}
	assert.Equal(t, want, deep.MapStrings(original, strings.ToUpper))
	assert.Equal(t, sample(), original)
}

func TestEachStringSeesAllThatMapStringsChanges(t *testing.T) {
	var seen []string
	deep.EachString(sample(), func(s string) { seen = append(seen, s) })
	assert.Equal(t, []string{"a", "b", "c", "d"}, seen)
}

func TestAValueThatContainsItselfEnds(t *testing.T) {
	loop := map[string]any{}
	loop["self"] = loop
	assert.Len(t, deep.Copy(loop), 1)
	deep.EachString(loop, func(s string) { t.Errorf("it holds no string, but gave %q", s) })
}
