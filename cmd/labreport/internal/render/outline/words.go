package outline

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// When writes a time to the minute, or "" if it is unknown.
func When(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04 UTC")
}

var longHash = regexp.MustCompile(`^([0-9a-f]{10})[0-9a-f]+`)

// Commit shortens a commit's hash and keeps any suffix.
func Commit(commit string) string { return longHash.ReplaceAllString(commit, "$1") }

// Stamp lists a time and a commit, as far as they are known.
func Stamp(t time.Time, commit string) (facts explain.Phrases) {
	facts.Add(!t.IsZero(), When(t))
	facts.Add(commit != "", "commit "+Commit(commit))
	return facts
}

// Value writes one metric of any type.
func Value(name string, m scenario.Metrics) string {
	if _, isBool := m[name].(bool); !isBool && !math.IsNaN(m.Float(name)) {
		return explain.Metric(name, m.Float(name))
	}
	if m[name] == nil {
		return "NaN" // which JSON holds as null
	}
	return fmt.Sprint(m[name])
}

// Passed says what a passing report rests on.
func Passed(r *record.Report) string {
	counted, rest := 0, 0
	for _, run := range r.Runs {
		if run.Counts() {
			counted++
		} else if !Trails(run) {
			rest++
		}
	}
	note := explain.Plural(counted, "run") + " passed"
	if rest > 0 {
		note += "; " + explain.Plural(rest, "advisory run") + " not counted"
	}
	return note
}

// Listing writes each metric on a line, in order.
func Listing(m scenario.Metrics) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(m)) {
		lines = append(lines, name+" = "+Value(name, m))
	}
	return lines
}

// Unpaired lists the cases that could not be compared, by cause.
func Unpaired(c *record.Changes) []explain.List {
	lists := []explain.List{
		{Label: "Added", Names: c.Added}, {Label: "Removed", Names: c.Removed}, {Label: "Changed", Names: c.Changed},
	}
	return slices.DeleteFunc(lists, func(l explain.List) bool { return len(l.Names) == 0 })
}

// Origin says where one side of a diff came from.
func Origin(o diff.Origin) string {
	facts := append(Stamp(o.Started, o.Commit), "its own verdict: "+string(o.Verdict.And(scenario.Pass)))
	return o.File + " (" + strings.Join(facts, ", ") + ")"
}

// Change writes a metric in two runs, and the difference.
func Change(m diff.MetricDiff) (before, after, change string) {
	before, after = "–", "–"
	if m.Old != nil {
		before = explain.Metric(m.Name, *m.Old)
	}
	if m.New != nil {
		after = explain.Metric(m.Name, *m.New)
	}
	if m.Old != nil && m.New != nil && *m.Old != *m.New {
		sign := "+"
		if *m.New < *m.Old {
			sign = "-"
		}
		change = sign + strings.TrimPrefix(explain.Metric(m.Name, math.Abs(*m.New-*m.Old)), "+")
	}
	return before, after, change
}

// Spread writes the mean, standard deviation and range of a metric over runs.
func Spread(s record.Spread) (mean, deviation, span string) {
	if s.Runs > 1 {
		deviation = explain.Metric(s.Metric, s.StdDev)
		span = explain.Metric(s.Metric, s.Min) + " to " + explain.Metric(s.Metric, s.Max)
	}
	return explain.Metric(s.Metric, s.Mean), deviation, span
}

// Repeats returns a row for each metric of each run that -count repeated: the
// run, how often it passed, the metric, and its [Spread].
func Repeats(r *record.Report) [][]string {
	var rows [][]string
	for _, repeat := range r.Repeats {
		name, passed := repeat.String(), fmt.Sprintf("%d of %d", repeat.Passed, repeat.Runs)
		for _, s := range repeat.Spreads {
			mean, deviation, span := Spread(s)
			rows = append(rows, []string{name, passed, s.Metric, mean, deviation, span})
			name, passed = "", ""
		}
	}
	return rows
}
