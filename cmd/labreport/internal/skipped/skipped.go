// Package skipped finds the evals among the tests that skipped themselves.
//
// Such a test usually skips before it reaches labtest, for want of a key, and so
// leaves no record. Only its source tells it from an ordinary skipped test.
package skipped

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// A Lister returns the output of go list.
type Lister func(flags, packages []string) ([]byte, error)

// Evals returns a problem for each top-level test in which a test skipped that
// calls one of labtest's entry points.
func Evals(skips []stream.Skip, list Lister) (problems []record.Problem) {
	if len(skips) == 0 {
		return nil
	}
	packages := map[string]bool{}
	for _, s := range skips {
		packages[s.Package] = true
	}
	src, err := load(slices.Sorted(maps.Keys(packages)), list)
	if err != nil {
		note := "cannot tell whether the skipped tests are evals: " + err.Error()
		return []record.Problem{{Verdict: scenario.Inconclusive, Kind: record.EvalSkipped, Note: note}}
	}

	type topLevel struct{ pkg, test string }
	names, reasons := map[topLevel][]string{}, map[topLevel]string{}
	for _, s := range skips {
		top, rest, _ := strings.Cut(s.Test, "/")
		key, said := topLevel{s.Package, top}, lastLog(s.Output)
		test := src.tests[s.Package+"."+top]
		if test != nil && src.isEval(test, rest, said) && !slices.Contains(names[key], s.Test) {
			names[key], reasons[key] = append(names[key], s.Test), cmp.Or(reasons[key], said.text)
		}
	}
	for key, skipped := range names {
		slices.Sort(skipped)
		note := record.List(skipped) + " skipped, so no agent was measured there"
		if reason := reasons[key]; reason != "" {
			note += " (" + safetext.Clip(reason, 120) + ")"
		}
		problems = append(problems, record.Problem{
			Verdict: scenario.Inconclusive, Kind: record.EvalSkipped, Package: key.pkg, Test: key.test,
			Note: note + ": let it run, or leave it out with -skip",
		})
	}
	slices.SortFunc(problems, func(a, b record.Problem) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test))
	})
	return problems
}

// A logged is a line that a test logged, and where it did so.
type logged struct {
	file string // without its folder
	line int
	text string
}

var logLine = regexp.MustCompile(`(?m)^ {4}(?:\S.*?[/\\])??([^\s/\\]+\.go):(\d+): ?(.*)$`)

// lastLog returns the message of t.Skip, if the test gave one.
func lastLog(output string) logged {
	all := logLine.FindAllStringSubmatch(output, -1)
	if len(all) == 0 {
		return logged{}
	}
	last := all[len(all)-1]
	line, _ := strconv.Atoi(last[2])
	return logged{last[1], line, last[3]}
}
