package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// A Standing is the runs of a comparison or a race as one table.
type Standing struct {
	Account               // with no details
	Runs    []*record.Run // best first
	// Rows has the names of the columns and then a row for each of Runs. The agent
	// comes first, and what is wrong with it last. A column may be empty.
	Rows [][]string
	// Notes holds the reasons that are too long for the table.
	Notes []string
}

// Compare ranks the runs of one comparison.
func Compare(runs []*record.Run) Standing {
	s := Standing{Runs: slices.Clone(runs)}
	slices.SortStableFunc(s.Runs, func(a, b *record.Run) int {
		return cmp.Or(cmp.Compare(lasted(b), lasted(a)),
			cmp.Compare(b.Metrics.Float("score"), a.Metrics.Float("score")))
	})
	best := s.Runs[0]
	s.Verdict, s.Advisory = scenario.Pass, !slices.ContainsFunc(runs, (*record.Run).Counts)
	s.Rows = [][]string{{"agent", "score", "against " + safetext.Line(best.Reference), pLabel(best), "p95", "cost", ""}}

	var resolution float64
	var phrases, notes []string
	agents := map[string][]string{} // by note, so that one which they share is said once
	for _, r := range s.Runs {
		if r.Counts() || s.Advisory {
			s.Verdict = s.Verdict.And(r.Verdict)
		}
		if r.Dropped == nil && (r.Race || r.Agent != r.Reference) {
			resolution = max(resolution, r.Resolution)
		}
		for _, phrase := range append(notApplicable(r), Circumstances(r)...) {
			if !slices.Contains(phrases, phrase) {
				phrases = append(phrases, phrase)
			}
		}
		short, long := objections(r)
		if n, _ := r.Number("errors"); n > 0 { // they count as 0 in the score beside them
			short = strings.TrimSuffix(Plural(int(n), "error")+"; "+short, "; ")
		}
		for _, note := range long {
			if agents[note] = append(agents[note], safetext.Line(r.Agent)); len(agents[note]) == 1 {
				notes = append(notes, note)
			}
		}
		s.Rows = append(s.Rows, []string{
			safetext.Line(r.Agent), Figure(r, "score"), bounded(r, "diff"), Figure(r, "p"),
			Figure(r, "latency_p95_ms"), Figure(r, "cost_usd"), short,
		})
	}
	for _, note := range notes {
		s.Notes = append(s.Notes, record.List(agents[note])+": "+note)
	}
	if resolution > 0 && !best.Partial() && !best.Excused {
		phrases = slices.Insert(phrases, 0, unseenDrop(resolution))
	}
	s.Reason = joinPhrases(slices.Insert(phrases, 0, Plural(len(runs), "agent")+" on "+Plural(cases(best), "case")))
	return s
}

// lasted orders the agents of a race. The score of one that was dropped is over
// fewer cases, and says less than when it left.
func lasted(r *record.Run) int {
	if r.Dropped != nil {
		return r.Dropped.After - 1<<30
	}
	return 0
}

// objections says what keeps an agent from passing: in a few words where the
// table has the figures, and otherwise in whole lines.
func objections(r *record.Run) (short string, long []string) {
	switch {
	case r.Dropped != nil && !r.Counts():
		return "dropped after " + Plural(r.Dropped.After, "case"), nil
	case r.Race && !r.Counts() && r.Agent != r.Reference && !r.Excused:
		return "not shown to be worse", nil
	case r.Verdict == scenario.Pass:
		return "", nil
	}
	var wants []string
	inTable := r.Verdict == scenario.Fail && r.Unsound == "" && !r.Partial()
	for _, g := range r.Gates {
		if g.Verdict != scenario.Pass {
			wants = append(wants, g.Rule)
			inTable = inTable && g.Verdict == scenario.Fail &&
				slices.Contains([]string{"score", "diff", "latency_p95_ms", "cost_usd"}, g.Metric)
		}
	}
	if inTable && wants != nil {
		return safetext.Line("want " + strings.Join(wants, ", ")), nil
	}
	note := Options{}.Label(r.Verdict) + " " + safetext.Line(r.VerdictNote)
	return "", append([]string{note}, otherGates(r, Options{Width: 1})...)
}

