package render_test

import (
	"slices"
	"testing"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// After a change of wording or layout, rewrite the files and read their diff:
//
//	LABTEST_UPDATE=1 go test ./cmd/labreport/internal/render

// scrubbed leaves out what differs between machines, and what only a browser can judge.
var scrubbed = []golden.Option{
	golden.Scrub(`(?s)<style>.*?</style>`, "<style>…</style>"),
	golden.Scrub(`(?s)<script>.*?</script>`, "<script>…</script>"),
	golden.Scrub(`(?s)<svg hidden>.*?</svg>`, "<svg hidden>…</svg>"),
	golden.Scrub(`sha256-[^=]*=`, "sha256-…"),
	golden.Scrub(`;base64,[^"]*`, ";base64,…"),
	golden.Scrub(`(\.\d{6})\d+`, "${1}"), // processors round the last digits differently
	// The first rows of a page's table stand for the rest.
	golden.Scrub(`(?m)((?:^\{"name":.*\n){3})(?:\{"name":.*\n)+`, "${1}…\n"),
}

// matchesGoldens compares v, in each of the named formats, with testdata/golden/NAME.EXT.
func matchesGoldens[T any](t *testing.T, formats render.Formats[T], name string, v *T, in ...string) {
	t.Helper()
	for _, format := range in {
		t.Run(name+" as "+format, func(t *testing.T) {
			f, err := formats.Named(format)
			if err != nil {
				t.Fatal(err)
			}
			file := golden.File("golden/" + name + f.Extensions[0])
			golden.Assert(t, sample.Rendered(t, f.Write, v), append(scrubbed, file)...)
		})
	}
}

func TestReports(t *testing.T) {
	forPeople := []string{"text", "markdown", "html", "junit"}
	all := append([]string{"csv"}, forPeople...)
	for _, c := range []struct {
		name    string
		report  *record.Report
		formats []string
	}{
		{"failed-gate", sample.Report(sample.FailedGate(t)), forPeople},
		{"comparison", sample.Report(sample.Comparison(t)), forPeople},
		{"conversations", sample.Report(sample.Conversations(t)), all},
		{"race", race(t), forPeople},
		{"steps", sample.Report(sample.Refunds(t)), forPeople},
		{"unscored", unscored(t), all},
		{"caveats", caveats(t), all},
		{"problems", problems(t), all},
	} {
		matchesGoldens(t, render.Reports, c.name, c.report, c.formats...)
	}
}

func TestDiff(t *testing.T) {
	matchesGoldens(t, render.Diffs, "diff", sample.Regression(t), "text", "markdown", "html")
}

func TestHistory(t *testing.T) {
	matchesGoldens(t, render.Histories, "history", sample.History(), "text", "html")
}

func unscored(t *testing.T) *record.Report {
	runs := slices.Concat(sample.Scenario(t), sample.SideBySide(t))
	runs[0].Folder = "results/cache" // the same on every machine, and so without its image
	audit := &record.Run{Plan: record.Plan{Name: "TestTheEval", Package: runs[0].Package, Kind: record.Audit}}
	audit.Verdict, audit.VerdictNote = scenario.Pass, "no lazy agent meets the gates"
	audit.Summary = "doing nothing passes 2 cases:\n  greeting, small-talk"
	return sample.Report(append(runs, audit))
}

func race(t *testing.T) *record.Report {
	plan := record.Plan{
		Name: "TestModels", Kind: record.Compare, Race: true, Agents: []string{"large", "small"}, Reference: "large",
	}
	large, small := plan, plan
	large.Agent, small.Agent, small.Advisory = "large", "small", true
	dropped := sample.Shop(t, small, 3, 0.6, 100)
	dropped.Cases, dropped.Planned = dropped.Cases[:24], 24
	dropped.Dropped = &record.Dropped{After: 24, By: "large"}
	return sample.Report(sample.Concluded(sample.Shop(t, large, 2, 0.05, 300), dropped))
}

// caveats has a run for each way to fall short of a plain, whole, live measurement.
func caveats(t *testing.T) *record.Report {
	var runs []*record.Run
	add := func(name string) *record.Run {
		runs = append(runs, sample.Eval(t, record.Plan{Name: name}, record.Passed))
		return runs[len(runs)-1]
	}
	add("TestPlain").Seconds = 4.5
	add("TestAdvisory").Advisory = true
	add("TestReplayed").Replayed = true
	add("TestRegraded").Regraded = true
	add("TestLogs").Saved = true
	partly := add("TestPartlyReplayed")
	partly.Replayed, partly.Live = true, true
	remarked := add("TestRemarks")
	remarked.NotApplicable, remarked.MostTrials, remarked.Resolution = map[string]int{"tone": 3}, 20, 0.12
	add("TestReused").Reused = 1
	add("TestEarly").Early = &record.Early{Calls: 1, Saved: 9}
	add("TestShard").Shard = &record.Shard{Index: 1, Count: 4}
	add("TestCached").Distrust("it came from the test cache")
	return sample.Report(runs)
}

// problems has what is not a run's own verdict, and a benchmark that keeps few of its trials.
func problems(t *testing.T) *record.Report {
	plan := record.Plan{Name: "BenchmarkBot", Kind: record.Benchmark}
	run := sample.Eval(t, plan, record.Passed, record.Passed)
	run.Metrics["calls"] = 60
	report := sample.Report([]*record.Run{run},
		record.Problem{Verdict: scenario.Inconclusive, Note: "the stream was cut short"},
		record.Problem{Verdict: scenario.Inconclusive, Note: "shard 2/4 is missing"},
		record.Problem{
			Verdict: scenario.Fail, Note: "example.com/shop/cart does not build",
			Package: "example.com/shop/cart", Output: "cart/total.go:31:9: undefined: discount\n",
		},
		record.Problem{
			Verdict: scenario.Fail, Note: "TestTotal failed", Package: "example.com/shop/till",
			Test: "TestTotal", Output: "    total_test.go:12: got 3, want 4\n",
		})
	report.Notices = []record.Notice{{Test: "BenchmarkBot", Text: "2 files with stale recordings"}}
	spread := record.NewSpread("score", []float64{0.5, 0.6, 0.7})
	report.Repeats = []record.Repeat{
		{Identity: record.Identity{Name: "TestBot"}, Runs: 3, Passed: 2, Spreads: []record.Spread{spread}},
	}
	return report
}
