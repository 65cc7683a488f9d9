package page

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// A row is one case. Its first five fields are enough to filter and sort by, and
// are all that a served page holds until the row is drawn.
type row struct {
	Name   string    `json:"name"`
	Tags   []string  `json:"tags,omitempty"`
	Flags  []int     `json:"flags"`            // for each agent
	Scores []float64 `json:"scores,omitempty"` // the mean for each agent, or -1 where it has no trial
	MS     float32   `json:"ms,omitzero"`      // the mean latency

	Input    string   `json:"input,omitzero"`
	Expected string   `json:"expected,omitzero"`
	Accepted []string `json:"accepted,omitempty"`
	Source   string   `json:"source,omitzero"`
	Rerun    string   `json:"rerun,omitzero"` // where the table's does not fit
	Trials   []trial  `json:"trials,omitempty"`
}

type trial struct {
	Agent    int      `json:"agent,omitzero"`
	Trial    int      `json:"trial,omitzero"`
	Status   string   `json:"status"`
	Score    float64  `json:"score,omitzero"`
	MS       float32  `json:"ms,omitzero"`
	Expected *string  `json:"expected,omitzero"` // where it is not the row's
	Actual   string   `json:"actual,omitzero"`
	Reason   string   `json:"reason,omitzero"`
	Error    string   `json:"error,omitzero"`
	Facts    []string `json:"facts,omitempty"`
	Clipped  bool     `json:"clipped,omitzero"` // some text is shortened

	Steps     []steps.Step `json:"steps,omitempty"`
	Digests   []uint32     `json:"digests,omitempty"` // of each step, where there is another trial to compare
	WrongStep int          `json:"wrong_step,omitzero"`
	WrongTurn int          `json:"wrong_turn,omitzero"`
	Media     []string     `json:"media,omitempty"`
}

func millis(ms float64) float32 { return float32(min(max(ms, 0), math.MaxFloat32)) }

// brief returns a row without its text.
func (t *table) brief(from *outline.Row) *row {
	r := &row{Name: line(from.Name)}
	differs, answers, total := t.differs(from), 0, 0.0
	for agent, side := range from.Sides {
		r.Flags = append(r.Flags, int(side.Flags|differs))
		if len(side.Calls) == 0 {
			side.Score = -1
		}
		if t.Scored {
			r.Scores = append(r.Scores, side.Score)
		}
		for _, i := range side.Calls {
			o := &t.runs[agent].Cases[i]
			if r.Tags == nil {
				r.Tags = pairs(o.Tags)
			}
			if o.Answered && !o.Untimed {
				answers, total = answers+1, total+o.LatencyMS
			}
		}
	}
	r.MS = millis(total / float64(max(1, answers)))
	return r
}

// differs compares the first outputs of agents that nothing scored.
func (t *table) differs(from *outline.Row) outline.Flags {
	if t.Scored || len(t.runs) < 2 {
		return 0
	}
	outputs := map[string]bool{}
	for agent, side := range from.Sides {
		if len(side.Calls) > 0 {
			outputs[t.runs[agent].Case(side.Calls[0]).Actual] = true
		}
	}
	if len(outputs) > 1 {
		return outline.Differs
	}
	return 0
}

// row returns a whole row, and notes the files that it holds.
func (t *table) row(from *outline.Row, budget *textBudget, files *media) *row {
	r := t.brief(from)
	several := len(from.Sides) > 1 || len(from.Sides[0].Calls) > 1
	var expected string
	described := false // by a trial with text: one that was never reached has none
	for agent, side := range from.Sides {
		for _, i := range side.Calls {
			c := t.runs[agent].Case(i)
			leads := !described
			ownExpected := !leads && c.Expected != expected && c.Expected != ""
			if leads {
				expected, described = c.Expected, c.Input+c.Expected != ""
			} else {
				c.Input, c.Source, c.Accepted = "", "", nil
			}
			if !leads && !ownExpected {
				c.Expected = ""
			}
			var digests []uint32
			if several {
				digests = digestsOf(c.Steps) // before any text is shortened
			}
			held := files.note(c.Media)
			clipped := budget.fit(&c.Detail, from)
			made := newTrial(agent, &c)
			made.Digests, made.Clipped, made.Media = digests, clipped, held
			if leads {
				t.describe(r, &c)
			} else if ownExpected {
				made.Expected = &c.Expected
			}
			r.Trials = append(r.Trials, made)
		}
	}
	return r
}

