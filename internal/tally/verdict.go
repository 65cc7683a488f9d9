package tally

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// The rules of the gates that labtest adds to the user's.
const (
	// EveryCase applies when no other gate judges quality.
	EveryCase = "every case passes"
	// NoPanic fails a run in which an agent or a scorer panicked.
	NoPanic = "no panic"

	everyTrial = "every trial completes"
	recorded   = "every model call is recorded"
)

// judge writes the run's gates and verdict. The user's gates decide a whole run.
// Firm gates hold for any run, and alone decide one that has an excuse for not
// being judged, such as that it is partial on purpose.
func (t *Tally) judge() {
	r := t.Run
	r.Summary, r.Withheld = t.summary(), ""
	own, read := t.ownGates()
	excuse := t.excuse()
	firm := t.firmGates(read)
	r.Gates = slices.Concat(own, firm)

	deciding := r.Gates
	switch {
	case r.Regraded:
		// A wrong answer is news about the scorer here, so the every-case rule is only shown.
		deciding = slices.DeleteFunc(slices.Clone(firm), func(g record.Gate) bool { return g.Rule == EveryCase })
	case excuse != "":
		deciding = firm
	}
	r.Verdict, r.VerdictNote = weigh(deciding)
	if r.Excused = excuse != "" && r.Verdict == scenario.Pass; r.Excused {
		r.Verdict, r.VerdictNote = scenario.Inconclusive, excuse
	}
	switch {
	case r.VerdictNote == "" && !r.Race:
		r.VerdictNote = "the reference, which no gate applies to"
	case r.Verdict == scenario.Inconclusive && t.cause() != "":
		r.VerdictNote += " (" + t.cause() + ")"
	}
	if r.Race {
		t.placeInRace()
	}

	// A gate that is added later must not pass where these could not.
	r.Withheld = cmp.Or(judged(r).Withheld, excuse)
}

// excuse says why the run is no measurement although nothing is wrong with it, or
// returns "".
func (t *Tally) excuse() string {
	switch r := t.Run; {
	case t.rewrote > 0:
		return "updated: the golden files of " + explain.Plural(t.rewrote, t.unit()) + " were accepted"
	case t.WroteBaseline != "":
		return "updated: " + t.WroteBaseline
	case r.Regraded:
		return "regraded: the outputs are saved ones, and the agent was not called"
	case r.Partial() && t.ReplacesBaseline:
		return "partial: " + t.part() + "; " + r.Baseline.File + " was not updated"
	case r.Partial():
		return "partial: " + t.part()
	}
	return ""
}

// ownGates judges the gates that the user set, and returns the metrics they read.
func (t *Tally) ownGates() (gates []record.Gate, read []metric.Metric) {
	r := t.Run
	if r.Race && !t.isReference() {
		return nil, nil
	}
	for _, text := range r.Rules {
		rule, err := scenario.ParseRule(text)
		m := metric.Of(rule.Metric)
		read = append(read, m)
		switch {
		case err != nil:
			gates = append(gates, record.Gate{Rule: text, Verdict: scenario.Fail, Note: err.Error()})
		case Relative(m) && t.isReference():
		default:
			gates = append(gates, t.decidedEarly(Gate(r, rule)))
		}
	}
	if r.Changes = nil; r.Baseline != nil && !r.Partial() && t.rewrote == 0 {
		// Even when the baseline is to be replaced, this notes what moved.
		if g := t.baselineGate(); !t.ReplacesBaseline {
			gates = append(gates, t.decidedEarly(g))
		}
	}
	for _, c := range t.Checks {
		g, names := PassIf(r, c)
		reads := t.readBy(c, names)
		if read = append(read, reads...); !t.isReference() || r.Race || !slices.ContainsFunc(reads, Relative) {
			gates = append(gates, g)
		}
		t.errorsAllowed = t.errorsAllowed || t.errors() > 0 && slices.Contains(names, "errors") &&
			dependsOn(r, c, func(m scenario.Metrics) { m["errors"] = MaxCalls })
	}
	// What the run could show is up to the most certain of the means that gates rest on.
	var reaches []float64
	for _, g := range gates {
		if metric.Of(g.Metric).Mean && g.Interval != nil && r.Changes == nil {
			reaches = append(reaches, *g.Value-g.Interval.Low)
		}
	}
	if reaches != nil {
		r.Resolution = slices.Min(reaches)
	}
	return gates, read
}

