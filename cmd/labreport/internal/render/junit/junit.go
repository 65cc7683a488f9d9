// Package junit writes a report as JUnit XML, for the test tab of a CI system.
//
// A test case stands for a run or a problem, never for a case of a dataset: a
// wrong answer under a gate that holds is neither red nor green, and JUnit has
// no third colour for it. Elements and attributes are those of the schema of
// Jenkins' xUnit plug-in, junit-10.xsd.
package junit

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	worstCases = 20
	maxLine    = 1 << 10
	maxText    = 64 << 10
)

type counts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type document struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	counts
	Suites []*suite `xml:"testsuite"`
}

type suite struct {
	Name string `xml:"name,attr"`
	counts
	Skipped int        `xml:"skipped,attr"`
	Time    seconds    `xml:"time,attr"`
	Cases   []testCase `xml:"testcase"`

	taken map[string]int
}

type testCase struct {
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Time    seconds  `xml:"time,attr"`
	Failure *outcome `xml:"failure"`
	Error   *outcome `xml:"error"`
	Skipped *outcome `xml:"skipped"`
	Out     string   `xml:"system-out,omitempty"`
}

type outcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",cdata"`
}

type seconds float64

// MarshalText avoids the exponents that the schema does not allow.
func (s seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, max(0, float64(s)), 'f', 3, 64), nil
}

// Report writes a report. It holds a failure or an error exactly when the
// report's verdict is not a pass.
func Report(w io.Writer, r *record.Report) error {
	d := &document{Name: "labtest"}
	for _, run := range r.Runs {
		d.add(run.Package, ofRun(run))
	}
	for _, p := range r.Problems {
		d.add(p.Package, notPassed(cmp.Or(p.Test, p.Note), p.Verdict, p.Note, p.Note+"\n\n"+p.Output))
	}
	if r.Verdict != scenario.Pass && d.Failures+d.Errors == 0 {
		d.add("", notPassed("verdict", r.Verdict, r.VerdictNote, r.VerdictNote))
	}
	text, err := xml.MarshalIndent(d, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func ofRun(r *record.Run) testCase {
	name, account := r.Identity().String(), explain.Run(r, explain.Options{Cases: worstCases})
	for _, c := range outline.Caveats(r) {
		// The account has the others. None goes into the name, by which CI
		// systems follow a test from one build to the next.
		if c.Label == "partial" || c.Label == "unsound" {
			account += "\n" + c.Label + ": " + c.Note
		}
	}
	var c testCase
	switch headline := explain.Headline(r, explain.Options{}); {
	case r.Advisory && r.Counts():
		c = notPassed(name, scenario.Inconclusive, headline, account)
	case r.Verdict == scenario.Pass:
		c = testCase{Name: name, Out: text(account)}
	case r.Advisory:
		c = testCase{Name: name, Skipped: &outcome{line(headline), "advisory", text(account)}}
	default:
		c = notPassed(name, r.Verdict, headline, account)
	}
	c.Time = seconds(r.Seconds)
	return c
}

// notPassed makes a fail a failure and anything else an error: both are red.
func notPassed(name string, v scenario.Verdict, message, account string) testCase {
	if v == scenario.Fail {
		return testCase{Name: name, Failure: &outcome{line(message), string(v), text(account)}}
	}
	return testCase{Name: name, Error: &outcome{line(message), string(scenario.Inconclusive), text(account)}}
}

func (d *document) add(pkg string, c testCase) {
	c.Class, c.Name = line(cmp.Or(pkg, "labreport")), line(c.Name)
	i := slices.IndexFunc(d.Suites, func(s *suite) bool { return s.Name == c.Class })
	if i < 0 {
		i, d.Suites = len(d.Suites), append(d.Suites, &suite{Name: c.Class, taken: map[string]int{}})
	}
	s := d.Suites[i]
	// GitLab keeps one test of each name, which could hide the failed one.
	for name := c.Name; s.taken[c.Name] > 0; {
		s.taken[name]++
		c.Name = fmt.Sprintf("%s, run %d", name, s.taken[name])
	}
	s.taken[c.Name]++
	s.Cases, s.Time = append(s.Cases, c), s.Time+c.Time
	d.count(&c)
	s.count(&c)
	if c.Skipped != nil {
		s.Skipped++
	}
}

func (n *counts) count(c *testCase) {
	n.Tests++
	if c.Failure != nil {
		n.Failures++
	}
	if c.Error != nil {
		n.Errors++
	}
}

// CI systems obey [[ATTACHMENT|path]] in a test's output by publishing the file.
var directive = regexp.MustCompile(`\[\[([A-Z]+)\|`)

func line(s string) string { return inert(safetext.Line(safetext.Clip(s, maxLine))) }
func text(s string) string {
	return inert(safetext.Block(safetext.Clip(strings.TrimSpace(s), maxText)))
}

func inert(s string) string { return directive.ReplaceAllString(s, `[[$1\|`) }
