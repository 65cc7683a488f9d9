package tally

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// Offer is what a run's dataset, scorer and options add to the usual metrics.
type Offer struct {
	HasTag     func(metric.Metric) bool // whether some case is in a slice
	Labels     map[string]bool          // those expected, if the scorer classifies
	Readable   bool
	Throughput bool
	// Open is set if there may be further parts and labels: a scorer is the
	// user's own, or not every case was checked.
	Open bool
}

// Vet returns an error that names the fix if a plan has a rule that its run
// could never judge.
func Vet(p *record.Plan, o Offer) error {
	for _, rule := range rulesOf(p) {
		m := metric.Of(rule.Metric)
		if fix, ok := o.measures(p, m); !ok {
			return fmt.Errorf("unknown metric %q in Gate(%q): %sThis run has %s", m.Name, rule, fix, o.list(p))
		}
		if p.Confidence > 0 && m.Quality && !m.Mean && m.Unit != metric.Probability {
			return fmt.Errorf("%s has no interval for Confidence to use in Gate(%q): "+
				"gate on a mean such as score or diff, or drop Confidence", m.Name, rule)
		}
	}
	has := func(unit metric.Unit) bool { return Reads(p, func(m metric.Metric) bool { return m.Unit == unit }) }
	switch {
	case p.Confidence > 0 && p.Baseline == nil && !Reads(p, func(m metric.Metric) bool { return m.Mean }):
		return errors.New(`there is no gate for Confidence to apply to: add one, such as Gate("score >= 0.85")`)
	case has(metric.Probability) && !has(metric.Difference):
		return errors.New(`a gate on p alone would also pass an agent that is significantly worse: ` +
			`add Gate("diff > 0")`)
	}
	return nil
}

// measures reports whether the run can give a metric and, if not, what would.
func (o Offer) measures(p *record.Plan, m metric.Metric) (fix string, ok bool) {
	switch {
	case m.Base == "" || m.Needs == metric.ReadOnly:
		return "", false
	case m.Needs == metric.Throughput:
		return "only Benchmark with Concurrency measures it. ", o.Throughput
	case m.Needs != metric.Nothing && !p.Kind.Scored():
		return "this run scores nothing; use Eval or Compare. ", false
	case m.Part != "" && !o.Open && !slices.Contains(p.Parts, m.Part):
		return "name a scorer with score.Named. ", false
	case m.Tag != "":
		return "no case has that tag and value. ", o.HasTag(m)
	case m.Needs == metric.Trials:
		return "it needs Repeat with at least that many trials. ", m.K <= p.Trials
	case m.Needs == metric.Reference:
		return "only Compare measures it. ", p.Reference != ""
	case m.Needs == metric.Labels:
		return "it needs the option Labels. ", p.Labels != ""
	case m.Needs == metric.Classifier:
		return "", o.Open || len(o.Labels) > 0 && (m.Label == "" || o.Labels[m.Label])
	case m.Needs == metric.Reader:
		return "", o.Open || o.Readable
	}
	return "", true
}

// list names the metrics that the run is known to give.
func (o Offer) list(p *record.Plan) string {
	o.Open = false
	var names []string
	for _, base := range metric.Bases() {
		names = append(names, base, fmt.Sprint(base, p.Trials))
		for _, label := range slices.Sorted(maps.Keys(o.Labels)) {
			names = append(names, base+"["+label+"]")
		}
		for _, part := range p.Parts {
			names = append(names, base+"."+part)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, ok := o.measures(p, metric.Of(name))
		return !ok
	})
	return safetext.Clip(strings.Join(names, ", "), 1000)
}
