package stream_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	pass = scenario.Pass
	fail = scenario.Fail
	open = scenario.Inconclusive
)

func read(tb testing.TB, text string) *record.Report {
	tb.Helper()
	spool := new(record.Spool)
	tb.Cleanup(spool.Close)
	report, err := stream.Read(strings.NewReader(text), spool)
	require.NoError(tb, err)
	return report
}

func said(r *record.Report) string {
	var b strings.Builder
	for _, p := range r.Problems {
		b.WriteString(p.Note + "\n" + p.Output)
	}
	return b.String()
}

// twoEvals passes, and has records that take several frames.
func twoEvals() string {
	long := func(r *record.Run) {
		r.Details = streamtest.Texts(
			func(*record.Outcome) record.Detail { return record.Detail{Actual: strings.Repeat("a", 4000)} })
	}
	return streamtest.Of(streamtest.Run("TestA", "ppw"), streamtest.Run("TestB", "pp", long, streamtest.Advisory))
}

func TestNoCutPasses(t *testing.T) {
	text := strings.TrimSpace(twoEvals())
	require.Equal(t, pass, read(t, text).Verdict)
	for end := 0; end < len(text); end++ {
		if end%53 == 0 || end > len(text)-300 || text[end] == '\n' || text[end-1] == '\n' {
			require.Equal(t, open, read(t, text[:end]).Verdict, "cut at byte %d", end)
		}
	}
}

func TestNoLostRepeatedOrDamagedEventPasses(t *testing.T) {
	lines := slices.Collect(strings.Lines(twoEvals()))
	verdict := func(i int, instead string) scenario.Verdict {
		return read(t, strings.Join(lines[:i], "")+instead+strings.Join(lines[i+1:], "")).Verdict
	}
	for i, line := range lines {
		assert.Equal(t, open, verdict(i, line[:len(line)/2]+"\n"), "line %d halved", i+1)
		if !strings.Contains(line, `"Action":"output"`) {
			assert.Equal(t, open, verdict(i, ""), "line %d lost", i+1)
			assert.Equal(t, open, verdict(i, line+line), "line %d repeated", i+1)
		}
		if at := strings.Index(line, `"Value":"`); at >= 0 {
			flipped := []byte(line)
			flipped[at+30] = map[bool]byte{true: 'B', false: 'A'}[line[at+30] == 'A']
			assert.Equal(t, open, verdict(i, string(flipped)), "line %d changed", i+1)
		}
	}
}

func TestUnfinishedRunKeepsItsCases(t *testing.T) {
	var kept strings.Builder
	frames := 0
	for line := range strings.Lines(streamtest.Of(streamtest.Run("TestBot", "pppw"))) {
		if frames += strings.Count(line, `"Action":"attr"`); frames <= 4 { // the plan and three cases
			kept.WriteString(line)
		}
	}
	report := read(t, kept.String())
	require.Len(t, report.Runs, 1)
	run := report.Runs[0]
	assert.Equal(t, open, run.Verdict, "though three of four would meet the gate")
	assert.Contains(t, run.VerdictNote, "3 of 4 trials")
	assert.Equal(t, 0.75, run.Metrics.Float("score"))
	assert.Equal(t, 1.0, run.Metrics.Float("errors"))
	assert.Equal(t, "b1", run.Binary)
	assert.Equal(t, "question c2", run.Case(2).Input)
}

func TestCachedRun(t *testing.T) {
	cached := func(r *record.Run) string { return strings.Replace(streamtest.Of(r), `\t0.1s`, `\t(cached)`, 1) }
	report := read(t, cached(streamtest.Run("TestBot", "pp")))
	assert.Equal(t, open, report.Verdict)
	assert.Contains(t, report.VerdictNote, "-count=1")

	fresh := streamtest.Of(streamtest.Run("TestFresh", "p"))
	assert.Equal(t, open, read(t, fresh+cached(streamtest.Run("TestBot", "ww", streamtest.Advisory))).Verdict)
}

