package browser

import (
	"slices"
	"testing"

	parser "github.com/joshdk/go-junit"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/junit"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

func readJUnit(t *testing.T, r *record.Report) (tests []parser.Test) {
	t.Helper()
	suites, err := parser.Ingest([]byte(sample.Rendered(t, junit.Report, r)))
	require.NoError(t, err)
	for _, s := range suites {
		tests = append(tests, s.Tests...)
	}
	return tests
}

func TestJUnitIsRedExactlyWhenTheReportDoesNotPass(t *testing.T) {
	gated := record.Plan{Name: "TestBot", Rules: []string{"score >= 0.5"}}
	advisory, shard := gated, gated
	advisory.Advisory, shard.Shard = true, &record.Shard{Count: 2}
	good, distrusted := sample.Eval(t, gated, pass, pass, wrong), sample.Eval(t, advisory, pass)
	distrusted.Distrust("a record was lost")
	of := func(runs ...*record.Run) *record.Report { return sample.Report(runs) }

	for name, c := range map[string]struct {
		report *record.Report
		want   []parser.Status
	}{
		"wrong cases under a gate that holds": {of(good), []parser.Status{"passed"}},
		"a failed gate": {
			of(sample.Eval(t, gated, pass, wrong, wrong)),
			[]parser.Status{"failed"},
		},
		"a wrong case and no gate": {
			of(sample.Eval(t, record.Plan{}, pass, wrong)),
			[]parser.Status{"failed"},
		},
		"errors leave it open": {
			of(sample.Eval(t, gated, pass, errored, errored)),
			[]parser.Status{"error"},
		},
		"one shard":  {of(sample.Eval(t, shard, pass)), []parser.Status{"error"}},
		"no verdict": {of(&record.Run{}), []parser.Status{"error"}},
		"no run":     {of(), []parser.Status{"error"}},
		"a failed advisory run": {
			of(good, sample.Eval(t, advisory, wrong)),
			[]parser.Status{"passed", "skipped"},
		},
		"only an advisory run": {
			of(sample.Eval(t, advisory, pass)),
			[]parser.Status{"passed", "error"},
		},
		"a damaged advisory run": {of(good, distrusted), []parser.Status{"passed", "error"}},
		"a broken build": {
			sample.Report([]*record.Run{good}, brokenBuild),
			[]parser.Status{"passed", "failed"},
		},
		"a verdict with no cause": {
			&record.Report{Verdict: scenario.Fail, Runs: []*record.Run{good}},
			[]parser.Status{"passed", "failed"},
		},
	} {
		var got []parser.Status
		for _, test := range readJUnit(t, c.report) {
			got = append(got, test.Status)
		}
		assert.Equal(t, c.want, got, name)
		assert.Equal(
			t,
			c.report.Verdict != scenario.Pass,
			slices.Contains(got, "failed") || slices.Contains(got, "error"),
			name,
		)
	}
}

func TestJUnitNamesEachTestOnce(t *testing.T) {
	runs := slices.Concat(sample.FailedGate(t), sample.FailedGate(t), sample.FailedGate(t))
	runs[0].Seconds = 4.5
	report := sample.Report(runs, record.Problem{Package: runs[0].Package, Test: "TestSupportBot (bot), run 2"})
	tests := readJUnit(t, report)
	var names []string
	for _, test := range tests {
		names = append(names, test.Name)
	}
	assert.Equal(
		t,
		[]string{
			"TestSupportBot (bot)",
			"TestSupportBot (bot), run 2",
			"TestSupportBot (bot), run 3",
			"TestSupportBot (bot), run 2, run 2",
		},
		names,
	)
	assert.Equal(t, "example.com/shop/bot", tests[0].Classname)
	assert.Equal(t, 4.5, tests[0].Duration.Seconds())
}

func TestJUnitKeepsHostileTextAsText(t *testing.T) {
	tests := readJUnit(t, sample.Nasty(t))
	require.Len(t, tests, 3)
	assert.ErrorContains(
		t,
		tests[0].Error,
		`\x1b[31m\x00\x16\xff\u202e\uffff </script><img src=x onerror="document.title='pwned'"> <!-- ]]>`,
	)

	// Chromium's parser shares nothing with the package that wrote the file.
	text := sample.Rendered(t, junit.Report, sample.Nasty(t))
	assert.NotContains(t, text, "[[ATTACHMENT|")
	assert.Equal(t, []int{0, 3}, eval[[]int](
		openReport(t, nil),
		`(doc => ["parsererror", "testcase"].map(name => doc.getElementsByTagName(name).length))
			(new DOMParser().parseFromString(%+q, "text/xml"))`,
		text,
	))
}
