package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
	"github.com/golabtest/go-labtest/scenario"
)

// hundred is 100 outcomes: some of a letter, and passes after them.
func hundred(letter string, n int) string {
	return strings.Repeat(letter, n) + strings.Repeat("p", 100-n)
}

func TestDiffVerdicts(t *testing.T) {
	perfect := run("TestBot", hundred("w", 0))
	edited := func(edit func(*record.Run)) *record.Run { return run("TestBot", hundred("w", 0), edit) }
	scene := func(v scenario.Verdict) *record.Run {
		r := &record.Run{Plan: record.Plan{Name: "TestScene", Kind: record.Scenario}}
		r.Verdict = v
		return r
	}
	looped := edited(func(*record.Run) {})
	looped.Metrics["calls"] = 300
	type runs = []*record.Run
	for name, tt := range map[string]struct {
		before, after runs
		exit          int
		says          string
	}{
		"the same":          {runs{perfect}, runs{perfect}, 0, "PASS  no regression beyond 0.02"},
		"within the margin": {runs{perfect}, runs{run("TestBot", hundred("w", 2))}, 0, "broken (2): c0, c1"},
		"maybe noise":       {runs{perfect}, runs{run("TestBot", hundred("w", 3))}, 3, "noise"},
		"a regression":      {runs{perfect}, runs{run("TestBot", hundred("w", 20))}, 1, "was:      right"},
		"errors":            {runs{perfect}, runs{run("TestBot", hundred("e", 20))}, 3, "errors leave it open"},
		"a lost run": {
			runs{perfect, run("TestOther", "p")}, runs{perfect},
			3, "INCONCLUSIVE  the run has disappeared",
		},
		"a new run":         {runs{perfect}, runs{perfect, run("TestOther", "p")}, 0, "a new run"},
		"nothing in common": {nil, runs{perfect}, 3, "share no run"},
		"another model": {
			runs{perfect}, runs{edited(func(r *record.Run) { r.Agent = "next" })},
			0, "the agent was bot",
		},
		"one shard":  {runs{perfect}, runs{edited(shard(0, 2))}, 3, "not merged"},
		"all shards": {runs{perfect}, runs{edited(shard(0, 2)), edited(shard(1, 2))}, 0, ""},
		"a subset": {
			runs{perfect},
			runs{edited(func(r *record.Run) { r.Subset, r.Cases, r.Planned = record.Chosen, r.Cases[:1], 1 })},
			3, "partial",
		},
		"repeats": {runs{perfect}, runs{perfect, run("TestBot", hundred("w", 40))}, 1, "-0.2000"},
		"only advisory": {
			runs{perfect}, runs{run("TestBot", hundred("w", 20), streamtest.Advisory)},
			3, "not counted",
		},
		"a panic": {
			runs{perfect},
			runs{edited(func(r *record.Run) { r.Cases[0].Status, r.Cases[0].Score = record.Panicked, 0 })},
			1, "panicked",
		},
		"a benchmark loop":  {runs{perfect}, runs{looped}, 3, "-benchtime=1x"},
		"repeated loops":    {runs{perfect, looped}, runs{perfect}, 3, "-benchtime=1x"},
		"a shrunken run":    {runs{perfect}, runs{run("TestBot", "pp")}, 3, "only 2 of"},
		"a scenario holds":  {runs{scene(scenario.Pass)}, runs{scene(scenario.Pass)}, 0, ""},
		"a scenario breaks": {runs{scene(scenario.Pass)}, runs{scene(scenario.Fail)}, 1, "its own verdict is fail"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			assert.Contains(t,
				d.run(tt.exit, "diff", d.stream("old", tt.before...), d.stream("new", tt.after...)).Stdout,
				tt.says)
		})
	}
}

func TestDiffListsRegressionsFirst(t *testing.T) {
	d := newDesk(t)
	d.stream("old", run("TestSame", "pp"), run("TestBot", "wp"+hundred("w", 0)))
	d.stream("new", run("TestSame", "pp"), run("TestBot", "pp"+hundred("w", 20)))
	diff := d.json(1, "diff", "old", "new")
	bot := diff.Runs[0]
	assert.Equal(t, "TestBot", bot.Name)
	assert.Equal(t, []string{"c0"}, bot.Changes.Fixed)
	require.Len(t, bot.Cases, 21)
	assert.Equal(t, []string{"c2", "right", "mistaken"},
		[]string{bot.Cases[0].Name, bot.Cases[0].Old.Actual, bot.Cases[0].New.Actual})
	assert.Equal(t, "c0", bot.Cases[20].Name)

	d.run(0, "diff", "-margin", "0.2", "old", "new")
	d.run(0, "diff", "-name", "TestSame", "old", "new")
	for _, format := range render.Diffs {
		assert.Contains(t, d.run(1, "diff", "old", "new", "-format", format.Name).Stdout, "TestBot")
	}
}

