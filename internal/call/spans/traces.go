package spans

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Trace is one run of an agent, read from the spans that share a trace id.
type Trace struct {
	ID string
	// Input and Output are those of the outermost span that gives any, if they
	// are plain text. Or else Input is the user's last message to the first
	// model call, and Output the last words of any model.
	Input, Output string
	Error         string // of a span at the top
	Steps         []steps.Step
	Usage         steps.Usage
	Duration      time.Duration
}

// Traces groups spans, in any order, by their trace. The traces are in the order
// in which each first appears. A span that was exported twice counts once.
func Traces(list []Span) []Trace {
	var ids []string
	groups, seen := map[string][]*Span{}, map[[2]string]bool{}
	for i := range list {
		s := &list[i]
		if groups[s.TraceID] == nil {
			ids = append(ids, s.TraceID)
		}
		if key := [2]string{s.TraceID, s.ID}; !seen[key] {
			seen[key], groups[s.TraceID] = true, append(groups[s.TraceID], s)
		}
	}
	traces := make([]Trace, len(ids))
	for i, id := range ids {
		traces[i] = traceOf(parentsFirst(groups[id]))
	}
	return traces
}

// parentsFirst sorts spans by start, except that a parent precedes its children
// whatever their clocks say.
func parentsFirst(list []*Span) []*Span {
	slices.SortStableFunc(list, func(a, b *Span) int { return a.Start.Compare(b.Start) })
	waiting := map[string]*Span{}
	for _, s := range list {
		waiting[s.ID] = s
	}
	sorted := make([]*Span, 0, len(list))
	for _, s := range list {
		from := len(sorted)
		for s = waiting[s.ID]; s != nil; s = waiting[s.ParentID] {
			delete(waiting, s.ID)
			sorted = append(sorted, s)
		}
		slices.Reverse(sorted[from:])
	}
	return sorted
}

func traceOf(list []*Span) Trace {
	t := Trace{ID: list[0].TraceID}
	var pool journal.Pool
	var input, output string // of the outermost span that has them
	var lastWords time.Time
	start := list[0].Start
	reports, places := make([]journal.Report, len(list)), map[string]int{} // from 1
	for i, s := range list {
		r := s.Report(&pool)
		r.Parent, places[s.ID] = places[s.ParentID]-1, i+1
		reports[i] = r
		if !start.IsZero() && s.End.After(start) {
			t.Duration = max(t.Duration, s.End.Sub(start))
		}
		if r.Parent == steps.NoParent {
			t.Error = cmp.Or(t.Error, s.Error)
		}
		if r.Kind == steps.Span {
			input = cmp.Or(input, s.Attributes.first("input.value", "genkit:input"))
			output = cmp.Or(output, s.Attributes.first("output.value", "genkit:output"))
		}
		if r.Call == nil {
			continue
		}
		for _, m := range slices.Backward(r.Call.Messages) {
			if t.Input == "" && m.Role == journal.User {
				t.Input = m.Text
			}
		}
		if reply := r.Call.Reply; reply != nil && reply.Text != "" && !s.End.Before(lastWords) {
			t.Output, lastWords = reply.Text, s.End
		}
	}
	t.Input, t.Output = choose(input, t.Input), choose(output, t.Output)
	t.Steps, t.Usage = journal.Build(reports, journal.Setting{Start: journal.At(start)})
	return t
}

// choose prefers what a span says, unless that is a framework's state as JSON.
func choose(ofSpan, ofModel string) string {
	var text string
	switch {
	case decode(ofSpan, &text) && text != "":
		return text
	case ofSpan == "", ofModel != "" && strings.ContainsAny(ofSpan[:1], "{["):
		return ofModel
	}
	return ofSpan
}
