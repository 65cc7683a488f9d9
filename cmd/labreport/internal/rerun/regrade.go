package rerun

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// Regradable returns the runs of a report that have outputs to grade.
func Regradable(report *record.Report) []*record.Run {
	return slices.DeleteFunc(slices.Clone(report.Runs), func(r *record.Run) bool {
		return !r.Kind.Scored() || len(r.Cases) == 0
	})
}

// Regrades returns the lines that say which grades differ between saved runs and
// their regrades. It goes trial by trial, since both graded the same outputs.
func Regrades(saved, regraded []*record.Run, wording explain.Options) (lines []string) {
	type trial struct {
		name   string
		number int
	}
	compared, changed := 0, 0
	for _, pair := range diff.Pair(saved, regraded) {
		old, now := pair[0], pair[1]
		if old == nil || now == nil || !now.Regraded {
			continue
		}
		before := make(map[trial]*record.Outcome, len(old.Cases))
		for i, o := range old.Cases {
			before[trial{o.Name, o.Trial}] = &old.Cases[i]
		}
		lists := []explain.List{{Label: "lower"}, {Label: "higher"}, {Label: "now graded"}, {Label: "now an error"}}
		lower, higher, graded, erred := &lists[0], &lists[1], &lists[2], &lists[3]
		for _, o := range now.Cases {
			was := before[trial{o.Name, o.Trial}]
			if was == nil {
				continue
			}
			compared++
			name, list := o.Name, higher
			if now.Trials > 1 {
				name += fmt.Sprintf(" trial %d", o.Trial)
			}
			switch order := cmp.Or(cmp.Compare(o.Score, was.Score), cmp.Compare(o.Status, was.Status)); {
			case order == 0 || !o.Status.Completed() && !was.Status.Completed():
				continue
			case !o.Status.Completed():
				list = erred
			case !was.Status.Completed():
				list = graded
			default:
				if order < 0 {
					list = lower
				}
				name += " (" + explain.Number("", was.Score) + " to " + explain.Number("", o.Score) + ")"
			}
			list.Names = append(list.Names, name)
			changed++
		}
		lines = append(lines, wording.Lists(now.Identity().String(), lists...)...)
	}
	return append(lines, explain.Count(changed)+" of "+explain.Plural(compared, "grade")+" changed")
}
