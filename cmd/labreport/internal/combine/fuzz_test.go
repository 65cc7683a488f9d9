package combine_test

import (
	"bytes"
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
	"github.com/golabtest/go-labtest/scenario"
)

func FuzzStream(f *testing.F) {
	f.Add(streamtest.Of(streamtest.Run("TestBot", "pw")))
	f.Add(streamtest.Of(streamtest.Run("TestBot", "e")))
	f.Add(streamtest.Text(func(s *streamtest.Stream) { s.Test("BenchmarkA/b-2", "fail", "x\\\"\n") }))
	f.Add(`{"ImportPath":"a [a.test]","Action":"build-fail"}` + "\ngo: a warning\n")
	fuzz(f)
}

func FuzzReport(f *testing.F) {
	f.Add(`{"schema": 1, "runs": [{"name": "TestBot", "cases": [{"name": "a", "score": 0.5}]}]}`)
	shard := func(i int) string { return streamtest.Of(streamtest.Run("TestBot", "pwe", streamtest.Shard(i, 2))) }
	f.Add(saved(f, read(f, shard(0)+shard(1))))
	fuzz(f)
}

// fuzz limits the shrinking of each new input, which by default may take a minute.
// Inputs of several kilobytes use all of that, and leave no time to fuzz.
func fuzz(f *testing.F) {
	if limit := flag.Lookup("test.fuzzminimizetime"); limit.Value.String() == limit.DefValue {
		require.NoError(f, limit.Value.Set("10x"))
	}
	f.Fuzz(survives)
}

func saved(tb testing.TB, report *record.Report) string {
	format, err := render.Reports.Named("json")
	require.NoError(tb, err)
	var b bytes.Buffer
	require.NoError(tb, format.Write(&b, report))
	return b.String()
}

// survives checks that whatever is read can be judged, shown and saved, passes
// only on the strength of a run, and has the same verdict when read back.
func survives(t *testing.T, input string) {
	var spool record.Spool
	defer spool.Close()
	report, err := stream.Read(strings.NewReader(input), &spool)
	if err != nil {
		return
	}
	report = combine.Join([]*record.Report{report}, combine.Options{})
	if report.Verdict == scenario.Pass {
		require.NotEmpty(t, report.Runs)
		require.Empty(t, report.Problems)
	}
	for _, format := range render.Reports {
		require.NoError(t, format.Write(io.Discard, report), format.Name)
	}
	again := combine.Join([]*record.Report{read(t, saved(t, report))}, combine.Options{})
	require.Equal(t, report.Verdict, again.Verdict)
	d := diff.Reports(diff.Side{Report: report}, diff.Side{Report: again}, combine.Choice{}, 0.02)
	require.NoError(t, render.Diffs[0].Write(io.Discard, d))
}

func read(tb testing.TB, text string) *record.Report {
	spool := new(record.Spool)
	tb.Cleanup(spool.Close)
	report, err := stream.Read(strings.NewReader(text), spool)
	require.NoError(tb, err)
	return report
}