// pLabel names a run's p-value, which Holm's method corrects when several agents
// are measured against the reference.
func pLabel(r *record.Run) string {
	if len(r.Agents) > 2 {
		return "corrected p"
	}
	return "p"
}

// Figure writes a metric with its unit and its interval, or returns "" if the run lacks it.
func Figure(r *record.Run, name string) string {
	x, ok := r.Number(name)
	if !ok {
		return ""
	}
	return Estimate(name, x, IntervalOf(r, name))
}

// bounded is Figure for a metric whose interval is two further metrics.
func bounded(r *record.Run, name string) string {
	if low, ok := r.Number(name + "_low"); ok {
		return Estimate(name, r.Metrics.Float(name), &record.Interval{Low: low, High: r.Metrics.Float(name + "_high")})
	}
	return Figure(r, name)
}

func ofComparison(runs []*record.Run, o Options) Account {
	s := Compare(runs)
	s.Details = append(Table(s.Rows, nil), s.Notes...)
	if o.All {
		for _, r := range s.Runs {
			s.Details = append(s.Details, paragraph(Run(r, o))...)
		}
	}
	if o.All || !runs[0].Kind.Scored() {
		s.Details = append(s.Details, paragraph(SideBySide(runs, o))...)
	} else {
		s.Details = append(s.Details, paragraph(s.Evidence(o))...)
	}
	return s.Account
}

// Evidence returns a few cases of the agent that did worst against its gates, or
// "" if there is none.
func (s Standing) Evidence(o Options) string {
	for _, r := range slices.Backward(s.Runs) {
		if Quiet(r) || r.Verdict != s.Verdict || !r.Counts() && !s.Advisory {
			continue
		}
		// Where an agent is wrong and the best is right, both answers tell most.
		if best := s.Runs[0]; r != best && r.Verdict == scenario.Fail && r.Metrics.Float("errors") == 0 {
			if text := SideBySide([]*record.Run{best, r}, o); text != "" {
				return text
			}
		}
		if text := Cases(r, o); text != "" {
			return "cases of " + safetext.Line(r.Agent) + ":\n" + text
		}
	}
	return ""
}

// SideBySide returns the outputs of some runs of one comparison for a few of the
// cases on which they disagree, or "" if there is none. Scored runs disagree where
// their scores do, and cases that the first run won come first.
func SideBySide(runs []*record.Run, o Options) string {
	first := runs[0]
	var lost, other []int
	for i := range first.Cases {
		differs, worse := false, false
		for _, r := range runs {
			if len(r.Cases) != len(first.Cases) || r.Cases[i].Index != first.Cases[i].Index {
				return ""
			}
			a, b := &r.Cases[i], &first.Cases[i]
			differs = differs || !r.Kind.Scored() || a.Score != b.Score || a.Status != b.Status
			worse = worse || a.Score < b.Score
		}
		if worse {
			lost = append(lost, i)
		} else if differs {
			other = append(other, i)
		}
	}
	all, n := append(lost, other...), o.Cases
	if o.All {
		n = len(all)
	}
	if len(all) == 0 || n == 0 {
		return ""
	}
	var b strings.Builder
	if first.Kind.Scored() {
		b.WriteString("the agents disagree on " + Count(len(all)) + " of " + Count(len(first.Cases)) + ":")
	} else {
		b.WriteString("the responses to " + Plural(len(all), "prompt") + ":")
		o.Width = 0 // they are all that the run is for
	}
	for _, i := range all[:min(n, len(all))] {
		c := first.Case(i)
		b.WriteString("\n" + title(&c) + o.Field("input", c.Input))
		if c.Expected != "" {
			b.WriteString(o.Field("expected", c.Expected))
		}
		for _, r := range runs {
			c := r.Case(i)
			b.WriteString(o.Field(safetext.Line(r.Agent)+" ("+state(r, &c.Outcome)+")", cmp.Or(c.Error, c.Actual)))
		}
	}
	if len(all) > n {
		b.WriteString("\n... and " + Count(len(all)-n) + " more")
	}
	if first.Kind.Scored() && first.Name != "" {
		b.WriteString("\nrerun one: " + Rerun(&first.Plan, &first.Cases[all[0]]))
	}
	return b.String()
}
