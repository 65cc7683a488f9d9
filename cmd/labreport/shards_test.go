package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
	"github.com/golabtest/go-labtest/scenario"
)

const twelve = "ppwpppepwppp"

// shards writes the files 0, 1 and 2.
func (d *desk) shards(runs func(split func(*record.Run)) []*record.Run) {
	for i := range 3 {
		d.stream(fmt.Sprint(i), runs(shard(i, 3))...)
	}
}

func oneEval(split func(*record.Run)) []*record.Run {
	return []*record.Run{run("TestBot", twelve, split)}
}

func TestShardsMergeToTheUnshardedRun(t *testing.T) {
	for name, tt := range map[string]struct {
		exit int
		runs func(split func(*record.Run)) []*record.Run
	}{
		"an eval": {0, oneEval},
		"a failed gate, and a shard with no case": {1, func(split func(*record.Run)) []*record.Run {
			return []*record.Run{run("TestBot", "wwpwwwewpwww", tag("a", "b"), split), run("TestSmall", "p", split)}
		}},
		"a named score, which a shard with no case does not know": {0, func(split func(*record.Run)) []*record.Run {
			return []*record.Run{run("TestSmall", "p", split, func(r *record.Run) {
				for i := range r.Cases {
					r.Parts, r.Cases[i].Parts = []string{"tone"}, map[string]float64{"tone": 1}
				}
			})}
		}},
		"-count=2": {1, func(split func(*record.Run)) []*record.Run {
			return []*record.Run{run("TestBot", twelve, split), run("TestBot", "wwwwwwwwwwwp", split)}
		}},
		"a baseline": {1, func(split func(*record.Run)) []*record.Run {
			return []*record.Run{run("TestBot", strings.Repeat("ppw", 20), func(r *record.Run) {
				r.Baseline = &record.Baseline{Digest: "f1", Margin: 0.02, Removed: []string{"gone"}}
				for i := range r.Cases {
					r.Cases[i].Baseline = new(1.0)
				}
			}, split)}
		}},
		"a comparison": {0, func(split func(*record.Run)) []*record.Run {
			as := func(agent string) func(*record.Run) {
				return func(r *record.Run) {
					r.Kind, r.Agent, r.Agents, r.Reference = record.Compare, agent, []string{"a", "b"}, "a"
				}
			}
			runs := []*record.Run{run("TestBoth", twelve, as("a"), split),
				run("TestBoth", "ppppppppppwp", as("b"), split)}
			tally.Conclude(runs...)
			return runs
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.shards(tt.runs)
			runsOf := func(files ...string) any {
				return decode[map[string]any](t, d.run(tt.exit, append(files, "-format", "json")...).Stdout)["runs"]
			}
			want := runsOf(d.stream("whole", tt.runs(func(*record.Run) {})...))
			assert.Equal(t, want, runsOf("2", "0", "1"))
			assert.Equal(t, want, runsOf(d.write("joined", d.read("1")+d.read("0")+d.read("2"))))
			d.run(3, "0", "2", "-o", "two.json")
			assert.Equal(t, want, runsOf("1", "two.json"))
		})
	}
}

func TestShardsThatDoNotAddUp(t *testing.T) {
	d := newDesk(t)
	d.shards(oneEval)
	assert.Contains(t, d.run(3, "1").Stdout, "shards 0, 2 (of 3) are missing")
	assert.Contains(t, d.run(3, "0", "1").Stdout, "shard 2 (of 3) is missing")
	assert.Contains(t, d.run(3, "0", "1", "1").Stdout, "shard 1 is there more than once")
	d.run(3, "0", "1", "2", "0", "1", "2", "-o", "twice.json")
	d.run(3, "twice.json")
	d.run(3, "0", "-name", "TestBot")
	d.run(0, "0", d.stream("other", run("TestOther", "p")), "-name", "TestOther")

	for want, edit := range map[string]func(*record.Run){
		"same commit with -trimpath": func(r *record.Run) { r.Binary = "b2" },
		"dataset (d1 and d2)":        func(r *record.Run) { r.Dataset = "d2" },
		"number of cases":            func(r *record.Run) { r.Total++ },
		"number of trials":           func(r *record.Run) { r.Trials++ },
		"number of shards":           func(r *record.Run) { r.Shard.Count++ },
		"their gates":                func(r *record.Run) { r.Rules = []string{"score >= 0"} },
		"pass threshold":             func(r *record.Run) { r.Threshold = 0.5 },
		"confidence":                 func(r *record.Run) { r.Confidence = 0.9 },
		"baseline":                   func(r *record.Run) { r.Baseline = &record.Baseline{Digest: "f"} },
		"advisory":                   streamtest.Advisory,
		"their tags":                 tag("model", "other"),
		"agent's name":               func(r *record.Run) { r.Agent = "other" },
		"is in shards":               func(r *record.Run) { r.Cases = run("TestBot", twelve).Cases },
	} {
		odd := d.stream("odd", run("TestBot", twelve, shard(2, 3), edit))
		assert.Contains(t, d.run(3, "0", "1", odd).Stdout, want)
	}
}

