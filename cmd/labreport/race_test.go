package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/testkit"
)

const raceTest = `package race

import (
	"context"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

func TestRace(t *testing.T) {
	var cases labtest.Dataset[int, int]
	for i := range 50 {
		cases.Add(labtest.Case[int, int]{Input: i, Expected: i + 1})
	}
	adding := func(n int) labtest.Agent[int, int] {
		return func(_ context.Context, i int) (int, error) { return i + n, nil }
	}
	agents := map[string]labtest.Agent[int, int]{"good": adding(1), "poor": adding(2)}
	if best := labtest.Race(t, agents, cases, score.Equal(), labtest.Gate("score >= 0.9")).Best(); len(best) != 1 {
		t.Errorf("the best are %v", best)
	}
}
`

func TestARaceHasTheSameLosersInAnUpdateAndARegrade(t *testing.T) {
	t.Parallel()
	m, labreport := testkit.NewModule(t, map[string]string{"race_test.go": raceTest}), testkit.Labreport(t)
	for _, step := range []struct {
		code int
		args []string
	}{
		{0, []string{"update"}},
		{0, []string{"run", "-o", "old.json"}},
		{3, []string{"run", "-regrade", "old.json"}},
	} {
		got := m.Run(append([]string{labreport}, step.args...)...)
		assert.Equal(t, step.code, got.Exit, "%v: %s", step.args, got.Stdout)
		assert.NotContains(t, got.Stdout, "no output was saved")
	}
	got := m.Run(labreport, "run", "-failed")
	assert.NotContains(t, got.Stdout+got.Stderr, "not rerun", "a loser's cases are no failures")
}
