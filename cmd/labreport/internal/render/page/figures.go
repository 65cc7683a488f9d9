package page

import (
	"maps"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// A figure is a value with its label.
type figure struct {
	Label, Value, Aside string
	Tone                string
	Filter              string // selects the cases that it counts
	Agent               int
}

func metricFigure(run *record.Run, label, metric string) figure {
	return figure{
		Label: label, Value: outline.Value(metric, run.Metrics),
		Aside: explain.Bracket(metric, explain.IntervalOf(run, metric)),
	}
}

// A side is one agent's part of a table of cases. A figure that leads to cases
// is counted from the rows, so that it equals the list that it shows.
type side struct {
	*outline.Section
	rows  []outline.Row
	agent int
}

func (s side) run() *record.Run { return s.Runs[s.agent] }

// count returns how many cases have a flag or, for 0, passed every trial.
func (s side) count(flag outline.Flags) (n int) {
	for _, row := range s.rows {
		own := row.Sides[s.agent]
		if own.Flags&flag != 0 || flag == 0 && len(own.Calls) > 0 && own.Flags&(outline.Wrong|outline.Errored) == 0 {
			n++
		}
	}
	return n
}

// filters names the filters of table.js.
var filters = map[outline.Flags]string{
	outline.Wrong: "wrong", outline.Errored: "errored", outline.Flaky: "flaky",
	outline.Lost: "regressed", outline.Won: "improved",
	outline.Broken: "regressed", outline.Fixed: "improved",
}

func (s side) filter(flag outline.Flags) string {
	// Beside a reference agent, the plain words are about that agent.
	if len(s.Runs) > 1 && flag&(outline.Broken|outline.Fixed) != 0 {
		return filters[flag] + "-from-baseline"
	}
	return filters[flag]
}

func (s side) figure(label string, flag outline.Flags) figure {
	f := countFigure(label, s.count(flag), s.filter(flag))
	f.Agent = s.agent
	return f
}

func countFigure(label string, n int, filter string) figure {
	if n == 0 {
		filter = ""
	}
	return figure{Label: label, Value: explain.Count(n), Filter: filter}
}

type keyMetric struct{ label, metric string }

var (
	spentMetrics = []keyMetric{
		{"Model calls", "model_calls"}, {"Tool calls", "tool_calls"},
		{"Tokens in", "tokens_in"}, {"Tokens out", "tokens_out"}, {"Cost", "cost_usd"},
	}
	scoredMetrics = append([]keyMetric{
		{"Score", "score"}, {"Corrected by labels", "score_corrected"},
		{"Cases", "cases"}, {"Passed", "passed"}, {"Errored", "errors"}, {"Latency p95", "latency_p95_ms"},
	}, spentMetrics...)
	timedMetrics = append([]keyMetric{
		{"Trials", "calls"}, {"Errored", "errors"},
		{"Latency p50", "latency_p50_ms"}, {"Latency p95", "latency_p95_ms"}, {"Latency p99", "latency_p99_ms"},
		{"First token p50", "first_token_p50_ms"}, {"Trials a second", "calls_per_s"},
	}, spentMetrics...)
	comparedMetrics = []keyMetric{
		{"Score", "score"}, {"Difference", "diff"}, {"Improved", "wins"}, {"Regressed", "losses"}, {"p", "p"},
		{"Errored", "errors"}, {"Latency p95", "latency_p95_ms"}, {"Cost", "cost_usd"},
	}
	// countedMetrics are shown as counts of the table's cases.
	countedMetrics = map[string]outline.Flags{
		"passed": 0, "errors": outline.Errored, "wins": outline.Won, "losses": outline.Lost,
	}
)

func (k keyMetric) in(run *record.Run) bool {
	_, ok := run.Metrics[k.metric]
	return ok
}

func (k keyMetric) figure(s side) figure {
	flag, counted := countedMetrics[k.metric]
	switch {
	case !k.in(s.run()):
		return figure{Label: k.label}
	case !counted || len(s.run().Cases) == 0:
		return metricFigure(s.run(), k.label, k.metric)
	}
	f := s.figure(k.label, flag)
	if trials := s.run().Metrics.Float(k.metric); flag == outline.Errored && trials > float64(s.count(flag)) {
		f.Aside = "(" + explain.Plural(int(trials), "trial") + ")"
	}
	return f
}

// figuresOf returns the few figures that sum up a run.
func figuresOf(s side) []figure {
	const most = 12
	run, keys := s.run(), timedMetrics
	// A scenario can return the result of an eval.
	evaluated := run.Kind == record.Scenario && len(run.Metrics) > most && run.Metrics["pass_rate"] != nil
	if run.Kind.Scored() || evaluated {
		keys = scoredMetrics
	} else if run.Kind == record.Scenario {
		keys = nil
		for _, name := range slices.Sorted(maps.Keys(run.Metrics))[:min(most, len(run.Metrics))] {
			keys = append(keys, keyMetric{name, name})
		}
	}
	var figures []figure
	for _, k := range keys {
		if k.in(run) {
			figures = append(figures, k.figure(s))
		}
	}
	if run.Trials > 1 && run.Kind.Scored() {
		figures = append(figures, countFigure("Trials a case", run.Trials, ""), s.figure("Flaky", outline.Flaky))
	}
	if run.Changes != nil {
		figures = append(figures, s.figure("Regressed", outline.Broken), s.figure("Improved", outline.Fixed))
		figures = append(figures, unpairedFigures(run.Changes)...)
	}
	return figures
}

func unpairedFigures(c *record.Changes) (figures []figure) {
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
	Hue        string
	Tone, Word string
	Reference  bool
	Estimate   *estimate
	Cells      []figure
}

func newAgentTable(s *outline.Section, rows []outline.Row) *agentTable {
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
		row.Tone, row.Word = Badge(run)
		if score := run.Metrics.Float("score"); t.axis != nil && drawable(score) {
			row.Estimate = new(newEstimate(t.axis, "score", score, explain.IntervalOf(run, "score"), row.Hue))
			row.Estimate.Y = 12
		}
		for _, k := range keys {
			row.Cells = append(row.Cells, k.figure(side{s, rows, r}))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// Scored is for the template.
func (t *agentTable) Scored() bool { return t.axis != nil }
