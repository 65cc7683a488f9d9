package tally

import (
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// EveryCase is the rule of the gate that applies when no other judges quality.
const EveryCase = "every case passes"

func (t *Tally) judge() {
	r := t.Run
	r.Gates, r.Changes, r.Excused = nil, nil, false
	r.Summary = t.summary()

	gated := len(t.Checks) > 0 || r.Baseline != nil
	for _, text := range r.Rules {
		rule, err := scenario.ParseRule(text)
		gated = gated || judgesQuality(rule.Metric)
		switch verdict, early := t.Decided[text]; {
		case err != nil:
			r.Gates = append(r.Gates, record.Gate{Rule: text, Verdict: scenario.Fail, Note: err.Error()})
		case relative(rule.Metric) && t.isReference():
		case early:
			r.Gates = append(r.Gates, t.earlyGate(rule, verdict))
		default:
			r.Gates = append(r.Gates, Gate(r, rule))
		}
	}
	if r.Baseline != nil && !r.Partial() && t.Updated == "" && t.rewrote == 0 {
		r.Gates = append(r.Gates, t.baselineGate())
	}
	for _, c := range t.Checks {
		r.Gates = append(r.Gates, PassIf(r, c))
	}

	if t.readTrace && !t.traced {
		r.Gates = append(r.Gates, record.Gate{Rule: "the agent reports a trace", Verdict: scenario.Inconclusive,
			Note: "every trace is empty, so the agent may have dropped its context: pass it to trace.Tool or, if no tool is due, to trace.Tokens"})
	}

	// The gates that count even on a part of the cases.
	var firm []record.Gate
	if t.panics > 0 {
		firm = append(firm, record.Gate{Rule: "no panic", Verdict: scenario.Fail, Note: explain.Plural(t.panics, "call") + " panicked"})
	}
	updated := t.Updated
	if t.rewrote > 0 {
		updated = "the golden files of " + explain.Plural(t.rewrote, "call") + " were accepted"
	}
	switch every := t.everyCase(gated); {
	case updated != "":
		if t.errors() > 0 {
			firm = append(firm, t.incomplete(updated+", but "))
		}
	case r.Shard != nil && r.Partial() && r.Subset == "" && (gated || every.Verdict != scenario.Fail):
		// Errors in one shard are for the merged run to weigh.
	case t.calls == 0 && r.Partial():
	case !gated || !r.Kind.Scored() || r.Subset == record.Chosen:
		firm = append(firm, every)
	case t.errors() == t.calls:
		firm = append(firm, t.incomplete(""))
	}
	r.Gates = append(r.Gates, firm...)

	if updated == "" && !r.Partial() {
		r.Verdict, r.VerdictNote = weigh(r.Gates)
	} else if r.Verdict, r.VerdictNote = weigh(firm); r.Verdict == scenario.Pass {
		r.Verdict, r.Excused = scenario.Inconclusive, true
		r.VerdictNote = "updated: " + updated
		if updated == "" {
			r.VerdictNote = "partial: " + t.part()
		}
	}
	if r.VerdictNote == "" {
		r.VerdictNote = "the reference, which no gate applies to"
	}
	if r.Verdict == scenario.Inconclusive {
		if cause := t.cause(); cause != "" {
			r.VerdictNote += " (" + cause + ")"
		}
	}
}

// weigh returns the verdict of all gates, and the notes of those that set it.
func weigh(gates []record.Gate) (scenario.Verdict, string) {
	verdict := scenario.Pass
	for _, g := range gates {
		verdict = verdict.And(g.Verdict)
	}
	var notes []string
	for _, g := range gates {
		if g.Verdict == verdict && !slices.Contains(notes, g.Note) {
			notes = append(notes, g.Note)
		}
	}
	// It has to read as a headline. The other gates get lines of their own.
	const lineBytes, failures = 120, 3
	shown := len(notes)
	for shown > 1 && len(strings.Join(notes[:shown], "; ")) > lineBytes && (verdict != scenario.Fail || shown > failures) {
		shown--
	}
	if more := len(notes) - shown; more > 0 {
		notes = append(notes[:shown], "and "+explain.Plural(more, "more gate"))
	}
	return verdict, strings.Join(notes, "; ")
}

// cause returns what most likely left a run inconclusive, or "".
func (t *Tally) cause() string {
	r := t.Run
	first := slices.IndexFunc(r.Cases, func(o record.Outcome) bool { return o.Status == record.Errored })
	if r.Stopped != "" || first < 0 || r.Excused || r.Details == nil {
		return r.Stopped
	}
	line, _, _ := strings.Cut(r.Case(first).Error, "\n")
	return "first error: " + safetext.Clip(line, 120)
}

func (t *Tally) incomplete(prefix string) record.Gate {
	note := fmt.Sprintf("%s of %s did not complete", explain.Count(t.errors()), explain.Plural(t.calls, t.unit()))
	if t.errors() == t.calls {
		note = "no " + t.unit() + " completed"
	}
	return record.Gate{Rule: "every call completes", Verdict: scenario.Inconclusive, Note: prefix + note}
}

func (t *Tally) everyCase(gated bool) record.Gate {
	g := record.Gate{Rule: EveryCase, Verdict: scenario.Pass}
	switch all := explain.Plural(t.calls, t.unit()); {
	case t.wrong > 0:
		why := "with no gate on the score, every case must pass"
		if gated {
			why = "a case chosen by name must pass"
		}
		g.Verdict, g.Note = scenario.Fail, fmt.Sprintf("%s of %s wrong: %s", explain.Count(t.wrong), all, why)
	case t.errors() > 0 || t.calls == 0:
		return t.incomplete("")
	case t.Run.Kind.Scored():
		g.Note = "every case passed"
	default:
		g.Rule, g.Note = "every call completes", "every call succeeded"
	}
	return g
}

func (t *Tally) part() string {
	r := t.Run
	if r.Shard.Elsewhere() {
		return fmt.Sprintf("it cannot be split, and shard %d/%d runs it", r.Shard.Owner, r.Shard.Count)
	}
	cases := explain.Count(len(t.cases)) + " of " + explain.Plural(r.Total, "case")
	if r.Subset != "" {
		return fmt.Sprintf("%s leaves %s", r.Subset, cases)
	}
	return fmt.Sprintf("shard %d/%d has %s; labreport judges the shards together", r.Shard.Index, r.Shard.Count, cases)
}

func (t *Tally) unit() string {
	if t.calls == len(t.cases) && t.Run.Kind.Scored() {
		return "case"
	}
	return "call"
}

// summary gives the counts behind the means, and what the run spent.
func (t *Tally) summary() string {
	r, errors := t.Run, explain.Plural(t.errors(), "error")
	if t.calls == 0 {
		return ""
	}
	measured := func(name string) (float64, bool) {
		_, ok := r.Metrics[name]
		return r.Metrics.Float(name), ok
	}
	var parts []string
	times := func(prefix, metric string, which ...string) {
		var words []string
		for _, what := range which {
			if ms, ok := measured(metric + "_" + what + "_ms"); ok {
				words = append(words, what+" "+explain.Millis(ms))
			}
		}
		if words != nil {
			parts = append(parts, prefix+strings.Join(words, ", "))
		}
	}
	if r.Kind.Scored() {
		all, wrong := explain.Count(t.calls), explain.Count(t.wrong)+" wrong"
		if t.unit() == "call" {
			all += " calls to " + explain.Plural(len(t.cases), "case")
		}
		if t.unreadable > 0 {
			wrong += " (" + explain.Count(t.unreadable) + " with no readable answer)"
		}
		parts = append(parts, fmt.Sprintf("%s of %s passed, %s, %s", explain.Count(t.passed), all, wrong, errors))
		times("", "latency", "p95")
	} else {
		parts = append(parts, explain.Plural(t.calls, "call")+", "+errors)
		times("", "latency", "avg", "min", "p50", "p95", "p99", "max")
		times("first token ", "first_token", "p50", "p95")
	}
	if rate, ok := measured("calls_per_s"); ok {
		parts = append(parts, explain.Number("", rate)+" calls/s")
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
	return strings.Join(parts, "; ")
}
