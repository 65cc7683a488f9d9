package page

import (
	"strconv"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// gateView is one gate, drawn against its threshold where it has one.
type gateView struct {
	record.Gate
	Agent    string // in a comparison
	Gap      string // by how much it was missed
	Errors   string // what the errored cases leave open
	Gauge    *gauge
	Culprits *selection
}

// A selection is a view of the table of cases.
type selection struct {
	Filter, Tag string
	Agent       int
	Slowest     bool
}

// culpritsOf selects the cases that keep a gate from passing, if it can tell.
func culpritsOf(g record.Gate, own side) *selection {
	m := metric.Of(g.Metric)
	s := &selection{Agent: own.agent, Tag: sliceOf(m)}
	some := func(flag outline.Flags) bool { return own.count(flag) > 0 }
	switch {
	case g.Verdict == scenario.Pass:
		return nil
	case (g.Verdict != scenario.Fail || m.Base == "errors" || g.Rule == tally.NoPanic) && some(outline.Errored):
		s.Filter = own.filter(outline.Errored)
	case m.Base == "baseline_diff" && some(outline.Broken):
		s.Filter = own.filter(outline.Broken)
	case m.Needs == metric.Reference && some(outline.Lost):
		s.Filter = own.filter(outline.Lost)
	case m.Unit == metric.Milliseconds && len(own.rows) > 0 && len(own.Runs) == 1:
		s.Slowest = true
	case (m.Quality || g.Rule == tally.EveryCase) && some(outline.Wrong):
		s.Filter = own.filter(outline.Wrong)
	default:
		return nil
	}
	return s
}

type gauge struct {
	*axis
	Zone     *span // where the gate holds
	Want     percent
	Label    string
	Anchor   string // keeps the label inside the plot
	Estimate estimate
	Reach    *span // from the errored cases at their worst to their best
}

// An estimate is a value and its interval.
type estimate struct {
	At    percent
	Span  *span
	Tone  string
	Title string
	Y     int
}

func newEstimate(a *axis, name string, value float64, in *record.Interval, tone string) estimate {
	e := estimate{At: a.at(value), Tone: tone, Title: explain.Estimate(name, value, in)}
	if in != nil {
		e.Span = a.span(in.Low, in.High)
	}
	return e
}

func newGateView(g record.Gate, r *record.Result) gateView {
	v := gateView{Gate: g, Gap: outline.Gap(g)}
	if g.Want == nil || g.Value == nil || !drawable(*g.Want) || !drawable(*g.Value) {
		return v
	}
	want, value := *g.Want, *g.Value
	values := []float64{want, value}
	if g.Interval != nil {
		values = append(values, g.Interval.Low, g.Interval.High)
	}
	worst, best := valueIn(r.Worst, g.Metric, value), valueIn(r.Best, g.Metric, value)
	values = append(values, worst, best)
	// Both sides of the threshold should show.
	if unit := metric.Of(g.Metric).Unit; unit == metric.Difference {
		values = append(values, want-0.02, want+0.02)
	} else if unit != metric.Share {
		values = append(values, want*1.1)
	}

	a := wholeAxis(g.Metric, values...)
	v.Gauge = &gauge{
		axis: a, Want: a.at(want), Label: g.Op + " " + strconv.FormatFloat(want, 'f', -1, 64),
		Estimate: newEstimate(a, g.Metric, value, g.Interval, tone(g.Verdict)),
	}
	if v.Gauge.Want < 6 {
		v.Gauge.Anchor = "start"
	} else if v.Gauge.Want > 94 {
		v.Gauge.Anchor = "end"
	}
	switch g.Op {
	case ">=", ">":
		v.Gauge.Zone = a.span(want, a.high)
	case "<=", "<":
		v.Gauge.Zone = a.span(a.low, want)
	}
	if worst != best {
		v.Gauge.Reach = a.span(worst, best)
		if g.Verdict != scenario.Inconclusive { // whose note says so already
			v.Errors = explain.Metric(g.Metric, worst) + " with the errors at their worst, " +
				explain.Metric(g.Metric, best) + " at their best"
		}
	}
	return v
}

func valueIn(view map[string]float64, name string, otherwise float64) float64 {
	if x, ok := view[name]; ok {
		return x
	}
	return otherwise
}