// readBy returns the metrics that a function reads, given those that it asked for.
func (t *Tally) readBy(c Check, asked []string) (read []metric.Metric) {
	for _, name := range asked {
		read = append(read, metric.Of(name))
	}
	switch {
	case t.passed == t.calls || slices.ContainsFunc(read, isQuality):
	case dependsOn(t.Run, c, without(func(m metric.Metric) bool { return m.Quality && m.Tag == "" })):
		read = append(read, metric.Of("score"))
	case dependsOn(t.Run, c, without(isQuality)):
		read = append(read, metric.Of("score[?=]")) // some slice, which can be trusted to count no error
	}
	return read
}

func isQuality(m metric.Metric) bool { return m.Quality }

// firmGates returns the gates that hold whatever the user asked for.
func (t *Tally) firmGates(read []metric.Metric) (gates []record.Gate) {
	r := t.Run
	add := func(rule string, v scenario.Verdict, note string) {
		gates = append(gates, record.Gate{Rule: rule, Verdict: v, Note: note})
	}
	if t.unrecorded > 0 {
		add(recorded, scenario.Inconclusive, "a recording is missing or damaged for "+
			explain.Plural(t.unrecorded, t.unit())+": record it with LABTEST_REPLAY=record "+command(r))
	}
	if t.panics > 0 {
		add(NoPanic, scenario.Fail, explain.Plural(t.panics, t.unit())+" panicked")
	}
	if t.readTrace && !t.traced && !r.Partial() {
		add("the agent reports a trace", scenario.Inconclusive, "every trace is empty, so the agent may have "+
			"dropped its context: pass it to capture.Client() or trace.Tool or, if no tool is due, to trace.Tokens")
	}
	if g, ok := t.caseGate(read); ok {
		gates = append(gates, g)
	}
	return slices.Concat(gates, t.hopeless, r.Faults)
}

// caseGate returns the gate on wrong and errored cases that the user's gates
// leave to be judged, if there is one.
func (t *Tally) caseGate(read []metric.Metric) (g record.Gate, applies bool) {
	r := t.Run
	gated := r.Kind.Scored() && (r.Baseline != nil || r.Race || slices.ContainsFunc(read, isQuality))
	sharded := r.Partial() && r.Subset == ""
	switch {
	case t.calls == 0 && r.Partial():
		return g, false
	case t.rewrote > 0:
		g = t.incomplete()
		g.Note = "golden files were accepted, but " + g.Note
		return g, t.errors() > 0
	case t.wrong > 0 && !gated:
		return t.everyCase("with no gate on the score, every case must pass"), true
	case t.wrong > 0 && r.Subset.Chosen():
		return t.everyCase("a case chosen by " + string(r.Subset) + " must pass"), true
	case t.errors() == t.calls:
		g = t.incomplete()
		g.Provisional = sharded
		return g, true
	case sharded:
		return g, false // the errors of one shard are for the merged run to weigh
	case !gated || r.Subset.Chosen():
		return t.everyCase(""), true
	case r.Partial():
		return g, false
	}
	return t.uncounted(func(c *caseSum) bool {
		return c.first.Baseline != nil || slices.ContainsFunc(read, c.countsIn)
	})
}

// countsIn reports whether an error in the case would move a quality metric.
func (c *caseSum) countsIn(m metric.Metric) bool {
	return m.Quality && m.Covers(c.first.Tags) && (m.Base != "recall" || m.Label == c.label)
}

