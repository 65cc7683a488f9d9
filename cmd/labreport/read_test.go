package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
)

func TestEveryFormatHasTheSameExitCode(t *testing.T) {
	for outcomes, exit := range map[string]int{"ppw": 0, "pww": 1, "pee": 3} {
		d := newDesk(t)
		input := streamtest.Of(run("TestBot", outcomes))
		d.pipe(exit, input, "-o", "saved.json")
		for _, format := range render.Reports {
			file := "out/report" + format.Extensions[0]
			direct := d.pipe(exit, input, "-format", format.Name, "-o", file).Stdout
			assert.Contains(t, direct, "TestBot")
			assert.Equal(t, direct, d.read(file))
			assert.Equal(t, direct, d.run(exit, "saved.json", "-format="+format.Name).Stdout,
				"a saved report loses nothing")
		}
	}
}

func TestText(t *testing.T) {
	input := streamtest.Text(func(s *streamtest.Stream) {
		s.Test("TestParse", "fail", "    parse_test.go:9: got \x1b[2J, want 1\n")
		s.Eval(run("TestBot", "pww", tag("model", "small")))
		s.Eval(run("TestFine", "pp"))
	})
	out := newDesk(t).pipe(1, input).Stdout
	rest := out
	for _, want := range []string{
		"PASS  TestFine  score 1.000", "on these 2 cases, a drop under 0.66 would not show\n",
		"FAIL  TestBot   score 0.333", "want >= 0.5",
		"c1 (score 0)", "actual:   mistaken", "rerun one: go test -run '^TestBot$/^c1$'",
		"FAIL  TestParse failed", `parse_test.go:9: got \x1b[2J, want 1`,
		"FAIL  2 runs: 1 pass, 1 fail; 1 other problem; 3 tests: 1 passed, 2 failed\n",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, want)
		require.True(t, found, "want %q next in\n%s", want, out)
	}
	assert.NotContains(t, out, "\x1b")
	assert.NotContains(t, out, "=== ")
	assert.Equal(t, 1, strings.Count(out, "0.333"), "a headline is printed once")

	all := newDesk(t).pipe(1, input, "-all").Stdout
	assert.Contains(t, all, "metrics: score=0.333")
	assert.Contains(t, all, "tags: model=small")
}

func TestAnyBytesSurviveASavedReport(t *testing.T) {
	const awkward = "\x1b[31m\x00</script>\xff\xfe=1+1\x16\r\n\u2028"
	want := record.Detail{Input: awkward, Expected: "\ufffd", Actual: "\xc3" + awkward, Reason: awkward, Error: "\x80"}
	d := newDesk(t)
	out := d.run(1, "-o", "r.json", d.stream("s.jsonl", run("TestBot", "w", func(r *record.Run) {
		r.Cases[0].Name = "n\xff"
		r.Details = streamtest.Texts(func(*record.Outcome) record.Detail { return want })
	}))).Stdout
	assert.False(t, strings.ContainsAny(out, "\x1b\x00\x16\r\u2028"), "%q", out)
	assert.True(t, utf8.ValidString(out))

	report, err := stream.ReadFile(filepath.Join(d.dir, "r.json"), new(record.Spool))
	require.NoError(t, err)
	assert.Equal(t, want, report.Runs[0].Case(0).Detail)
	assert.Equal(t, "n\xff", report.Runs[0].Cases[0].Name)
}

func TestEmptyPartsOfJSON(t *testing.T) {
	bare := &record.Run{Plan: record.Plan{Name: "TestBare", Kind: record.Scenario}}
	d := newDesk(t)
	report := decode[struct{ Runs []map[string]any }](t, d.pipe(3, streamtest.Of(bare), "-format", "json").Stdout)
	assert.Equal(t, map[string]any{}, report.Runs[0]["metrics"])
	assert.Equal(t, map[string]any{}, report.Runs[0]["tags"])
	assert.Equal(t, []any{}, report.Runs[0]["cases"])
	assert.Equal(t, "inconclusive", report.Runs[0]["verdict"])
	assert.Equal(t, []any{}, decode[map[string]any](t, d.run(3, "-format", "json").Stdout)["runs"])
}

func TestChoosingRequiringAndGating(t *testing.T) {
	d := newDesk(t)
	good := []*record.Run{
		run("TestGood", "pppw", tag("model", "big")),
		run("TestAll/a,b", "pp"),
		run("TestNew", "ww", streamtest.Advisory),
	}
	d.stream("good", good...)
	d.stream("mixed", append(good, run("TestBad", "ww", tag("model", "small")), run("TestOpen", "ee"))...)
	d.write("broken", streamtest.Text(func(s *streamtest.Stream) { s.Test("TestParse", "fail") }))

	for name, c := range map[string]struct {
		args string
		exit int
		says string
	}{
		"every run":                 {"good", 0, "2 pass, 1 advisory"},
		"two required":              {"good -require TestGood,TestAll", 0, ""},
		"a comma in a name":         {"good -require TestAll/a,b", 0, ""},
		"required with a package":   {"good -require bot.TestGood@bot -require example.com/shop/bot.TestAll", 0, ""},
		"part of a name":            {"good -require TestGoo", 3, "TestGoo is missing (found: TestGood,"},
		"part of a package":         {"good -require ot.TestGood", 3, "is missing"},
		"another agent":             {"good -require TestGood@other", 3, "is missing"},
		"advisory is required":      {"good -require TestNew", 3, "is advisory"},
		"a failure":                 {"mixed", 1, ""},
		"only the pass":             {"mixed -name TestGood", 0, "1 run:"},
		"only the undecided":        {"mixed -name TestOpen", 3, ""},
		"a misspelled name":         {"mixed -name TestGood,TestTypo", 3, "-name TestTypo chooses no run"},
		"only advisory":             {"mixed -name TestNew", 3, "every run is advisory"},
		"required and not chosen":   {"mixed -name TestGood -require TestBad", 3, "is missing"},
		"one tag":                   {"mixed -tag model=big", 0, "1 run:"},
		"either tag":                {"mixed -tag model=big -tag model=small", 1, "2 runs:"},
		"an unknown tag":            {"mixed -tag model=huge", 3, "chooses no run"},
		"a test outside the choice": {"mixed broken -name TestGood", 1, "TestParse failed"},
		"a gate holds":              {"good -gate score>=0.75", 0, ""},
		"a gate fails":              {"good -gate score>=0.8", 1, "want >= 0.8"},
		"a gate on nothing":         {"good -gate cost_usd<1", 3, "cost_usd was not measured"},
		"a gate mends no failure":   {"mixed -name TestBad -gate score>=0", 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			at := &desk{tb: t, dir: d.dir}
			assert.Contains(t, at.run(c.exit, strings.Fields(c.args)...).Stdout, c.says)
		})
	}
}

