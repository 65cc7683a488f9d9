package score_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/score"
)

// A reason shows only five faults, so one of the whole value must not come last.
func TestAFaultOfTheWholeValueComesFirst(t *testing.T) {
	s := score.JSONSchema(`{"required": ["id"], "properties": {"age": {"type": "integer"}}}`)
	got, err := s.Score(t.Context(), score.Sample[any, any]{Actual: `{"age": "ten"}`})
	require.NoError(t, err)
	assert.Regexp(t, `schema: missing property 'id'; at '/age'`, got.Reason)
}
