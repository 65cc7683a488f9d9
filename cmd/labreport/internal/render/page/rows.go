package page

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/steps"
)

// table is the data behind one table of cases, as table.js reads it.
type table struct {
	Agents    []string `json:"agents"`
	Reference *int     `json:"reference,omitzero"` // the agent whose output the others' are compared with
	Scored    bool     `json:"scored,omitzero"`
	Graded    bool     `json:"graded,omitzero"` // some score is neither 0 nor 1
	Diff      bool     `json:"diff,omitzero"`   // the agents are an old and a new run
	// Rerun is a command, split where the name of the case goes.
	Rerun   []string `json:"rerun,omitempty"`
	Clipped int      `json:"clipped,omitzero"` // calls whose text was shortened

	id   string
	runs []*record.Run
	rows []outline.Row
}

type row struct {
	Name     string    `json:"name"`
	Input    string    `json:"input,omitzero"`
	Expected string    `json:"expected,omitzero"`
	Accepted []string  `json:"accepted,omitempty"`
	Source   string    `json:"source,omitzero"`
	Tags     []string  `json:"tags,omitempty"`
	Rerun    string    `json:"rerun,omitzero"`   // where the table's does not fit
	Scores   []float64 `json:"scores,omitempty"` // where the calls are only a sample
	Flags    []int     `json:"flags"`
	Calls    []call    `json:"calls"`
}

type call struct {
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
	record.Trace
}

// Escaping < is what keeps a text from closing its script element.
var embedded = json.JoinOptions(record.JSON, jsontext.EscapeForHTML(true))

func (t *table) write(w io.Writer, budget *textBudget) error {
	const placeholder = "PlaceholderForTheNameOfACase"
	t.Rerun = strings.Split(explain.Rerun(t.plan(), &record.Outcome{Name: placeholder}), placeholder)

	if _, err := fmt.Fprintf(w, `<script type="application/json" id="%s-cases">{"rows":[`, t.id); err != nil {
		return err
	}
	for i := range t.rows {
		separator := ",\n"
		if i == 0 {
			separator = "\n"
		}
		if _, err := io.WriteString(w, separator); err != nil {
			return err
		}
		if err := json.MarshalWrite(w, t.row(&t.rows[i], budget), embedded); err != nil {
			return err
		}
	}
	// The rest comes last because the rows decide some of it.
	rest, err := json.Marshal(t, embedded)
	if err == nil {
		_, err = fmt.Fprintf(w, "],\n%s</script>\n", rest[1:])
	}
	return err
}

// plan returns the plan whose command reruns a case: the newest, in a diff.
func (t *table) plan() *record.Plan { return &t.runs[len(t.runs)-1].Plan }

func (t *table) row(from *outline.Row, budget *textBudget) *row {
	r := &row{Name: line(from.Name)}
	var first *record.Case // the first call with text, which speaks for the row
	var differs outline.Flags
	for agent, side := range from.Sides {
		for trial, i := range side.Calls {
			whole := t.runs[agent].Case(i)
			c, leads := whole, first == nil || first.Input == "" && first.Expected == "" && whole.Input+whole.Expected != ""
			ownExpected := leads || c.Expected != first.Expected && c.Expected != ""
			if leads {
				first = &whole
			} else {
				c.Input, c.Source, c.Accepted = "", "", nil
			}
			if !ownExpected {
				c.Expected = ""
			}
			if !t.Scored && trial == 0 && whole.Actual != first.Actual {
				differs = outline.Differs
			}
			if budget.fit(&c.Detail, from) {
				t.Clipped++
			}
			made := newCall(agent, &c)
			if leads {
				t.describe(r, &c)
			} else if ownExpected {
				made.Expected = &c.Expected
			}
			r.Calls = append(r.Calls, made)
		}
	}
	for _, side := range from.Sides {
		r.Flags = append(r.Flags, int(side.Flags|differs))
		t.Graded = t.Graded || side.Score != 0 && side.Score != 1
		if t.Diff {
			r.Scores = append(r.Scores, side.Score)
		}
	}
	return r
}

// describe fills in what all calls of a row share.
func (t *table) describe(r *row, c *record.Case) {
	r.Input, r.Expected, r.Accepted, r.Source, r.Tags = c.Input, c.Expected, c.Accepted, c.Source, pairs(c.Tags)
	if command := explain.Rerun(t.plan(), &c.Outcome); command != strings.Join(t.Rerun, r.Name) {
		r.Rerun = command
	}
}

func newCall(agent int, c *record.Case) call {
	made := call{
		Agent: agent, Trial: c.Trial, Status: c.Status.String(), Score: c.Score,
		Actual: c.Actual, Reason: c.Reason, Error: c.Error, Facts: factsOf(&c.Extra), Trace: c.Trace,
	}
	made.Accepted = nil
	made.ToolCalls, made.Documents = steps.ToolCalls(c.Steps), steps.Documents(c.Steps)
	made.Turns, _ = steps.Turns(c.Steps)
	if c.Answered {
		made.MS = float32(min(max(c.LatencyMS, 0), math.MaxFloat32))
	}
	return made
}

// factsOf lists what else is known of a call, in a few words each.
func factsOf(e *record.Extra) []string {
	var facts []string
	add := func(when bool, fact string) {
		if when {
			facts = append(facts, fact)
		}
	}
	if e.Baseline != nil {
		add(true, "baseline "+outline.Metric("score", *e.Baseline))
	}
	if len(e.Parts) > 0 {
		for _, name := range slices.Sorted(maps.Keys(e.Parts)) {
			add(true, line(name)+" "+outline.Metric("score", e.Parts[name]))
		}
	}
	if e.FirstTokenMS != nil {
		add(true, "first token "+outline.Metric("latency_avg_ms", *e.FirstTokenMS))
	}
	spent := func(who string, u *record.Usage) {
		if u != nil {
			add(u.HasTokens, who+explain.Count(u.TokensIn)+" tokens in, "+explain.Count(u.TokensOut)+" out")
			add(u.HasCost, who+outline.Metric("cost_usd", u.CostUSD))
			add(u.Incomplete, who+"usage partly unknown")
		}
	}
	spent("", e.Usage)
	spent("judge: ", e.JudgeUsage)
	add(e.Readable != nil && !*e.Readable, "no readable answer")
	add(e.Changed, "changed since the baseline")
	add(e.Replayed, "replayed")
	add(e.Reused, "reused")
	add(e.Updated, "expectation rewritten")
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
