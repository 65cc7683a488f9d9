package tally_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
	"github.com/golabtest/go-labtest/scenario"
)

func gate(t *testing.T, r *record.Run, text string) scenario.Verdict {
	rule, err := scenario.ParseRule(text)
	require.NoError(t, err)
	return tally.Gate(r, rule).Verdict
}

func passIf(r *record.Run, ok func(scenario.Metrics) bool) scenario.Verdict {
	return checked(r, tally.Check{OK: ok}).Verdict
}

// perfectBaseline is an edit that pairs every case, and has some more.
func perfectBaseline(removed int) func(*record.Run) {
	return func(r *record.Run) {
		r.Baseline = &record.Baseline{Digest: "f1", Margin: 0.02, Removed: make([]string, removed)}
		for i := range r.Cases {
			r.Cases[i].Baseline = new(1.0)
		}
	}
}

func TestNoGatePassesOnAcceptedGoldens(t *testing.T) {
	r := streamtest.Run("TestBot", "ppp", perfectBaseline(0), func(r *record.Run) { r.Cases[1].Updated = true })
	assert.True(t, r.Excused)
	require.NotEmpty(t, r.Gates)
	for _, g := range r.Gates {
		assert.Equal(t, scenario.Inconclusive, g.Verdict, g.Rule)
	}
	assert.Equal(t, scenario.Inconclusive, gate(t, r, "score >= 0.9"))
	assert.Equal(t, scenario.Inconclusive, passIf(r, func(scenario.Metrics) bool { return true }))
}

func TestAnEvalsErrorsCountInAScenario(t *testing.T) {
	for _, kind := range []record.Kind{record.Scenario, ""} {
		r := &record.Run{Plan: record.Plan{Kind: kind}}
		r.RunResult = streamtest.Run("TestBot", "ppppppeeee").RunResult
		for rule, want := range map[string]scenario.Verdict{
			"score >= 0.5": scenario.Pass, "score > 1": scenario.Fail,
			"score <= 0.7": scenario.Inconclusive, "score >= 0.7": scenario.Inconclusive,
			"latency_max_ms <= 100": scenario.Inconclusive,
		} {
			assert.Equal(t, want, gate(t, r, rule), rule)
		}
		assert.Equal(t, scenario.Inconclusive,
			passIf(r, func(m scenario.Metrics) bool { return m.Float("latency_max_ms") <= 100 }))

		r.Metrics = scenario.Metrics{"updated": 5}
		assert.Equal(t, scenario.Pass, gate(t, r, "updated == 5"), "a scenario's own metric")
	}
}

func TestAFirstTokenThatWasNotReportedMayBeSlow(t *testing.T) {
	for reported, want := range map[int]scenario.Verdict{1: scenario.Inconclusive,
		90: scenario.Inconclusive, 99: scenario.Pass, 100: scenario.Pass} {
		r := streamtest.Run("TestBot", strings.Repeat("p", 100), func(r *record.Run) {
			for i := range reported {
				r.Cases[i].FirstTokenMS = new(1.0)
			}
		})
		assert.Equal(t, want, gate(t, r, "first_token_p95_ms <= 5"), reported)
	}
}

func TestMostOfABaselineMustBePaired(t *testing.T) {
	for removed, want := range map[int]scenario.Verdict{0: scenario.Pass, 2: scenario.Pass, 3: scenario.Inconclusive} {
		now := streamtest.Run("TestBot", "pppppppp", perfectBaseline(removed))
		assert.Equal(t, want, now.Verdict, now.VerdictNote)
		g, changes := tally.Against(streamtest.Run("TestBot", strings.Repeat("p", 8+removed)), now, 0.02)
		assert.Equal(t, want, g.Verdict, g.Note)
		assert.Len(t, changes.Removed, removed)
	}
}

func checked(r *record.Run, c tally.Check) record.Gate {
	g, _ := tally.PassIf(r, c)
	return g
}
