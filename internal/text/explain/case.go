package explain

import (
	"cmp"
	"fmt"
	"slices"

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
	text := title(&c) + " (" + state(r, &c.Outcome) + ")" + o.Field("input", c.Input)
	turns := steps.Turns(c.Steps)
	if n := c.WrongTurn; n >= 1 && n <= len(turns) {
		text += o.Field(fmt.Sprintf("turn %d", n), turns[n-1].User)
		text += o.Field("reply", turns[n-1].Agent)
	}
	if c.Expected != "" {
		text += o.Field("expected", c.Expected)
	}
	if c.Answered {
		text += o.Field("actual", c.Actual)
	}
	if c.Reason != "" {
		text += o.reason(c.Reason)
	}
	if c.Error != "" {
		text += o.longField("error", c.Error)
	}
	return text + o.steps(&c)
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