func TestFailuresAreToldOnce(t *testing.T) {
	run := streamtest.Run
	tests := map[string]struct {
		fill     func(*streamtest.Stream)
		verdict  scenario.Verdict
		problems []string
	}{
		"a failed gate":       {func(s *streamtest.Stream) { s.Eval(run("TestBot", "wwp")) }, fail, nil},
		"an inconclusive run": {func(s *streamtest.Stream) { s.Eval(run("TestBot", "eep")) }, open, nil},
		"an inconclusive run in a subtest": {func(s *streamtest.Stream) {
			s.Start("TestAll")
			s.Eval(run("TestAll/a/b", "eep"))
			s.End("TestAll", "fail")
		}, open, nil},
		"a failure beside an inconclusive subtest": {func(s *streamtest.Stream) {
			s.Start("TestAll")
			s.Eval(run("TestAll/a", "eep"))
			s.Test("TestAll/b", "fail")
			s.End("TestAll", "fail")
		}, fail, []string{"TestAll/b"}},
		"an inconclusive run in a test that fails anyway": {func(s *streamtest.Stream) {
			s.Start("TestBot")
			s.Record(run("TestBot", "eep"))
			s.End("TestBot", "fail")
		}, fail, []string{"TestBot"}},
		"a run that passes in a test that fails": {func(s *streamtest.Stream) {
			s.Start("TestBot")
			s.Record(run("TestBot", "pp"))
			s.End("TestBot", "fail")
		}, fail, []string{"TestBot"}},
		"a failed advisory run in a test that fails": {func(s *streamtest.Stream) {
			s.Start("TestBot")
			s.Record(run("TestBot", "ww", streamtest.Advisory))
			s.End("TestBot", "fail")
		}, fail, []string{"TestBot"}},
		"subtests for wrong cases, and one of the user's": {func(s *streamtest.Stream) {
			s.Start("TestBot")
			s.Record(run("TestBot", "wwp"))
			s.Test("TestBot/c0", "fail", "wrong\n")
			s.Test("TestBot/c1", "fail", "wrong\n")
			s.Test("TestBot/setup", "fail")
			s.End("TestBot", "fail")
		}, fail, []string{"TestBot/setup"}},
		"a benchmark that is inconclusive on its second count": {func(s *streamtest.Stream) {
			s.Start("BenchmarkBot")
			s.Record(run("BenchmarkBot", "pp"))
			s.Record(run("BenchmarkBot", "ee"))
			s.Attr("BenchmarkBot", record.UndecidedKey, "true")
			s.End("BenchmarkBot", "fail")
			s.End("BenchmarkBot", "fail") // with one processor, under the same name
		}, open, nil},
		"only advisory runs": {
			func(s *streamtest.Stream) { s.Eval(run("TestBot", "pp", streamtest.Advisory)) },
			open,
			[]string{""},
		},
		"a failed advisory run beside a pass": {func(s *streamtest.Stream) {
			s.Eval(run("TestNew", "ww", streamtest.Advisory))
			s.Eval(run("TestBot", "pp"))
		}, pass, nil},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			report := read(t, streamtest.Text(tt.fill))
			assert.Equal(t, tt.verdict, report.Verdict)
			var problems []string
			for _, p := range report.Problems {
				problems = append(problems, p.Test)
			}
			assert.Equal(t, tt.problems, problems, said(report))
		})
	}
}

func TestAParentsOwnError(t *testing.T) {
	text := streamtest.Text(func(s *streamtest.Stream) {
		s.Start("TestAll")
		s.Eval(streamtest.Run("TestAll/a", "eep"))
		s.Print("TestAll", "    all_test.go:7: a message\n")
		s.End("TestAll", "fail")
	})
	report := read(t, text)
	assert.Equal(t, open, report.Verdict)
	assert.Contains(t, said(report), "a message", "Go 1.26 does not say whether it is an error")

	typed := strings.ReplaceAll(text, `s)\n"}`, `s)\n","OutputType":"frame"}`)
	assert.Empty(t, read(t, typed).Problems)
	assert.Equal(t, fail, read(t, strings.Replace(typed, `message\n"}`, `message\n","OutputType":"error"}`, 1)).Verdict)
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	report := read(t, streamtest.Text(func(s *streamtest.Stream) {
		s.Start("TestLoud")
		for i := range 50_000 {
			s.Print("TestLoud", fmt.Sprintf("line %d <\\n\"é\"> of the log\n", i))
		}
		s.End("TestLoud", "fail")
	}))
	output := report.Problems[0].Output
	assert.True(t, strings.HasPrefix(output, "line 0 <\\n\"é\"> of the log\n"))
	assert.True(t, strings.HasSuffix(output, "line 49999 <\\n\"é\"> of the log\n"))
	assert.Contains(t, output, "bytes left out")
	assert.Less(t, len(output), 400<<10)
}

