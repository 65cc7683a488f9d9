package page

import (
	"maps"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
)

// A figure is a value with its label.
type figure struct {
	Label, Value, Aside string
	Tone                string
	Filter              string // selects the cases that it counts
	Agent               int
}

func metricFigure(run *record.Run, label, metric string) figure {
	return figure{Label: label, Value: outline.Value(metric, run.Metrics), Aside: outline.Bracket(metric, outline.Interval(run, metric))}
}

type keyMetric struct{ label, metric, filter string }

var (
	scoredMetrics = []keyMetric{
		{"Score", "score", ""}, {"Cases", "cases", ""}, {"Passed", "passed", ""}, {"Errors", "errors", "errored"},
		{"Latency p95", "latency_p95_ms", ""}, {"Tokens in", "tokens_in", ""}, {"Tokens out", "tokens_out", ""}, {"Cost", "cost_usd", ""},
	}
	timedMetrics = []keyMetric{
		{"Calls", "calls", ""}, {"Errors", "errors", "errored"},
		{"Latency p50", "latency_p50_ms", ""}, {"Latency p95", "latency_p95_ms", ""}, {"Latency p99", "latency_p99_ms", ""},
		{"First token p50", "first_token_p50_ms", ""}, {"Calls a second", "calls_per_s", ""},
		{"Tokens in", "tokens_in", ""}, {"Tokens out", "tokens_out", ""}, {"Cost", "cost_usd", ""},
	}
	comparedMetrics = []keyMetric{
		{"Score", "score", ""}, {"Difference", "diff", ""}, {"Wins", "wins", "won"}, {"Losses", "losses", "lost"}, {"p", "p", ""},
		{"Errors", "errors", "errored"}, {"Latency p95", "latency_p95_ms", ""}, {"Cost", "cost_usd", ""},
	}
)

func (k keyMetric) in(run *record.Run) bool {
	_, ok := run.Metrics[k.metric]
	return ok
}

func (k keyMetric) figure(run *record.Run) figure {
	if !k.in(run) {
		return figure{Label: k.label}
	}
	f := metricFigure(run, k.label, k.metric)
	if run.Metrics.Float(k.metric) > 0 {
		f.Filter = k.filter
	}
	return f
}

// figuresOf returns the few figures that sum up a run.
func figuresOf(run *record.Run) []figure {
	const most = 12
	keys := timedMetrics
	// A scenario can return the result of an eval.
	evaluated := run.Kind == record.Scenario && len(run.Metrics) > most && run.Metrics["pass_rate"] != nil
	if run.Kind.Scored() || evaluated {
		keys = scoredMetrics
	} else if run.Kind == record.Scenario {
		keys = nil
		for _, name := range slices.Sorted(maps.Keys(run.Metrics))[:min(most, len(run.Metrics))] {
			keys = append(keys, keyMetric{label: name, metric: name})
		}
	}
	var figures []figure
	for _, k := range keys {
		if k.in(run) {
			figures = append(figures, k.figure(run))
		}
	}
	if run.Trials > 1 && run.Kind.Scored() {
		figures = append(figures, countFigure("Trials", run.Trials, ""), countFigure("Flaky", len(run.Flaky), "flaky"))
	}
	if c := run.Changes; c != nil {
		figures = append(figures, changeFigures(c, 0)...)
	}
	return figures
}

func countFigure(label string, n int, filter string) figure {
	if n == 0 {
		filter = ""
	}
	return figure{Label: label, Value: explain.Count(n), Filter: filter}
}

func changeFigures(c *record.Changes, agent int) []figure {
	figures := []figure{countFigure("Regressed", len(c.Broken), "broken"), countFigure("Improved", len(c.Fixed), "fixed")}
	figures[0].Agent, figures[1].Agent = agent, agent
	for _, list := range outline.Unpaired(c) {
		figures = append(figures, countFigure(list.Label, len(list.Names), ""))
	}
	return figures
}

// agentTable sets the agents of a comparison side by side.
type agentTable struct {
	*axis
	Columns []string
	Rows    []agentRow
}

type agentRow struct {
	*record.Run
	Hue       string
	Reference bool
	Estimate  *estimate
	Cells     []figure
}

func newAgentTable(s *outline.Section) *agentTable {
	keys := timedMetrics
	t := &agentTable{}
	if s.Runs[0].Kind.Scored() {
		keys = comparedMetrics
		t.axis = newAxis("score", 0, 1)
	}
	keys = slices.DeleteFunc(slices.Clone(keys), func(k keyMetric) bool { return !slices.ContainsFunc(s.Runs, k.in) })
	for _, k := range keys {
		t.Columns = append(t.Columns, k.label)
	}
	for r, run := range s.Runs {
		row := agentRow{Run: run, Hue: hue(r), Reference: r == 0 && s.HasReference()}
		if score := run.Metrics.Float("score"); t.axis != nil && drawable(score) {
			row.Estimate = new(newEstimate(t.axis, "score", score, outline.Interval(run, "score"), row.Hue))
			row.Estimate.Y = 12
		}
		for _, k := range keys {
			cell := k.figure(run)
			cell.Agent = r
			row.Cells = append(row.Cells, cell)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// Scored is for the template.
func (t *agentTable) Scored() bool { return t.axis != nil }
