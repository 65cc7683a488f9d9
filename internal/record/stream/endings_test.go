package stream_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
	"github.com/golabtest/go-labtest/scenario"
)

// An ending is the reading of a recorded stream. None of them holds a run, so
// each is judged as it would be beside a run that passes.
type ending struct {
	verdict                 scenario.Verdict
	passed, failed, skipped int
	says                    string // in the notes and outputs of its problems
}

var endings = map[string]ending{
	"ok":                         {pass, 1, 0, 0, ""},
	"cached":                     {pass, 1, 0, 0, ""},
	"timeout":                    {fail, 2, 0, 0, "TestHang, TestHang/hang never ended\npanic: test timed out"},
	"os_exit0":                   {fail, 1, 1, 0, "TestExit failed\npanic: unexpected call to os.Exit(0)"},
	"os_exit1":                   {fail, 1, 0, 0, "TestExit never ended"},
	"syscall_exit0":              {open, 2, 0, 0, "cut short in example.com/e/sysexit0"},
	"goroutine_panic":            {fail, 1, 0, 0, "TestPanic never ended\npanic: "},
	"subtest_panic":              {fail, 1, 2, 0, "panic: boom"},
	"sigint_group":               {open, 1, 0, 0, "was interrupted: TestHang never ended"},
	"sigkill_binary":             {fail, 1, 0, 0, "TestHang never ended\nsignal: killed"},
	"sigkill_go":                 {open, 1, 0, 0, "cut short in example.com/e/hang: TestHang never ended"},
	"sigterm_go":                 {open, 1, 0, 0, "cut short in example.com/e/hang: TestHang never ended"},
	"build_fail":                 {fail, 1, 0, 0, "undefined: undefined"},
	"setup_fail":                 {fail, 0, 0, 0, "did not build"},
	"vet_fail":                   {fail, 0, 0, 0, "did not build"},
	"testmain_fail_before":       {fail, 0, 0, 0, "example.com/e/mainbefore failed"},
	"testmain_fail_after":        {fail, 1, 0, 0, "example.com/e/mainafter failed"},
	"testmain_swallow":           {fail, 0, 1, 0, "TestBad failed\n    x_test.go:8: bad\n"},
	"testmain_norun":             {pass, 0, 0, 0, ""},
	"no_test_files":              {pass, 0, 0, 0, ""},
	"no_tests_to_run":            {pass, 0, 0, 0, ""},
	"all_skipped":                {pass, 0, 0, 1, ""},
	"count3":                     {fail, 4, 2, 0, "failed"},
	"shuffle":                    {fail, 2, 2, 1, "TestBad/a failed (under -shuffle=2)"},
	"failfast":                   {fail, 1, 2, 0, "TestBad/a failed"},
	"race":                       {fail, 0, 1, 0, "DATA RACE"},
	"cpu12":                      {pass, 2, 0, 0, ""},
	"fuzz_seeds":                 {fail, 1, 2, 0, "seed#1 failed"},
	"bench":                      {pass, 3, 0, 0, ""},
	"bench_count2":               {pass, 3, 0, 0, ""},
	"bench_fail":                 {fail, 0, 1, 1, "x_test.go:10: bad"},
	"bench_fail_second":          {fail, 0, 1, 0, "x_test.go:14: second"},
	"stderr_mixed":               {pass, 1, 0, 1, ""},
	"stderr_only":                {},
	"forged_frames":              {fail, 1, 1, 0, "TestGhost failed"},
	"attr_too_long":              {pass, 1, 0, 0, ""},
	"truncated_line":             {open, 1, 0, 0, "damaged or cut short"},
	"truncated_event":            {open, 1, 0, 0, "cut short in example.com/e/ok"},
	"truncated_between_packages": {pass, 1, 0, 0, ""}, // only go's exit code or -require can tell
}

func TestRecordedEndings(t *testing.T) {
	table, err := os.ReadFile(testkit.Shared(t, "streams", "expected.tsv"))
	require.NoError(t, err)
	rows := slices.Collect(strings.Lines(string(table)))[1:]
	require.Len(t, rows, len(endings))
	passing := streamtest.Of(streamtest.Run("TestBot", "pp"))

	for _, row := range rows {
		name, _, _ := strings.Cut(row, "\t")
		want, known := endings[name]
		require.True(t, known, name)
		for _, version := range []string{"go1.26", "go1.27"} {
			t.Run(name+"/"+version, func(t *testing.T) {
				path := testkit.Shared(t, "streams", version, name+".jsonl")
				report, err := stream.ReadFile(path, new(record.Spool))
				if want.verdict == "" {
					require.ErrorIs(t, err, stream.ErrNoEvents)
					return
				}
				require.NoError(t, err)
				assert.Equal(t, want.verdict.And(open), report.Verdict, "with no run, nothing passes")
				assert.Equal(t, record.Tests{Passed: want.passed, Failed: want.failed, Skipped: want.skipped},
					report.Tests)
				assert.Contains(t, said(report), want.says)

				text, err := os.ReadFile(path)
				require.NoError(t, err)
				assert.Equal(t, want.verdict, read(t, passing+string(text)).Verdict, said(report))
			})
		}
	}
}
