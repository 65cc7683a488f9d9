package tally

import (
	"fmt"
	"strings"

	"github.com/golabtest/go-labtest/internal/text/explain"
)

// unit is the word for what the run counts.
func (t *Tally) unit() string {
	if t.calls == len(t.cases) && t.Run.Kind.Scored() {
		return "case"
	}
	return "trial"
}

// summary gives the counts behind the means, and what the run spent.
func (t *Tally) summary() string {
	r, errors := t.Run, explain.Plural(t.errors(), "error")
	if t.calls == 0 {
		return ""
	}
	var parts []string
	times := func(prefix, metric string, which ...string) {
		var words []string
		for _, what := range which {
			if ms, ok := r.Number(metric + "_" + what + "_ms"); ok {
				words = append(words, what+" "+explain.Millis(ms))
			}
		}
		if words != nil {
			parts = append(parts, prefix+strings.Join(words, ", "))
		}
	}
	if r.Kind.Scored() {
		all, wrong := explain.Count(t.calls), explain.Count(t.wrong)+" wrong"
		if t.unit() == "trial" {
			all += " trials of " + explain.Plural(len(t.cases), "case")
		}
		if t.unreadable > 0 {
			wrong += " (" + explain.Count(t.unreadable) + " with no readable answer)"
		}
		parts = append(parts, fmt.Sprintf("%s of %s passed, %s, %s", explain.Count(t.passed), all, wrong, errors))
		times("", "latency", "p95")
	} else {
		parts = append(parts, explain.Plural(t.calls, "trial")+", "+errors)
		times("", "latency", "avg", "min", "p50", "p95", "p99", "max")
		times("first token ", "first_token", "p50", "p95")
	}
	if rate, ok := r.Number("calls_per_s"); ok {
		parts = append(parts, explain.Number("", rate)+" trials/s")
	}
	for _, s := range []struct {
		who string
		spending
	}{{"", t.usage}, {"judge ", t.judgeUsage}} {
		var words []string
		if s.hasTokens {
			words = append(words, explain.Plural(s.in+s.out, "token"))
		}
		if s.hasCost {
			words = append(words, "$"+explain.Number("", s.cost.Total()))
		}
		if s.incomplete {
			s.who += "at least "
		}
		if words != nil {
			parts = append(parts, s.who+strings.Join(words, ", "))
		}
	}
	if r.Labels != "" && !r.Partial() {
		parts = append(parts, corrected(r).String())
	}
	return strings.Join(parts, "; ")
}