// describe fills in what all trials of a row share.
func (t *table) describe(r *row, c *record.Case) {
	r.Input, r.Expected, r.Accepted, r.Source = c.Input, c.Expected, c.Accepted, c.Source
	// The table's command serves for a name that needs no quoting.
	if name := cmp.Or(c.Subtest, c.Name); regexp.QuoteMeta(name) != r.Name || strings.Contains(name, "'") {
		r.Rerun = explain.Rerun(t.plan(), &c.Outcome)
	}
}

func newTrial(agent int, c *record.Case) trial {
	made := trial{
		Agent: agent, Trial: c.Trial, Status: c.Status.String(), Score: c.Score,
		Actual: c.Actual, Reason: c.Reason, Error: c.Error, Facts: factsOf(&c.Extra),
		Steps: c.Steps, WrongStep: c.WrongStep, WrongTurn: c.WrongTurn,
	}
	if c.Answered && !c.Untimed {
		made.MS = millis(c.LatencyMS)
	}
	return made
}

// digestsOf hashes what each step did. It leaves out times, tokens, the model's
// name and the prompt, or two agents would always part at their first step.
func digestsOf(list []steps.Step) (digests []uint32) {
	for _, s := range list {
		arguments := jsontext.Value(s.Arguments)
		// Neither the order of keys nor spaces are a difference.
		if arguments.Format(jsontext.ReorderRawObjects(true)) != nil {
			arguments = jsontext.Value(s.Arguments)
		}
		did := fmt.Appendf(nil, "%q %q %q %q %t %q", s.Kind, arguments, s.Result, s.Error, s.NoResult, s.Documents)
		if s.Kind != steps.Model {
			did = fmt.Appendf(did, " %q", s.Name)
		}
		if s.Model != nil && s.Model.Reply != nil {
			did = fmt.Appendf(did, " %q", s.Model.Reply.Text)
		}
		if s.Turn != nil {
			did = fmt.Appendf(did, " %q", *s.Turn)
		}
		digests = append(digests, crc32.ChecksumIEEE(did))
	}
	return digests
}

// factsOf lists what else is known of a trial, in a few words each.
func factsOf(e *record.Extra) (facts explain.Phrases) {
	if e.Baseline != nil {
		facts = append(facts, "baseline "+explain.Metric("score", *e.Baseline))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Parts)) {
		facts = append(facts, line(name)+" "+explain.Metric("score", e.Parts[name]))
	}
	for _, name := range e.Skipped {
		facts = append(facts, line(name)+" does not apply")
	}
	if e.FirstTokenMS != nil {
		facts = append(facts, "first token "+explain.Metric("latency_avg_ms", *e.FirstTokenMS))
	}
	spent := func(who string, u *record.Usage) {
		if u != nil {
			facts.Add(u.HasTokens, who+explain.Count(u.TokensIn)+" tokens in, "+explain.Count(u.TokensOut)+" out")
			facts.Add(u.HasCost, who+explain.Metric("cost_usd", u.CostUSD))
			facts.Add(u.Incomplete, who+"usage partly unknown")
		}
	}
	spent("", e.Usage)
	spent("judge: ", e.JudgeUsage)
	facts.Add(e.Readable != nil && !*e.Readable, "no readable answer")
	facts.Add(e.Changed, "changed since the baseline")
	facts.Add(e.Replayed, "replayed")
	facts.Add(e.Unrecorded, "no recording")
	facts.Add(e.Reused, "reused")
	facts.Add(e.Updated, "expectation rewritten")
	return facts
}

// pairs returns tags as key=value, in order.
func pairs(tags map[string]string) []string {
	var list []string
	for key, value := range tags {
		list = append(list, line(key+"="+value))
	}
	slices.Sort(list)
	return list
}
