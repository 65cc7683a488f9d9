package score_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest/score"
)

type sample = score.Sample[any, any]

// readAndRight is the score of an output in which the right answer was found.
var readAndRight = score.Score{Value: 1, Readable: new(true)}

func pair(expected, actual any) sample { return sample{Expected: expected, Actual: actual} }

// grade scores a sample that the scorer must accept, and holds every miss to
// having a reason.
func grade(t testing.TB, s score.Scorer, x sample) score.Score {
	t.Helper()
	require.NoError(t, score.Check(t.Context(), s, x))
	got, err := s.Score(t.Context(), x)
	require.NoError(t, err)
	require.True(t, got.Value >= 0 && got.Value <= 1, "score %v", got.Value)
	if got.Value < 1 {
		assert.NotEmpty(t, got.Reason)
	}
	return got
}

// refused requires the same refusal from Check and from Score.
func refused(t *testing.T, s score.Scorer, x sample, message string) {
	t.Helper()
	assert.ErrorContains(t, score.Check(t.Context(), s, x), message)
	_, err := s.Score(t.Context(), x)
	assert.ErrorContains(t, err, message)
}

func sharedRows[T any](t testing.TB, path ...string) (rows []T) {
	t.Helper()
	data, err := os.ReadFile(testkit.Shared(t, append([]string{"data"}, path...)...))
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var row T
		require.NoError(t, json.Unmarshal(line, &row))
		rows = append(rows, row)
	}
	require.NotEmpty(t, rows)
	return rows
}
