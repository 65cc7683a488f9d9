package scenario_test

import (
	"fmt"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/scenario"
)

func TestBuilderVerdicts(t *testing.T) {
	start := func() *scenario.Builder { return scenario.NewBuilder().Set("x", 1).Set("nan", math.NaN()) }
	always := func(scenario.Metrics) bool { return true }
	never := func(scenario.Metrics) bool { return false }
	for name, c := range map[string]struct {
		built   *scenario.Builder
		verdict scenario.Verdict
		note    string
	}{
		"untouched":  {start(), inconclusive, "the scenario set no verdict"},
		"zero value": {new(scenario.Builder).MarkPass(""), pass, ""},
		"gates that hold": {start().Gate("x > 0").PassIf(always, "no").Gate("x < 2"),
			pass, "x 1, want > 0; x 1, want < 2"},
		"a failure stays": {start().PassIf(never, "no").PassIf(always, "").Gate("x > 0"), fail, "no"},
		"all reasons": {start().Gate("x > 0").Gate("x > 1").Gate("x > 0").PassIf(never, "no").MarkFail("bad"),
			fail, "x 1, want > 1; no; bad"},
		"doubt stays": {start().Gate("nan > 0").Gate("x > 0"),
			inconclusive, `want > 0, but metric "nan" is NaN`},
		"fail beats doubt":   {start().MarkInconclusive("few").PassIf(never, ""), fail, "few; PassIf returned false"},
		"gate after a pass":  {start().MarkPass("fine").Gate("x > 1"), fail, "x 1, want > 1"},
		"gate after a fail":  {start().MarkFail("bad").Gate("x > 0"), fail, "bad"},
		"gate after a doubt": {start().MarkInconclusive("").Gate("x > 0"), inconclusive, ""},
		"mark overrides":     {start().Gate("x > 1").MarkPass("waived"), pass, "waived"},
		"mark softens":       {start().MarkFail("bad").MarkInconclusive("outage"), inconclusive, "outage"},
		"judged when called": {start().Gate("x > 1").Set("x", 2), fail, "x 1, want > 1"},
	} {
		got := c.built.Finalize()
		assert.Equal(t, c.verdict, got.Verdict, name)
		assert.Equal(t, c.note, got.VerdictNote, name)
	}
}

func TestFinalizedResultIsACopy(t *testing.T) {
	b := scenario.NewBuilder().Set("x", 1).Tag("model", "a").Summarize("first").MarkPass("")
	first := b.Finalize()
	b.Set("x", 2).Tag("model", "b").Summarize("second").MarkFail("bad")
	assert.Equal(t, scenario.RunResult{
		Metrics: scenario.Metrics{"x": 1}, Verdict: pass, Tags: map[string]string{"model": "a"}, Summary: "first",
	}, first)
}

func TestBuilderFromManyGoroutines(t *testing.T) {
	b := scenario.NewBuilder()
	var wg sync.WaitGroup
	for i := range 40 {
		wg.Go(func() {
			name := fmt.Sprint("m", i)
			b.Set(name, i).Tag(name, "").Gate(name+" != 17").PassIf(func(scenario.Metrics) bool {
				b.Summarize("a check may use the builder")
				return true
			}, "")
		})
	}
	wg.Wait()
	got := b.Finalize()
	assert.Equal(t, fail, got.Verdict)
	assert.Equal(t, "m17 17, want != 17", got.VerdictNote)
	assert.Len(t, got.Metrics, 40)
	assert.Len(t, got.Tags, 40)
}
