package score_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/score"
)

func TestNearMisses(t *testing.T) {
	for name, row := range map[string]struct {
		scorer           score.Scorer
		expected, actual string
		passes           bool
	}{
		"another unit":     {score.Normalized(), "$5", "5%", false},
		"no unit":          {score.Normalized(), "$5", "5", true},
		"a range":          {score.LastNumber(), "20", "It is between 10 and 20.", false},
		"after a range":    {score.LastNumber(), "15", "Between 10 and 20, so 15.", true},
		"Kimi's thought":   {score.Contains(), "Paris", "◁think▷Paris◁/think▷Rome", false},
		"Seed's thought":   {score.Contains(), "Paris", "<seed:think>Paris</seed:think>Rome", false},
		"a marked thought": {score.Contains(), "Paris", "<|begin_of_thought|>Paris<|end_of_thought|>Rome", false},
		"after a thought":  {score.Contains(), "Rome", "◁think▷Paris◁/think▷Rome", true},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := row.scorer.Score(t.Context(), score.Sample[any, any]{Expected: row.expected, Actual: row.actual})
			assert.Equal(t, row.passes, got.Value == 1, got.Reason)
		})
	}
}
