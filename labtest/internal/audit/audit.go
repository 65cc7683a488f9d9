// Package audit tests an eval, by putting stand-ins in the agent's place. Lazy
// ones must miss its gates, and one that gives the expected answers must meet them.
//
// Each stand-in has a run of the engine to itself, which nobody else sees. What
// is reported is one run of the kind [record.Audit], with a gate for each fault.
package audit

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

// Spec is an eval with no agent.
type Spec struct {
	engine.Spec
	// In and Out are the types of a question and of its answer.
	In, Out reflect.Type
	// Answers returns the right answers to each question of a case.
	Answers func(score.Sample[any, any]) [][]any
	// Ask puts the questions of a case to a stand-in, and returns the output.
	Ask func(ctx context.Context, input any, reply Reply) (any, error)
	// LazyOnly leaves out the stand-in that gives the expected answers.
	LazyOnly bool
}

// An Audit is ready to run.
type Audit struct {
	spec     Spec
	around   engine.Surroundings
	updating bool // baselines are being written
	scorer   *watched
	key      answerKey
	leftOut  []string // the gates that say nothing of a stand-in
}

// New checks the eval as the engine would. An error is misuse, and names the fix.
func New(ctx context.Context, spec Spec, around engine.Surroundings) (*Audit, error) {
	a := &Audit{spec: spec, updating: around.Settings.UpdateBaseline}
	// Nothing that writes, resumes, regrades or picks cases may reach a stand-in.
	a.around = engine.Surroundings{
		Plan:     around.Plan,
		Settings: settings.Settings{Concurrency: around.Settings.Concurrency},
	}
	a.around.Plan.Binary = ""
	if err := a.chooseGates(); err != nil {
		return nil, err
	}
	a.scorer = &watched{inner: spec.Scorer, checked: func(s score.Sample[any, any]) {
		a.key.add(s.Name, spec.Answers(s))
	}}
	a.spec.Scorer = a.scorer
	_, err := a.engine(ctx, standIn{name: nothing})
	a.scorer.checked = nil
	return a, err
}

// chooseGates keeps the gates that a stand-in can be held to.
func (a *Audit) chooseGates() error {
	o := &a.spec.Options
	o.Advisory, o.Warmup, o.StopEarly, o.Labels = false, 0, false, ""
	if o.UpTo {
		o.UpTo, o.Trials = false, 1
	}
	rules, gated, lost := o.Rules, len(o.Checks) > 0, false // whether a gate on quality is kept, and left out
	o.Rules = nil
	for _, text := range rules {
		rule, _ := scenario.ParseRule(text)
		switch m := metric.Of(rule.Metric); {
		case m.Needs == metric.Reference || m.Needs == metric.Labels:
			a.leftOut, lost = append(a.leftOut, text), true
		case m.Quality || m.Base == "" || !aboutWork(m):
			o.Rules, gated = append(o.Rules, text), gated || m.Quality
		case !rule.Holds(0): // any other, a stand-in would meet
			a.leftOut = append(a.leftOut, text)
		}
	}
	// The default baseline is named after a test, and may be another eval's.
	if o.Margin != nil && o.BaselineFile == "" {
		o.Margin, a.leftOut, lost = nil, append(a.leftOut, "NoRegression"), true
	}
	if gated || o.Margin != nil || !lost {
		return nil
	}
	fix := `add a gate such as Gate("score >= 0.85")`
	if slices.Contains(a.leftOut, "NoRegression") {
		fix = "name the eval's baseline with BaselineFile, which Audit only reads, or " + fix
	}
	return errors.New("Audit cannot hold a stand-in to " + record.List(a.leftOut) + ", and has no other gate: " + fix)
}

// aboutWork reports whether a metric is about the time, money or steps that an
// agent takes. A stand-in takes none.
func aboutWork(m metric.Metric) bool {
	return !slices.Contains([]string{"cases", "calls", "errors", "unreadable"}, m.Base)
}

func (a *Audit) engine(ctx context.Context, s standIn) (*engine.Engine, error) {
	spec := a.spec.Spec
	spec.Kind = record.Eval
	spec.Agents = []engine.Agent{{Name: s.name, Answer: func(ctx context.Context, input any) (any, error) {
		// Left unsaid, these would be unknown, and look like a dropped context.
		trace.Tokens(ctx, 0, 0)
		trace.Cost(ctx, 0)
		trace.FirstToken(ctx)
		return a.spec.Ask(ctx, input, s.reply)
	}}}
	return engine.New(ctx, spec, a.around)
}

// Run runs the stand-ins, concludes the audit's own run, and returns theirs.
func (a *Audit) Run(ctx context.Context, run *record.Run) (results []engine.Result, err error) {
	// The agent made none of its model calls, so their recordings only look stale.
	scope.Unfinished.Add(1)
	var f findings
	for _, s := range a.key.lazy(a.spec.In, a.spec.Out) {
		result, err := a.try(ctx, s)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
		if f.addLazy(s, result.Run); result.Run.Stopped != "" {
			a.conclude(run, f)
			return results, nil
		}
	}

	if f.noRight = a.whyNoRight(); f.noRight == "" {
		s := a.key.right(a.spec.Out)
		a.scorer.probing = true
		result, err := a.try(ctx, s)
		if err != nil {
			return nil, err
		}
		if result.Run.Verdict != scenario.Pass {
			f.noRight = cmp.Or(a.whyNoRight(), a.whyRightMayMiss())
		}
		if f.noRight == "" {
			results = append(results, result)
			f.addRight(s, result.Run, a.scorer.open)
		}
	}
	a.conclude(run, f)
	return results, nil
}

func (a *Audit) try(ctx context.Context, s standIn) (engine.Result, error) {
	e, err := a.engine(ctx, s)
	if err != nil {
		return engine.Result{}, err
	}
	e.Start(ctx)
	e.Pass()
	result := e.Finish()[0]

	// A budget is for the whole audit. A limit of 0 would be none.
	o, spent := &a.spec.Options, func(name string) float64 { x, _ := result.Run.Number(name); return x }
	if o.TokenBudget > 0 {
		o.TokenBudget = max(1, o.TokenBudget-int(spent("judge_tokens_in")+spent("judge_tokens_out")))
	}
	if o.CostBudget > 0 {
		o.CostBudget = max(1e-9, o.CostBudget-spent("judge_cost_usd"))
	}
	return result, nil
}

// whyNoRight says why the expected answers could not meet the gates of a sound
// eval, or returns "".
func (a *Audit) whyNoRight() string {
	switch {
	case a.spec.LazyOnly:
		return "of LazyOnly"
	case a.scorer.readTrace.Load():
		return "the scorer reads the trace"
	case a.key.blankCases > 0:
		return "not every case has one"
	}
	return ""
}

// whyRightMayMiss is whyNoRight for what only may matter, and so is worth a try.
func (a *Audit) whyRightMayMiss() string {
	switch {
	case a.spec.Setup != nil:
		return "it leaves the world as it was"
	case a.key.blankTurns > 0:
		return "not every turn has one"
	}
	return ""
}
