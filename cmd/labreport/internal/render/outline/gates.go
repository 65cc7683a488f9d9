package outline

import (
	"cmp"
	"math"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// ByVerdict orders verdicts from fail to pass.
func ByVerdict(a, b scenario.Verdict) int {
	order := []scenario.Verdict{scenario.Fail, scenario.Inconclusive, scenario.Pass}
	return cmp.Compare(slices.Index(order, a.And(scenario.Pass)), slices.Index(order, b.And(scenario.Pass)))
}

// Gates returns the gates of a run, the worst first. None has passed if the
// run's records cannot be trusted.
func Gates(r *record.Run) []record.Gate {
	gates := slices.Clone(r.Gates)
	for i := range gates {
		if r.Unsound != "" {
			gates[i].Verdict = gates[i].Verdict.And(scenario.Inconclusive)
		}
	}
	slices.SortStableFunc(gates, func(a, b record.Gate) int { return ByVerdict(a.Verdict, b.Verdict) })
	return gates
}

// Problems returns problems with the worst first. None is a pass.
func Problems(problems []record.Problem) []record.Problem {
	problems = slices.Clone(problems)
	for i := range problems {
		problems[i].Verdict = problems[i].Verdict.And(scenario.Inconclusive)
	}
	slices.SortStableFunc(problems, func(a, b record.Problem) int { return ByVerdict(a.Verdict, b.Verdict) })
	return problems
}

// GatesExplain reports whether a run's verdict is that of its gates, so that its
// note would only repeat theirs.
func GatesExplain(r *record.Run) bool {
	verdict := scenario.Pass
	for _, g := range r.Gates {
		verdict = verdict.And(g.Verdict)
	}
	return len(r.Gates) > 0 && verdict == r.Verdict && !r.Excused && !r.Race && r.Unsound == ""
}

// Gap says by how much a failed gate was missed, or returns "".
func Gap(g record.Gate) string {
	if g.Verdict != scenario.Fail || g.Value == nil || g.Want == nil || *g.Value == *g.Want ||
		(scenario.Rule{Op: g.Op, Value: *g.Want}).Holds(*g.Value) {
		return ""
	}
	name, gap := g.Metric, math.Abs(*g.Value-*g.Want)
	// A gap has no sign, and must not round to nothing.
	if unit := metric.Of(name).Unit; unit == metric.Difference || unit == metric.Share && gap < 0.001 {
		name = ""
	}
	return "missed by " + explain.Metric(name, gap)
}