func TestMisuse(t *testing.T) {
	d := newDesk(t)
	d.stream("s.json", run("TestBot", "pp"))
	d.write("plain.txt", "PASS\nok  \texample.com/bot\t0.1s\n")
	for args, want := range map[string]string{
		"s.json -fromat json":           "unknown flag -fromat",
		"s.json -format yaml":           "use one of text, json",
		"s.json -o":                     "needs an argument",
		"s.json -o report.pdf":          "end its name with",
		"s.json -o ./s.json":            "would replace the input",
		"s.json -gate score":            "metric op number",
		"s.json -tag model":             "key=value",
		"s.json -require=":              "name a run",
		"absent.json":                   "absent.json",
		"plain.txt":                     "plain.txt: neither the output of go test -json",
		"diff s.json":                   "OLD NEW",
		"diff -margin 2 s.json s.json":  "-margin 2",
		"diff s.json s.json -o d.csv":   "end its name with",
		"history nowhere":               "name the folder",
		"history . -metric scroe":       "use one of score",
		"history . -name TestSomething": "chooses no run",
	} {
		result := d.run(2, strings.Fields(args)...)
		assert.Contains(t, result.Stderr, want)
		assert.Empty(t, result.Stdout)
	}
	assert.Contains(t, d.run(0, "diff", "-h").Stdout, "-margin")
}

func TestOutputsThatCannotBeWritten(t *testing.T) {
	d := newDesk(t)
	d.stream("s.jsonl", run("TestBot", "pp"))

	result := d.run(2, "s.jsonl", "-o", "s.jsonl/report.json", "-o", "other.json")
	assert.Contains(t, result.Stderr, "cannot write s.jsonl")
	assert.Equal(t, "pass", decode[document](t, d.read("other.json")).Verdict, "the other outputs are written")

	r, closed, err := os.Pipe()
	require.NoError(t, err)
	r.Close()
	outs := []*os.File{closed}
	if full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0); err == nil {
		outs = append(outs, full)
	}
	for _, out := range outs {
		var stderr strings.Builder
		cmd := d.command("s.jsonl")
		cmd.Stdout, cmd.Stderr = out, &stderr
		require.Error(t, cmd.Run())
		out.Close()
		assert.Equal(t, 2, cmd.ProcessState.ExitCode())
		assert.Contains(t, stderr.String(), "cannot write to standard output")
	}
}

func TestNoReportWithoutItsCases(t *testing.T) {
	d := newDesk(t)
	d.write("report.txt", "the old report")
	d.stream("s.jsonl", run("TestBot", "ppp", outputsOf(4<<20)))
	absent := filepath.Join(d.dir, "absent")
	d.env = []string{"TMPDIR=" + absent, "TMP=" + absent}
	assert.Contains(t, d.run(2, "s.jsonl", "-o", "report.txt").Stderr, "temporary file")
	assert.Equal(t, "the old report", d.read("report.txt"))
}

func outputsOf(size int) func(*record.Run) {
	text := strings.Repeat("an answer ", size/10)
	return func(r *record.Run) {
		r.Details = streamtest.Texts(func(*record.Outcome) record.Detail { return record.Detail{Actual: text} })
	}
}

func TestSpreadOfRepeatedRuns(t *testing.T) {
	d := newDesk(t)
	d.stream("s", run("TestBot", "pppp"), run("TestBot", "pwww"), run("TestBot", "ppww"), run("TestOnce", "p"))
	report := d.json(1, "s")
	assert.Len(t, report.Runs, 4)
	require.Len(t, report.Repeats, 1)
	assert.Equal(t, 2, report.Repeats[0].Passed)
	score := report.Repeats[0].Spreads[0]
	assert.InDeltaSlice(t, []float64{0.583333, 0.381881, 0.25, 1},
		[]float64{score.Mean, score.StdDev, score.Min, score.Max}, 1e-6)
	assert.Regexp(t, `2 of 3 runs passed\n.*\n +score +0.583 +0.382 +0.250 +1.000`, d.run(1, "s").Stdout)
}

func TestNoGateOfACachedRunPasses(t *testing.T) {
	d := newDesk(t)
	two := run("TestBot", "pp", func(r *record.Run) { r.Rules = append(r.Rules, "errors == 0") })
	cached := strings.Replace(streamtest.Of(two), `\t0.1s`, `\t(cached)`, 1)
	assert.NotContains(t, d.pipe(3, cached).Stdout, "PASS")
	assert.NotContains(t, d.pipe(3, cached, "-format", "json").Stdout, `"verdict": "pass"`)
	assert.NotContains(t, d.pipe(3, cached, "diff", d.stream("old", two), "-", "-name", "TestBot").Stdout, "PASS")
}