func TestAShardsTroubleStays(t *testing.T) {
	d := newDesk(t)
	d.shards(oneEval)
	lines := slices.Collect(strings.Lines(d.read("2")))
	first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `"Action":"attr"`) })
	second := first + 1 + slices.IndexFunc(lines[first+1:],
		func(line string) bool { return strings.Contains(line, `"Action":"attr"`) })
	d.write("lost", strings.Join(slices.Delete(lines, second, second+1), ""))
	d.write("cached", strings.Replace(d.read("2"), `\t0.1s`, `\t(cached)`, 1))
	for _, file := range []string{"lost", "cached"} {
		d.run(3, file, "-o", "saved.json")
		for _, input := range []string{file, "saved.json"} {
			report := d.json(3, "0", "1", input)
			require.Len(t, report.Runs, 1)
			assert.Equal(t, "inconclusive", report.Runs[0].Verdict)
		}
	}

	for verdict, exit := range map[scenario.Verdict]int{scenario.Inconclusive: 3, scenario.Fail: 1} {
		r := run("TestBot", twelve, shard(2, 3))
		r.Verdict, r.VerdictNote, r.Excused = verdict, "a reason of its own", false
		assert.Contains(t, d.run(exit, "0", "1", d.stream("imposed", r)).Stdout, "shard 2: a reason of its own")
	}
	d.run(1, "0", "1", d.write("failed", streamtest.Text(func(s *streamtest.Stream) {
		s.Eval(run("TestBot", twelve, shard(2, 3)))
		s.Test("TestParse", "fail")
	})))
}

func TestAGateOnAShardWaitsForTheMerge(t *testing.T) {
	d := newDesk(t)
	d.shards(oneEval)
	d.run(3, "1", "-gate", "score >= 0.9", "-o", "1.json")
	assert.Contains(t, d.run(1, "0", "1.json", "2").Stdout, "want >= 0.9")
}

func TestShardsWithTheDatasetInAnotherOrder(t *testing.T) {
	d := newDesk(t)
	d.shards(func(split func(*record.Run)) []*record.Run {
		return []*record.Run{run("TestBot", twelve, split, func(r *record.Run) {
			for i := range r.Cases {
				r.Cases[i].Index = i
			}
		})}
	})
	metrics := decode[map[string]float64](t, string(d.json(0, "0", "1", "2").Runs[0].Metrics))
	assert.Equal(t, []float64{12, 9}, []float64{metrics["cases"], metrics["passed"]})
}

func TestWorkThatCannotBeSplit(t *testing.T) {
	d := newDesk(t)
	d.shards(func(split func(*record.Run)) []*record.Run {
		r := &record.Run{Plan: record.Plan{Name: "TestScenario", Kind: record.Scenario, Binary: "b1"}}
		split(r)
		r.Shard.Whole, r.Shard.Owner, r.Excused = true, 1, true
		if r.Shard.Index == 1 {
			r.Verdict, r.VerdictNote, r.Excused, r.Tags = scenario.Pass, "the owner's", false, map[string]string{
				"a": "b",
			}
		}
		return []*record.Run{r}
	})
	report := d.json(0, "0", "1", "2")
	require.Len(t, report.Runs, 1)
	assert.Equal(t, "the owner's", report.Runs[0].Note)
	d.run(3, "0", "2")
	d.run(3, "1")
}

// A shard that does not own a benchmark skips it, which ends its -count.
func TestARepeatedBenchmarkInShards(t *testing.T) {
	d := newDesk(t)
	d.shards(func(split func(*record.Run)) []*record.Run {
		made := func(outcomes string) *record.Run {
			return run("BenchmarkBot", outcomes, func(r *record.Run) {
				cases := slices.Clone(r.Cases)
				split(r)
				r.Shard.Whole, r.Shard.Owner, r.Cases, r.Planned = true, 1, nil, 0
				if r.Shard.Index == 1 {
					r.Cases, r.Planned = cases, len(cases)
				}
			})
		}
		if r := made("pp"); r.Shard.Elsewhere() {
			return []*record.Run{r}
		}
		return []*record.Run{made("pp"), made("pw")}
	})
	assert.Len(t, d.json(0, "0", "1", "2").Runs, 2)
	d.run(1, "0", "1", "2", "-gate", "score >= 0.9")
	d.run(3, "0", "1")
	d.run(3, "0", "1", "1", "2")
}
