package tally

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// Offer is what a run's dataset, scorer and options add to the usual metrics.
type Offer struct {
	Slices     map[string]bool // by SliceName
	Labels     map[string]bool // those expected, if the scorer classifies
	AnyLabel   bool            // there may be more labels than those
	Readable   bool
	Throughput bool
}

var relatives = []string{"diff", "diff_low", "diff_high", "wins", "losses", "p"}

// relative reports whether a metric measures a run against the reference.
func relative(metric string) bool { return slices.Contains(relatives, metric) }

// Relative reports whether any of the rules is against the reference.
func Relative(rules []string) bool {
	return slices.ContainsFunc(rules, func(text string) bool {
		rule, _ := scenario.ParseRule(text)
		return relative(rule.Metric)
	})
}

// judgesQuality reports whether a rule on the metric makes wrong answers data.
func judgesQuality(metric string) bool {
	return explain.Share(metric) || relative(metric) || metric == "passed" || metric == "kappa"
}

func hasInterval(metric string) bool {
	return metric == "diff" || metric == "score" || strings.HasPrefix(metric, "score.") || strings.HasPrefix(metric, "score[") ||
		strings.HasPrefix(metric, "pass") && metric != "passed"
}

// Vet returns an error that names the fix if a plan has a rule that its run
// could never judge.
func Vet(p *record.Plan, o Offer) error {
	known := o.metrics(p)
	var metrics []string
	for _, text := range p.Rules {
		rule, err := scenario.ParseRule(text)
		if err != nil {
			return err
		}
		name := rule.Metric
		metrics = append(metrics, name)
		family, _, byLabel := strings.Cut(name, "[")
		byLabel = byLabel && family != "score" && o.AnyLabel && o.Labels != nil && explain.Share(name)
		if !byLabel && !slices.Contains(known, name) {
			return fmt.Errorf("unknown metric %q in Gate(%q): %s", name, text, hint(name, known))
		}
		if p.Confidence > 0 && judgesQuality(name) && !hasInterval(name) && name != "p" {
			return fmt.Errorf("%s has no interval for Confidence to use in Gate(%q): gate on a mean such as score or diff, or drop Confidence", name, text)
		}
	}
	if p.Confidence > 0 && p.Baseline == nil && !slices.ContainsFunc(metrics, hasInterval) {
		return errors.New(`there is no gate for Confidence to apply to: add one, such as Gate("score >= 0.85")`)
	}
	if slices.Contains(metrics, "p") && !slices.ContainsFunc(metrics, func(m string) bool { return strings.HasPrefix(m, "diff") }) {
		return errors.New(`a gate on p alone would also pass an agent that is significantly worse: add Gate("diff > 0")`)
	}
	return nil
}

func (o Offer) metrics(p *record.Plan) []string {
	var names []string
	if p.Kind.Scored() {
		names = append(names, "score", "score_low", "score_high", "pass_rate", "passed")
		for _, part := range p.Parts {
			names = append(names, "score."+part)
		}
		for k := 1; k <= p.Trials; k++ {
			names = append(names, fmt.Sprint("pass@", k), fmt.Sprint("pass^", k))
		}
		names = append(names, slices.Sorted(maps.Keys(o.Slices))...)
		names = append(names, "judge_tokens_in", "judge_tokens_out", "judge_cost_usd")
	}
	if p.Kind == record.Compare {
		names = append(names, relatives...)
	}
	if o.Labels != nil {
		names = append(names, "accuracy", "kappa", "macro_precision", "macro_recall", "macro_f1")
		for _, label := range slices.Sorted(maps.Keys(o.Labels)) {
			names = append(names, "precision["+label+"]", "recall["+label+"]", "f1["+label+"]")
		}
	}
	if o.Readable {
		names = append(names, "unreadable")
	}
	if o.Throughput {
		names = append(names, "calls_per_s")
	}
	names = append(names, "cases", "calls", "errors", "tokens_in", "tokens_out", "cost_usd")
	for _, prefix := range []string{"latency_", "first_token_"} {
		for _, what := range []string{"avg", "min", "max", "p50", "p95", "p99"} {
			names = append(names, prefix+what+"_ms")
		}
	}
	return names
}

func hint(name string, known []string) string {
	var fix string
	switch {
	case !slices.Contains(known, "score") && judgesQuality(name):
		fix = "this run scores nothing; use Eval or Compare. "
	case strings.HasPrefix(name, "score."):
		fix = "name a scorer with score.Named. "
	case strings.HasPrefix(name, "score["):
		fix = "no case has that tag and value. "
	case strings.HasPrefix(name, "pass@") || strings.HasPrefix(name, "pass^"):
		fix = "it needs Repeat with at least that many trials. "
	case relative(name):
		fix = "only Compare measures it. "
	case name == "calls_per_s":
		fix = "only Benchmark with Concurrency measures it. "
	}
	return fix + "This run has " + safetext.Clip(strings.Join(known, ", "), 1000)
}
