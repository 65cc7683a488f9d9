package score_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/score"
)

// tableDistance is the textbook edit distance. With substitutions at 2 it is
// what is left of both texts outside a longest common subsequence.
func tableDistance(a, b []byte, substitution int) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal += substitution
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func randomLetters(r *rand.Rand, n, alphabet int) []byte {
	text := make([]byte, n)
	for i := range text {
		text[i] = byte('a' + r.IntN(alphabet))
	}
	return text
}

func TestAlignmentsAgreeWithTheFullTable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	spaced := func(text []byte) string { return strings.Join(strings.Split(string(text), ""), " ") }
	for round := range 400 {
		alphabet := []int{2, 4, 26}[round%3]
		a := randomLetters(r, 1+r.IntN([]int{5, 130, 700, 1500}[round%4]), alphabet)
		b := slices.Clone(a)
		// Long cuts and insertions take the best path far from the diagonal.
		for range r.IntN(8) {
			from := r.IntN(len(b) + 1)
			to := min(len(b), from+r.IntN(2)*r.IntN(len(a)/3+2))
			b = slices.Replace(b, from, to, randomLetters(r, r.IntN(2)*r.IntN(len(a)/3+2), alphabet)...)
		}
		if round%5 == 0 {
			b = randomLetters(r, r.IntN(2*len(a)), alphabet)
		}
		want := 1 - float64(tableDistance(a, b, 1))/float64(max(len(a), len(b)))
		require.InDelta(t, want, grade(t, score.Levenshtein(), pair(a, b)).Value, 1e-12, "%s\n%s", a, b)
		want = 1 - float64(tableDistance(a, b, 2))/float64(len(a)+len(b))
		require.InDelta(t, want, grade(t, score.ROUGEL(), pair(spaced(a), spaced(b))).Value, 1e-12, "%s\n%s", a, b)
	}
}

func TestAlignmentsRefuseHugeTexts(t *testing.T) {
	huge := strings.Repeat("a ", 1<<19)
	for _, s := range []score.Scorer{score.Levenshtein(), score.ROUGEL()} {
		_, err := s.Score(t.Context(), pair(huge, huge))
		assert.ErrorContains(t, err, "past the limit")
		assert.Less(t, grade(t, s, pair("a b", huge)).Value, 0.01, "one huge text is cheap")
	}
}
