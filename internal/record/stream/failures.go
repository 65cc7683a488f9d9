package stream

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// failedTests adds a problem for each failed test that no run accounts for, and
// reports whether any of them is a failure.
func (f *follower) failedTests(p *pkg) (shown bool) {
	cases := map[*test]map[string]bool{}
	// A test that its subtests failed is as bad as the worst of them.
	inherited := map[*test]scenario.Verdict{}
	for _, t := range p.failed {
		if parent := t.parent; parent != nil && len(t.runs) == 0 && parent.has(scenario.Fail) {
			if cases[parent] == nil {
				cases[parent] = parent.failingCases()
			}
			if cases[parent][t.name()] || cases[parent][Unrepeated(t.name())] {
				continue
			}
		}
		// Only since Go 1.27 does a stream tell t.Error from t.Log. Before that, a
		// test that a run or a subtest failed is shown if it logged anything more.
		printed, logged := t.ownOutput()
		certain := logged && t.erred || crash.MatchString(printed)
		possible := logged && !p.typed

		verdict, note := scenario.Fail, t.name()+" failed"+p.shuffle
		switch {
		case certain:
		case t.undecided && t.has(scenario.Inconclusive):
			verdict, note = scenario.Inconclusive, ""
		case t.undecided:
			verdict, note = scenario.Inconclusive, t.name()+" is inconclusive, and its run is not in the stream"
		case t.has(scenario.Fail):
			if note = ""; possible {
				note = t.name() + " failed, and also logged this"
			}
		case t.blamed && !t.has(scenario.Inconclusive):
			if verdict, note = inherited[t], ""; possible {
				note = t.name() + " has subtests that did not pass"
			}
		}
		if note != "" {
			f.problem(record.Problem{Verdict: verdict, Note: note, Package: p.name, Test: t.name(), Output: printed})
			shown = shown || verdict == scenario.Fail
		}
		inherited[t.parent] = verdict.And(inherited[t.parent])
	}
	return shown
}

// has reports whether a run of the test came to a verdict that fails a test.
func (t *test) has(v scenario.Verdict) bool {
	return slices.ContainsFunc(t.runs, func(a *record.Arrival) bool {
		return a.Ended && !a.Run.Advisory && !a.Run.Excused && a.Run.Verdict.And(scenario.Pass) == v
	})
}

var repeatSuffix = regexp.MustCompile(`#\d\d+$`)

// Unrepeated takes off what go test adds to the name of a subtest that it has seen before.
func Unrepeated(name string) string { return repeatSuffix.ReplaceAllString(name, "") }

// failingCases returns the names of the subtests that stand for the cases which
// made the test's runs fail.
func (t *test) failingCases() map[string]bool {
	names, prefix := map[string]bool{}, t.name()+"/"
	for _, a := range t.runs {
		for i := range a.Run.Cases {
			if c := &a.Run.Cases[i]; c.Status != record.Passed {
				names[prefix+cmp.Or(c.Subtest, c.Name)] = true
			}
		}
	}
	return names
}

var (
	logEntry     = regexp.MustCompile(`^ {4}\S.*?\.go:\d+: `)
	progressLine = regexp.MustCompile(`^ {4}[\d,]+ of [\d,]+ done in `)
)

// ownOutput returns what the test printed, less labtest's accounts of its runs,
// and whether any of that came from t.Log, t.Error or their kin.
func (t *test) ownOutput() (text string, logged bool) {
	var own strings.Builder
	account := false
	for line := range strings.Lines(t.output.String()) {
		if start := logEntry.FindString(line); start != "" {
			entry := strings.TrimSpace(line[len(start):])
			account = strings.HasPrefix(entry, explain.Aside) ||
				slices.ContainsFunc(t.runs, func(a *record.Arrival) bool {
					return explain.StartsAccount(entry, a.Run) || strings.HasPrefix(entry, noticeStart) && !t.erred
				})
			logged = logged || !account
		} else {
			account = account && (strings.HasPrefix(line, "        ") || strings.TrimSpace(line) == "")
		}
		if !account && (len(t.runs) == 0 || !progressLine.MatchString(line)) {
			own.WriteString(line)
		}
	}
	return own.String(), logged
}
