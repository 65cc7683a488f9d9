package labels

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/tally/stats"
	"github.com/golabtest/go-labtest/internal/testkit"
)

func readRows[T any](t *testing.T, folder, name string) (rows []T) {
	data, err := os.ReadFile(testkit.Shared(t, "data", folder, name))
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var row T
		require.NoError(t, json.Unmarshal(line, &row))
		rows = append(rows, row)
	}
	return rows
}

// The verdicts of people are those of the authors and annotators of EVOUNA and DevAI.
func TestCorrectionOnPublicVerdicts(t *testing.T) {
	type verdicts struct{ grader, people bool }
	sets := map[string][]verdicts{}
	for _, row := range readRows[struct {
		Golden  string `json:"golden_answer"`
		Answers map[string]string
		Human   map[string]bool
	}](t, "evouna", "answers.jsonl") {
		contains := slices.ContainsFunc(strings.Split(row.Golden, "/"), func(golden string) bool {
			return strings.Contains(strings.ToLower(row.Answers["gpt4"]), strings.ToLower(golden))
		})
		sets["evouna"] = append(sets["evouna"], verdicts{contains, row.Human["gpt4"]})
	}
	for _, row := range readRows[struct{ Human, Judge bool }](t, "devai", "labels.jsonl") {
		sets["devai"] = append(sets["devai"], verdicts{row.Judge, row.Human})
	}
	require.Len(t, sets["evouna"], 1938)
	require.Len(t, sets["devai"], 1098)

	const seeds = 1000
	for name, set := range sets {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sizes := []int{30, 100}
			var held, width, alone [2]float64
			run := newTrial(0, len(set), func(i int) (bool, bool) { return set[i].grader, set[i].people })
			for seed := range seeds {
				run.Ordinal = seed
				review := NewReview(run.Run)
				queue := review.Queue(&File{})
				for k, n := range sizes {
					got := review.Score(run.labelIn(review, &File{}, true, queue[:n]))
					require.Equal(t, n, got.Labels)
					if got.holds(share(run.truth)) {
						held[k]++
					}
					var seen []bool
					for _, i := range queue[:n] {
						seen = append(seen, run.truth[i])
					}
					low, high := stats.Wilson(share(seen), float64(n), 0.95)
					width[k] += got.High - got.Low
					alone[k] += high - low
				}
			}
			for k, n := range sizes {
				t.Logf("%d labels: holds the truth in %.1f%%; width %.3f, and %.3f for the labels alone",
					n, 100*held[k]/seeds, width[k]/seeds, alone[k]/seeds)
				assert.GreaterOrEqual(t, held[k]/seeds, 0.93)
				assert.LessOrEqual(t, width[k], 0.8*alone[k])
			}
		})
	}
}
