package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	shownCases = 3 // in the account of a run
	// Further failing subtests give only their names, and only to a program.
	shownSubtests = 3
)

// show logs the account of each run, and fails the test if one calls for it.
func (h *Host) show(runs []*record.Run, interrupted bool) {
	h.tb.Helper()
	t, subtests := h.tb.(*testing.T)
	subtests = subtests && !h.inBubble && !interrupted
	verdict := scenario.Pass
	for _, r := range runs {
		if !r.Advisory && !r.Excused {
			verdict = verdict.And(r.Verdict)
		}
	}
	const logIndent = 8
	o := explain.Options{Cases: shownCases, Width: max(explain.Columns()-logIndent, 1)}
	brief, byCase := o, slices.IndexFunc(runs, failsByCase)
	if subtests && byCase >= 0 {
		brief.Cases = 0 // the subtests show them
	}
	text := explain.Of(runs, brief).String()
	if subtests && byCase >= 0 {
		r := runs[byCase]
		worst, _ := explain.Worst(r, 1)
		text += "\nrerun one: " + explain.Rerun(&r.Plan, &r.Cases[worst[0]])
	}

	if interrupted && !testing.Verbose() {
		// The process is about to end, and the test's log with it.
		fmt.Printf("--- INTERRUPTED: %s\n    %s\n", h.plan.Name, strings.ReplaceAll(text, "\n", "\n    "))
	}
	if h.bench != nil {
		h.failBenchmark(verdict != scenario.Pass)
	}
	switch {
	case verdict == scenario.Pass:
		if h.bench == nil || testing.Verbose() || runs[0].Verdict != scenario.Pass {
			h.tb.Log(text)
		}
	case t == nil:
		if verdict == scenario.Inconclusive {
			h.markUndecided()
		}
		h.tb.Error(text)
	case verdict == scenario.Inconclusive:
		// Failing last of all shows whether anything else failed the test too.
		t.Log(text)
		t.Cleanup(func() {
			h.markUndecided()
			t.Fail()
		})
	default:
		t.Log(text)
		defer t.Fail()
	}
	if subtests {
		for _, r := range runs {
			h.showSubtests(t, r, o)
		}
	}
}

// markUndecided tells labreport that the test fails only for want of a verdict.
func (h *Host) markUndecided() {
	if h.writers != nil && !h.tb.Failed() {
		h.tb.Attr(record.UndecidedKey, "true")
	}
}

// failsByCase reports whether single wrong cases are what fails the test.
func failsByCase(r *record.Run) bool {
	return !r.Advisory && !r.Regraded && slices.ContainsFunc(r.Gates, func(g record.Gate) bool {
		return g.Rule == tally.EveryCase && g.Verdict == scenario.Fail
	})
}

// showSubtests reports as subtests the cases that fail the test, and those that
// were chosen by name and passed.
func (h *Host) showSubtests(t *testing.T, r *record.Run, opts explain.Options) {
	failing, chosen := failsByCase(r), r.Subset == record.Chosen
	if chosen && len(r.Cases) == 0 {
		t.Run("", func(*testing.T) {}) // so that go test warns that nothing matched
	}
	if !failing && !chosen {
		return
	}
	shown := 0
	for start, end := 0, 0; start < len(r.Cases); start = end {
		worst := start
		for end = start; end < len(r.Cases) && r.Cases[end].Index == r.Cases[start].Index; end++ {
			if r.Cases[worst].Status == record.Passed {
				worst = end
			}
		}
		switch o := &r.Cases[worst]; {
		case o.Status == record.Passed && chosen:
			t.Run(cmp.Or(o.Subtest, o.Name), func(*testing.T) {})
		case o.Status != record.Passed && o.Status != record.Unreached && failing:
			if shown++; shown > shownSubtests && h.writers == nil && !testing.Verbose() {
				continue
			}
			t.Run(cmp.Or(o.Subtest, o.Name), func(t *testing.T) {
				if len(r.Agents) > 1 {
					fmt.Fprintln(t.Output(), "agent", safetext.Line(r.Agent))
				}
				if shown <= shownSubtests {
					fmt.Fprintln(t.Output(), explain.Case(r, worst, opts))
				}
				t.Fail()
			})
		}
	}
}