func TestStreamsAsPeopleSaveThem(t *testing.T) {
	text := twoEvals()
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	var rewritten bytes.Buffer // with sorted keys, spaces and other escapes
	for line := range strings.Lines(text) {
		var event map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &event))
		sorted, err := json.Marshal(event)
		require.NoError(t, err)
		rewritten.WriteString(strings.NewReplacer(`","`, `", "`, "/", `\/`).Replace(string(sorted)) + "\n")
	}
	for name, variant := range map[string]string{
		"CRLF": crlf, "BOM": "\ufeff" + text, "PowerShell": utf16, "rewritten": rewritten.String(),
		"blank lines":    "\n\n" + strings.ReplaceAll(text, "\n", "\n \n"),
		"stderr":         "go: downloading example.com/x v1.0.0\n" + text + "done\n",
		"a logger first": `{"level":"info"}` + "\n" + text,
	} {
		t.Run(name, func(t *testing.T) {
			report := read(t, variant)
			assert.Equal(t, pass, report.Verdict, said(report))
			require.Len(t, report.Runs, 2)
			assert.Len(t, report.Runs[1].Case(1).Actual, 4000)
		})
	}
}

const minimalReport = `{"schema": 1, "verdict": "pass", "verdict_note": "",
 "runs": [{"name": "TestBot", "package": "example.com/bot", "kind": "eval", "agent": "bot",
   "metrics": {"score": 0.5, "cases": 3}, "verdict": "pass", "verdict_note": "", "tags": {}, "summary": "",
   "cases": [{"name": "a", "input": "i", "expected": "e", "actual": "e", "score": 1, "reason": "", "error": ""},
             {"name": "b", "input": "i", "expected": "e", "actual": "x", "score": 0.5, "reason": "half", "error": ""},
             {"name": "c", "input": "i", "expected": "e", "actual": "", "score": 0, "reason": "", "error": "down"}]}]}`

func TestMinimalReport(t *testing.T) {
	report := read(t, "\ufeff"+minimalReport)
	assert.Equal(t, pass, report.Verdict)
	run := report.Runs[0]
	for i, want := range []record.Status{record.Passed, record.Wrong, record.Errored} {
		assert.Equal(t, want, run.Cases[i].Status)
		assert.Equal(t, i, run.Cases[i].Index)
	}
	assert.Equal(t, "half", run.Case(1).Reason)
}

func TestSavedVerdictOnlyWorsens(t *testing.T) {
	top := func(v string) string { return strings.Replace(minimalReport, `"pass"`, v, 1) }
	assert.Equal(t, fail, read(t, top(`"fail"`)).Verdict)
	assert.Equal(t, open, read(t, top(`""`)).Verdict)
	assert.Equal(t, fail,
		read(t, strings.Replace(minimalReport, `3}, "verdict": "pass"`, `3}, "verdict": "fail"`, 1)).Verdict)
	assert.Equal(t, open, read(t, `{"schema": 1, "verdict": "pass", "runs": []}`).Verdict)
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct{ input, want string }{
		"a newer report": {
			`{"schema": 2, "runs": "of another shape"}`, "schema 2, and this labreport reads schema 1",
		},
		"a newer stream": {
			strings.ReplaceAll(twoEvals(), `"Key":"labtest.2"`, `"Key":"labtest.3"`),
			"format labtest.3, and this labreport reads",
		},
		"plain test output": {"ok  \texample.com/bot\t0.1s\n", "is -json missing?"},
		"a dataset":         {`{"question": "why?"}` + "\n" + `{"question": "how?"}`, "not a report"},
		"half a report":     {minimalReport[:300], "cut short"},
		"two reports":       {minimalReport + minimalReport, "more text follows"},
		"a score of 7":      {strings.Replace(minimalReport, `"score": 1,`, `"score": 7,`, 1), "outside [0, 1]"},
		"a percentage":      {strings.Replace(minimalReport, `"kind"`, `"confidence": 95, "kind"`, 1), "confidence 95"},
		"too many trials": {
			strings.Replace(minimalReport, `"kind"`, `"total": 5000000, "trials": 3, "kind"`, 1),
			"from 0 to 10000000 trials",
		},
		"deep nesting": {`{"schema": 1, "x": ` + strings.Repeat("[", 1_000_000), "max depth"},
		"a long line":  {strings.Repeat("x", stream.MaxLine+1), "longer than 16 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := stream.Read(strings.NewReader(c.input), new(record.Spool))
			assert.ErrorContains(t, err, c.want)
		})
	}
}
