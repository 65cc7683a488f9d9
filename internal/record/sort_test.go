package record_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/golabtest/go-labtest/internal/record"
)

func TestSortIsStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var run record.Run
		for arrival, n := range rapid.SliceOf(rapid.IntRange(0, 29)).Draw(t, "calls") {
			run.Cases = append(run.Cases, record.Outcome{Index: n / 3, Trial: n % 3, LatencyMS: float64(arrival)})
		}
		want := slices.Clone(run.Cases)
		slices.SortStableFunc(want, func(a, b record.Outcome) int { return cmp.Or(a.Index-b.Index, a.Trial-b.Trial) })
		run.Sort()
		require.Equal(t, want, run.Cases)
	})
}
