package scenario_test

import (
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/scenario"
)

const (
	pass         = scenario.Pass
	fail         = scenario.Fail
	inconclusive = scenario.Inconclusive
)

func TestVerdictAnd(t *testing.T) {
	order := []scenario.Verdict{pass, inconclusive, fail}
	for i, a := range order {
		for j, b := range order {
			assert.Equal(t, order[max(i, j)], a.And(b))
		}
	}
	for _, odd := range []scenario.Verdict{"", "PASS", "ok"} {
		assert.Equal(t, inconclusive, odd.And(pass))
		assert.Equal(t, inconclusive, pass.And(odd))
		assert.Equal(t, fail, odd.And(fail))
	}
}

func TestParseRule(t *testing.T) {
	for text, want := range map[string]scenario.Rule{
		"score >= 0.85":           {Metric: "score", Op: ">=", Value: 0.85},
		" errors==0\t":            {Metric: "errors", Op: "==", Value: 0},
		"diff\u00a0>\u00a0-.5":    {Metric: "diff", Op: ">", Value: -0.5},
		"pass^3 != 1e-3":          {Metric: "pass^3", Op: "!=", Value: 0.001},
		"score[size=<10 kB] < 1":  {Metric: "score[size=<10 kB]", Op: "<", Value: 1},
		"точность <= 1_000":       {Metric: "точность", Op: "<=", Value: 1000},
		"score[tag=[a] >= 2] > 0": {Metric: "score[tag=[a] >= 2]", Op: ">", Value: 0},
	} {
		got, err := scenario.ParseRule(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{
		"", "score", ">= 1", "score >=", "score = 1", "score => 1",
		"score ≥ 1", "0.5 < score < 1", "score > 1 && x > 1",
		"score >= 85%", "score >= 0,85", "p95 < 800ms", "score > NaN", "score < Inf", "score < 1e999",
	} {
		_, err := scenario.ParseRule(text)
		assert.ErrorContains(t, err, `as in "score >= 0.85"`, text)
	}
}

func TestRuleHolds(t *testing.T) {
	for op, want := range map[string][3]bool{
		">=": {false, true, true}, ">": {false, false, true}, "<=": {true, true, false},
		"<": {true, false, false}, "==": {false, true, false}, "!=": {true, false, true}, "~": {},
	} {
		rule := scenario.Rule{Op: op, Value: 2}
		assert.Equal(t, want, [3]bool{rule.Holds(1), rule.Holds(2), rule.Holds(3)}, op)
		assert.False(t, rule.Holds(math.NaN()), op)
	}
}

func FuzzParseRule(f *testing.F) {
	for _, seed := range []string{"score >= 0.85", "score[a=b>c]!=-1e9", "x<0x1p-2", "a > b", "\xff == 1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rule, err := scenario.ParseRule(text)
		if err != nil {
			verdict, _ := scenario.RunResult{}.Gate(text)
			require.Equal(t, fail, verdict)
			return
		}
		again, err := scenario.ParseRule(rule.String())
		require.NoError(t, err)
		require.Equal(t, rule, again)

		verdict, _ := scenario.RunResult{Metrics: scenario.Metrics{rule.Metric: rule.Value}}.Gate(text)
		require.Equal(t, rule.Holds(rule.Value), verdict == pass)
		verdict, _ = scenario.RunResult{Metrics: scenario.Metrics{rule.Metric: math.NaN()}}.Gate(text)
		require.Equal(t, inconclusive, verdict)
	})
}

func TestAccessors(t *testing.T) {
	type label string
	m := scenario.Metrics{"n": uint8(3), "i": -2, "x": float32(0.9), "yes": true, "no": false, "label": label("a")}
	assert.Equal(t, []float64{3, -2, 0.9, 1, 0},
		[]float64{m.Float("n"), m.Float("i"), m.Float("x"), m.Float("yes"), m.Float("no")})
	assert.True(t, math.IsNaN(m.Float("label")))
	assert.True(t, math.IsNaN(scenario.Metrics(nil).Float("n")))
	assert.Equal(t, []bool{true, false, false}, []bool{m.Bool("yes"), m.Bool("no"), m.Bool("n")})
	assert.Equal(t, []string{"a", ""}, []string{m.Text("label"), m.Text("n")})
}

func TestGate(t *testing.T) {
	tenth := 0.1
	r := scenario.RunResult{Verdict: fail, Metrics: scenario.Metrics{
		"third": 1.0 / 3, "near": 0.849999, "sum": tenth + 0.2,
		"count": int64(1e15 + 1), "nan": math.NaN(), "model": "m",
	}}
	for _, c := range []struct {
		name    string
		rule    string
		verdict scenario.Verdict
		note    string
	}{
		{"a fraction is shortened", "third > 0.3", pass, "third 0.3333, want > 0.3"},
		{"a near miss keeps its digits", "near >= 0.85", fail, "near 0.849999, want >= 0.85"},
		{"rounding fails no bound", "sum <= 0.3", pass, "sum 0.3, want <= 0.3"},
		{"rounding passes no bound", "sum > 0.3", fail, "sum 0.3, want > 0.3"},
		{"a large count is exact", "count == 1e15", fail, "count 1000000000000001,"},
		{"NaN", "nan != 1", inconclusive, `metric "nan" is NaN`},
		{"text", "model > 1", inconclusive, `metric "model" is "m", of type string`},
		{"an unknown metric", "typo < 1", inconclusive,
			`metric "typo" was not measured (the metrics are count, model, nan, near, sum, third)`},
		{"a bad operator", "third = 1", fail, `write one "metric op number"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			verdict, note := r.Result().Gate(c.rule)
			assert.Equal(t, c.verdict, verdict, c.rule)
			assert.Contains(t, note, c.note)
		})
	}
}

func TestPassIf(t *testing.T) {
	r := scenario.RunResult{Metrics: scenario.Metrics{"n": 2, "nan": math.NaN()}}
	type m = scenario.Metrics
	for _, c := range []struct {
		name    string
		ok      func(m) bool
		verdict scenario.Verdict
		note    string
	}{
		{"it changes its metrics", func(m m) bool { delete(m, "n"); return true }, pass, ""},
		{"it holds", func(m m) bool { return m.Float("n") == 2 }, pass, ""},
		{"it fails", func(m m) bool { return m.Float("n") == 3 }, fail, "too few"},
		{"an unknown number", func(m m) bool { return !(m.Float("typo") > 3) }, inconclusive, `"typo"`},
		{"NaN", func(m m) bool { return m.Float("nan") != 0 }, inconclusive, `"nan" is NaN`},
		{"an unknown bool", func(m m) bool { return !m.Bool("leaked") }, inconclusive, `"leaked"`},
		{"the wrong type", func(m m) bool { return m.Text("n") != "error" }, inconclusive, `"n" is 2, of type int`},
		{"nil", nil, fail, "nil function"},
	} {
		t.Run(c.name, func(t *testing.T) {
			verdict, note := r.PassIf(c.ok, "too few")
			assert.Equal(t, c.verdict, verdict, c.note)
			assert.Contains(t, note, c.note)
		})
	}
}

func TestMissesOfConcurrentChecksStayApart(t *testing.T) {
	m := scenario.Metrics{"here": 1}
	var wg sync.WaitGroup
	for i := range 50 {
		wg.Go(func() {
			held, missing := m.Try(func(m scenario.Metrics) bool { return m.Float([]string{"here", "gone"}[i%2]) != 7 })
			assert.Equal(t, i%2 == 0, held)
			assert.Len(t, missing, i%2)
		})
	}
	wg.Wait()
}

func TestErroredCallsOfAnEvalLeaveGatesOpen(t *testing.T) {
	r := scenario.RunResult{Metrics: scenario.Metrics{
		"cases": 10, "calls": 10, "errors": 3, "passed": 5, "score": 0.5,
		"score.leak": 0.0, "latency_p95_ms": 2.0, "tokens_in": 9,
	}}
	for rule, want := range map[string]scenario.Verdict{
		"score >= 0.5": pass, "score >= 0.8": inconclusive, "score > 0.8": fail,
		"score <= 0.6": inconclusive, "score != 0.6": inconclusive,
		"passed >= 5": pass, "passed >= 9": fail, "errors <= 3": pass, "errors == 0": fail,
		"score.leak == 0": inconclusive, "latency_p95_ms <= 800": inconclusive, "tokens_in < 100": inconclusive,
	} {
		verdict, note := r.Gate(rule)
		assert.Equal(t, want, verdict, rule)
		if want == inconclusive {
			assert.Contains(t, note, "3 of 10 trials did not complete")
		}
		if parsed, _ := scenario.ParseRule(rule); parsed.Op != "!=" {
			verdict, _ = r.PassIf(func(m scenario.Metrics) bool { return parsed.Holds(m.Float(parsed.Metric)) }, "")
			assert.Equal(t, want, verdict, "PassIf "+rule)
		}
	}

	r.Metrics["errors"] = 10
	verdict, _ := r.Gate("cases == 10")
	assert.Equal(t, inconclusive, verdict, "no call completed")

	own := scenario.RunResult{Metrics: scenario.Metrics{"errors": 3, "seconds": 2}}
	verdict, _ = own.Gate("seconds < 5")
	assert.Equal(t, pass, verdict, "a count of the scenario's own")
}
