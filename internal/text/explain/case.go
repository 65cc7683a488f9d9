package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// Worst returns the positions in r.Cases of up to n trials that best explain the
// verdict, at most one for each case, and how many cases did not pass in all.
func Worst(r *record.Run, n int) (worst []int, all int) {
	rank := func(o *record.Outcome) int {
		switch {
		case o.Status == record.Panicked:
			return 0
		case o.Status == record.Errored && r.Verdict != scenario.Fail:
			return 1
		case o.Status == record.Wrong && o.Baseline != nil && o.Score < *o.Baseline:
			return 2
		case o.Status == record.Wrong && inFailedSlice(r, o):
			return 3
		case o.Status == record.Wrong:
			return 4
		case o.Status == record.Errored:
			return 5
		}
		return 6
	}
	compare := func(i, j int) int {
		a, b := &r.Cases[i], &r.Cases[j]
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Score, b.Score), cmp.Compare(i, j))
	}
	for i := range r.Cases {
		switch last := len(worst) - 1; {
		case r.Cases[i].Status == record.Passed:
		case last < 0 || r.Cases[worst[last]].Index != r.Cases[i].Index:
			worst = append(worst, i)
		case compare(i, worst[last]) < 0:
			worst[last] = i
		}
	}
	all = len(worst)
	if n > 0 {
		slices.SortFunc(worst, compare)
	}
	return worst[:min(n, all)], all
}

func inFailedSlice(r *record.Run, o *record.Outcome) bool {
	for _, g := range r.Gates {
		if m := metric.Of(g.Metric); m.Tag != "" && g.Verdict != scenario.Pass && m.Covers(o.Tags) {
			return true
		}
	}
	return false
}

// Case returns the account of r.Cases[i], with no final newline.
func Case(r *record.Run, i int, o Options) string {
	// Whoever reruns one case wants to see all of it.
	o.All = o.All || r.Subset == record.Chosen && cases(r) == 1
	c := r.Case(i)
	var b strings.Builder
	b.WriteString(title(&c) + " (" + state(r, &c.Outcome) + ")")
	o.field(&b, "input", c.Input)
	turns := steps.Turns(c.Steps)
	if n := c.WrongTurn; n >= 1 && n <= len(turns) {
		o.field(&b, fmt.Sprintf("turn %d", n), turns[n-1].User)
		o.field(&b, "reply", turns[n-1].Agent)
	}
	if c.Expected != "" {
		o.field(&b, "expected", c.Expected)
	}
	if c.Answered {
		o.field(&b, "actual", c.Actual)
	}
	if c.Reason != "" {
		o.reason(&b, c.Reason)
	}
	if c.Error != "" {
		o.longField(&b, "error", c.Error)
	}
	o.writeSteps(&b, &c)
	return b.String()
}

func title(c *record.Case) string {
	if c.Source == "" {
		return safetext.Line(c.Name)
	}
	return safetext.Line(c.Source + ": " + c.Name)
}

func state(r *record.Run, o *record.Outcome) string {
	text := o.Status.String()
	switch {
	case !o.Status.Completed():
	case r.Kind.Scored():
		text = "score " + Number("", o.Score)
	default:
		text = Millis(o.LatencyMS)
	}
	if o.Baseline != nil && *o.Baseline != o.Score {
		text += ", was " + Number("", *o.Baseline)
	}
	if r.Trials > 1 {
		text += fmt.Sprintf(", trial %d", o.Trial)
	}
	return text
}