// A test that ranges over a map of agents makes its runs in any order.
func TestDiffFollowsAnAgentToAnotherPlace(t *testing.T) {
	at := func(ordinal int, agent string, wrong int) *record.Run {
		return run("TestBots", hundred("w", wrong), func(r *record.Run) { r.Ordinal, r.Agent = ordinal, agent })
	}
	d := newDesk(t)
	d.stream("old", at(0, "big", 10), at(1, "small", 50))
	d.run(0, "diff", "old", d.stream("same", at(0, "small", 50), at(1, "big", 10)))
	assert.Equal(t, "big",
		d.json(1, "diff", "old", d.stream("new", at(0, "small", 10), at(1, "big", 45))).Runs[0].Agent)
	d.run(3, "diff", "old", d.stream("twice", at(2, "big", 10), at(3, "big", 10)))
}

func TestDiffDoubtsACachedRun(t *testing.T) {
	d := newDesk(t)
	d.stream("old", run("TestBot", "pp"))
	d.write("new", strings.Replace(d.read("old"), `\t0.1s`, `\t(cached)`, 1))
	assert.Contains(t, d.run(3, "diff", "old", "new").Stdout, "test cache")
}

func TestDiffDoubtsAnIncompleteReport(t *testing.T) {
	d := newDesk(t)
	whole := d.read(d.stream("whole", run("TestBot", "pp")))
	d.write("cut", whole[:strings.LastIndex(whole, `{"Time"`)])
	assert.Contains(t, d.run(3, "diff", "whole", "cut").Stdout, "in the new report, the stream is cut short")
	assert.Contains(t, d.run(3, "diff", "cut", "whole").Stdout, "in the old report, the stream is cut short")

	d.write("unbuilt", whole+`{"ImportPath":"example.com/shop/cart","Action":"build-fail"}`+"\n")
	assert.Contains(t, d.run(3, "diff", "whole", "unbuilt").Stdout, "cart did not build")
	d.run(0, "diff", "unbuilt", "whole")
}

func TestDiffAgainstAMinimalReport(t *testing.T) {
	d := newDesk(t)
	d.write(
		"old.json",
		`{"schema": 1, "verdict": "pass", "runs": [{
		"name": "TestBot", "package": "example.com/shop/bot", "agent": "bot",
		"verdict": "pass", "cases": [{"name": "c0", "input": "question c0", "expected": "right", "score": 0},
		{"name": "c1", "input": "another question", "expected": "right", "score": 1}]}]}`,
	)
	changes := d.json(3, "diff", "old.json", d.stream("new", run("TestBot", "pp"))).Runs[0].Changes
	assert.Equal(t, record.Changes{Paired: 1, Fixed: []string{"c0"}, Changed: []string{"c1"}}, changes)
}

func costing(r *record.Run) {
	for i := range r.Cases {
		r.Cases[i].Usage = &record.Usage{CostUSD: 1, HasCost: true}
	}
}

// twice makes each two cases of a run the trials of one.
func twice(r *record.Run) {
	r.Trials, r.Total = 2, len(r.Cases)/2
	for i := range r.Cases {
		o := &r.Cases[i]
		o.Name, o.Index, o.Trial, o.Fingerprint = fmt.Sprint("c", i/2), i/2, i%2, record.Digest(i/2+1)
	}
}

func TestDiffComparesLikeWithLike(t *testing.T) {
	part := func(r *record.Run) { r.Subset, r.Cases, r.Planned = record.Skipped, r.Cases[:4], 4 }
	whole, some := run("TestBot", "ppppwww", costing), run("TestBot", "ppppwww", costing, part)
	for name, tt := range map[string]struct {
		before, after *record.Run
		exit          int
		says, never   string
	}{
		"a partial new run": {whole, some, 3, "the new run left out 3 cases", "removed"},
		"a partial old run": {some, whole, 3, "the old run left out 3 cases", "added"},
		"cases removed":     {whole, run("TestBot", "pppp", costing), 3, "removed (3)", "left out"},
		"more trials": {
			run("TestBot", "pppp", costing), run("TestBot", "pppppppp", costing, twice), 0,
			"the trials that both runs made", "paired case",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			out := d.run(tt.exit, "diff", d.stream("old", tt.before), d.stream("new", tt.after)).Stdout
			assert.Regexp(t, `score +1.000 +1.000\n`, out)
			assert.Regexp(t, `cost_usd +4 +4\n`, out)
			assert.Contains(t, out, tt.says)
			assert.NotContains(t, out, tt.never)
		})
	}
}

func TestDiffCallsNoFlakyCaseFixed(t *testing.T) {
	d := newDesk(t)
	d.stream("old", run("TestBot", "wwww", twice))
	d.stream("new", run("TestBot", "pppw", twice))
	assert.Contains(t, d.run(0, "diff", "old", "new").Stdout,
		"fixed (1): c0\n    improved, but still failing (1): c1\n")
}

func TestDiffSaysThatARunMissesItsOwnGate(t *testing.T) {
	d := newDesk(t)
	d.stream("low", run("TestBot", "pwww"))
	for _, format := range []string{"text", "markdown", "json"} {
		out := d.run(0, "diff", "low", "low", "-format", format).Stdout
		assert.Contains(t, out, "the new run's own verdict is fail: score 0.250", format)
		assert.Contains(t, out, "not passing their own gates: TestBot", format)
	}
}