// uncounted returns a gate on the errors in cases that no quality gate counts, if
// there are any and no gate on errors has a say.
func (t *Tally) uncounted(counted func(*caseSum) bool) (g record.Gate, applies bool) {
	errors := 0
	for i := range t.cases {
		if c := &t.cases[i]; c.errors > 0 && !counted(c) {
			errors += c.errors
		}
	}
	allowed := t.errorsAllowed || slices.ContainsFunc(rulesOf(&t.Run.Plan), func(rule scenario.Rule) bool {
		return rule.Metric == "errors" && rule.Holds(float64(t.errors())) && !rule.Holds(unbounded)
	})
	return record.Gate{Rule: everyTrial, Verdict: scenario.Inconclusive, Note: fmt.Sprintf(
		`%s that no gate counts did not complete: mend the cause, or allow it with Gate("errors <= %d")`,
		explain.Plural(errors, t.unit()), t.errors())}, errors > 0 && !allowed
}

func (t *Tally) everyCase(why string) record.Gate {
	switch {
	case t.wrong > 0:
		return record.Gate{Rule: EveryCase, Verdict: scenario.Fail,
			Note: fmt.Sprintf("%s of %s wrong: %s", explain.Count(t.wrong), explain.Plural(t.calls, t.unit()), why)}
	case t.errors() > 0:
		return t.incomplete()
	case t.Run.Kind.Scored():
		return record.Gate{Rule: EveryCase, Verdict: scenario.Pass, Note: "every case passed"}
	}
	return record.Gate{Rule: everyTrial, Verdict: scenario.Pass, Note: "every trial succeeded"}
}

func (t *Tally) incomplete() record.Gate {
	note := fmt.Sprintf("%s of %s did not complete", explain.Count(t.errors()), explain.Plural(t.calls, t.unit()))
	if t.errors() == t.calls {
		note = "no " + t.unit() + " completed"
	}
	return record.Gate{Rule: everyTrial, Verdict: scenario.Inconclusive, Note: note}
}

// weigh returns the verdict of all gates, and the notes of those that set it. A
// missing recording leads whatever the verdict, since it may explain the rest.
func weigh(gates []record.Gate) (scenario.Verdict, string) {
	verdict := scenario.Pass
	for _, g := range gates {
		verdict = verdict.And(g.Verdict)
	}
	var notes []string
	for _, g := range gates {
		said := slices.ContainsFunc(notes, func(note string) bool { return strings.HasSuffix(note, g.Note) })
		if g.Rule == recorded {
			notes = slices.Insert(notes, 0, g.Note)
		} else if g.Verdict == verdict && !said {
			notes = append(notes, g.Note)
		}
	}
	// It has to read as a headline. The other gates get lines of their own.
	const lineBytes, failures = 120, 3
	shown, least := len(notes), 1
	if verdict == scenario.Fail {
		least = failures
	}
	for shown > least && len(strings.Join(notes[:shown], "; ")) > lineBytes {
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
	erred := func(o record.Outcome) bool { return o.Status == record.Errored && !o.Unrecorded }
	first := slices.IndexFunc(r.Cases, erred)
	if r.Stopped != "" || first < 0 || r.Excused || r.Details == nil {
		return r.Stopped
	}
	line, _, _ := strings.Cut(r.Case(first).Error, "\n")
	return "first error: " + safetext.Clip(line, 120)
}

// AddFault puts a fault among the gates of a run that has no cases to judge
// again, such as a scenario's.
func AddFault(r *record.Run, fault record.Gate) {
	own := record.Gate{Verdict: r.Verdict.And(scenario.Pass), Note: r.VerdictNote}
	r.Gates, r.Excused = append(r.Gates, fault), false
	r.Verdict, r.VerdictNote = weigh([]record.Gate{own, fault})
}

// command returns how to run a run again. Outside a test it has no name to go by.
func command(r *record.Run) string {
	if r.Name == "" {
		return "go test"
	}
	return explain.Command(&r.Plan)
}
