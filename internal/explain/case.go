package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/internal/steps"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	fieldBytes = 400
	fieldLines = 12
)

// Worst returns the positions in r.Cases of up to n calls that best explain the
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
		if slice, ok := strings.CutPrefix(g.Metric, "score["); ok && g.Verdict != scenario.Pass {
			if tag, value, _ := strings.Cut(strings.TrimSuffix(slice, "]"), "="); o.Tags[tag] == value {
				return true
			}
		}
	}
	return false
}

// Case returns the account of r.Cases[i], with no final newline.
func Case(r *record.Run, i int) string {
	c := r.Case(i)
	var b strings.Builder
	b.WriteString(title(&c) + " (" + state(r, &c.Outcome) + ")")
	field(&b, "input", c.Input)
	turns, _ := steps.Turns(c.Steps)
	if n := c.WrongTurn; n >= 1 && n <= len(turns) {
		field(&b, fmt.Sprintf("turn %d", n), turns[n-1].User)
		field(&b, "reply", turns[n-1].Agent)
	}
	if c.Expected != "" {
		field(&b, "expected", c.Expected)
	}
	if c.Answered {
		field(&b, "actual", c.Actual)
	}
	if c.Reason != "" {
		field(&b, "reason", c.Reason)
	}
	if c.Error != "" {
		field(&b, "error", c.Error)
	}
	return b.String()
}

// SideBySide returns the outputs of the runs of one comparison for up to n of
// the cases on which they disagree, or "" if there is none. Scored runs
// disagree where their scores do, and cases that the reference won come first.
func SideBySide(runs []*record.Run, n int) string {
	first := runs[0]
	reference := runs[max(0, slices.IndexFunc(runs, func(r *record.Run) bool { return r.Agent == r.Reference }))]
	var lost, other []int
	for i := range first.Cases {
		differs, worse := false, false
		for _, r := range runs {
			if len(r.Cases) != len(first.Cases) || r.Cases[i].Index != first.Cases[i].Index {
				return ""
			}
			a, b := &r.Cases[i], &reference.Cases[i]
			differs = differs || !r.Kind.Scored() || a.Score != b.Score || a.Status != b.Status
			worse = worse || a.Score < b.Score
		}
		if worse {
			lost = append(lost, i)
		} else if differs {
			other = append(other, i)
		}
	}
	shown := append(lost, other...)
	if len(shown) == 0 || n == 0 {
		return ""
	}
	var b strings.Builder
	if first.Kind.Scored() {
		b.WriteString("the agents disagree on " + Count(len(shown)) + " of " + Count(len(first.Cases)))
	} else {
		b.WriteString("the responses to " + Plural(len(shown), "prompt"))
	}
	for _, i := range shown[:min(n, len(shown))] {
		c := first.Case(i)
		b.WriteString("\n\n" + title(&c))
		field(&b, "input", c.Input)
		if c.Expected != "" {
			field(&b, "expected", c.Expected)
		}
		for _, r := range runs {
			c := r.Case(i)
			field(&b, safetext.Line(r.Agent)+" ("+state(r, &c.Outcome)+")", cmp.Or(c.Error, c.Actual))
		}
	}
	if len(shown) > n {
		b.WriteString("\n... and " + Count(len(shown)-n) + " more")
	}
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

// field writes a labelled text, cut to a size that a screen can take.
func field(b *strings.Builder, label, text string) {
	if label == "error" || label == "reason" {
		text = safetext.Clip(text, 3*fieldBytes) // may hold a stack or a diff
	} else {
		text = safetext.Clip(text, fieldBytes)
	}
	lines := strings.Split(strings.TrimRight(safetext.Block(text), "\n"), "\n")
	if cut := len(lines) - fieldLines; cut > 1 {
		lines = slices.Replace(lines, fieldLines*2/3, fieldLines*2/3+cut, fmt.Sprintf("[... %d lines ...]", cut))
	}
	if strings.TrimSpace(text) == "" {
		lines = []string{"(empty)"}
	}
	fmt.Fprintf(b, "\n    %-9s %s", label+":", strings.Join(lines, "\n              "))
}
