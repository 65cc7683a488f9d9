package host

import (
	"errors"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/labtest/internal/audit"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/internal/subtest"
	"github.com/golabtest/go-labtest/scenario"
)

// Audit is [Host.Run] for an audit. It returns the stand-ins' results and the
// audit's verdict.
func (h *Host) Audit(spec audit.Spec) ([]engine.Result, scenario.Verdict) {
	h.tb.Helper()
	a, err := audit.New(h.ctx, spec, engine.Surroundings{Plan: h.plan, Settings: h.settings})
	if h.bench != nil {
		err = errors.New("an audit has nothing to time: call Audit in a TestXxx function")
	}
	if err != nil {
		h.Refuse(err)
		return nil, scenario.Inconclusive
	}
	mask := secret.NewMasker().Mask
	run := &record.Run{Plan: h.plan}
	run.Kind, run.Agent, run.Advisory, run.Tags = record.Audit, "audit", spec.Advisory, deep.MapStrings(spec.Tags, mask)
	var results []engine.Result
	h.runWhole(run, func() {
		h.tb.Helper()
		if subtest.NewFilter(run.Name, settings.Flag("test.run"), settings.Flag("test.skip")).Selective() {
			run.Verdict, run.Excused = scenario.Inconclusive, true
			run.VerdictNote = "partial: -run or -skip picks among the cases, and an audit needs them all"
		} else if results, err = a.Run(h.ctx, run); err != nil {
			h.Refuse(err)
		}
	})
	run.Result = deep.MapStrings(run.Result, mask)
	h.finish(run)
	return results, run.Verdict
}
