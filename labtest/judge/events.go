package judge

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/internal/rawdata"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// An event is a step as [Trajectory] shows it. It holds nothing that differs
// between a run and its replay. Any change here makes recordings miss.
type event struct {
	Kind      string           `json:"kind"` // user, model, tool, retrieval or reply
	Name      string           `json:"name,omitempty"`
	Text      string           `json:"text,omitempty"`
	Arguments string           `json:"arguments,omitempty"`
	Result    string           `json:"result,omitempty"`
	NoResult  bool             `json:"result_not_seen,omitzero"`
	Error     string           `json:"error,omitempty"`
	Documents []steps.Document `json:"documents,omitempty"`

	step int // in Trace.Steps, from 1, or 0 if the trace has none
}

// eventsOf lists what the agent heard, said and did. It leaves out spans and model
// calls that failed, since a replay does not repeat the attempts that were retried.
func eventsOf(t trace.Trace, input string) (events []event) {
	if len(t.Steps) == 0 {
		return eventsOfLists(t)
	}
	var reply *event // to the turn under way, whose own steps come first
	for _, i := range inFixedOrder(t.Steps) {
		s := t.Steps[i]
		e := event{Kind: string(s.Kind), Name: s.Name, Error: s.Error, step: i + 1}
		switch {
		case s.Turn != nil:
			if reply != nil {
				events = append(events, *reply)
			}
			reply = &event{Kind: "reply", Text: s.Turn.Agent, step: i + 1}
			e = event{Kind: "user", Text: s.Turn.User, step: i + 1}
		case s.Kind == steps.Tool:
			e.Arguments, e.NoResult = s.Arguments, s.NoResult
			if s.Result != s.Error {
				e.Result = s.Result
			}
		case s.Kind == steps.Retrieval:
			e.Documents = append(e.Documents, s.Documents...) // a copy, since it may be shortened
		case s.Model != nil && s.Model.Reply != nil:
			for _, message := range s.Model.Messages {
				// Without turns, only the requests show what the user went on to say.
				if message.Role == "user" && len(t.Turns) == 0 && message.Text != input {
					events = append(events, event{Kind: "user", Text: message.Text, step: i + 1})
				}
			}
			e.Text = s.Model.Reply.Text
		case s.Kind != steps.Model || s.Error != "":
			continue
		}
		events = append(events, e)
	}
	return events
}

// inFixedOrder returns the indexes of the steps in an order that does not depend
// on which of the tool calls of a reply happened to run first: those come as they
// were asked for, each followed by the steps inside it.
func inFixedOrder(list []steps.Step) (order []int) {
	inPlaceOf := map[int]int{}
	for i := range list {
		asked := steps.AskedTogether(list, i)
		for n, place := range slices.Sorted(slices.Values(asked)) {
			inPlaceOf[place] = asked[n]
		}
	}
	toolAround := make([]int, len(list))
	inside := map[int][]int{}
	for i, s := range list {
		toolAround[i] = steps.NoParent
		if p := s.Parent; p >= 0 && p < i && list[p].Kind == steps.Tool {
			toolAround[i] = p
		} else if p >= 0 && p < i {
			toolAround[i] = toolAround[p]
		}
		inside[toolAround[i]] = append(inside[toolAround[i]], i)
	}
	listed := make([]bool, len(list))
	var add func(i int)
	add = func(i int) {
		if listed[i] {
			return
		}
		listed[i], order = true, append(order, i)
		for _, place := range inside[i] {
			add(cmp.Or(inPlaceOf[place], place))
		}
	}
	for _, place := range inside[steps.NoParent] {
		add(cmp.Or(inPlaceOf[place], place))
	}
	for i := range list { // whatever a file says of their order, no step is left out
		add(i)
	}
	return order
}

// eventsOfLists reads a trace that was built by hand, with no steps.
func eventsOfLists(t trace.Trace) (events []event) {
	if len(t.Documents) > 0 {
		e := event{Kind: string(steps.Retrieval)}
		for _, d := range t.Documents {
			e.Documents = append(e.Documents, steps.Document(d))
		}
		events = append(events, e)
	}
	for _, c := range t.ToolCalls {
		events = append(events, event{
			Kind: string(steps.Tool), Name: c.Name, Arguments: c.Arguments, Result: c.Result, Error: c.Error,
		})
	}
	return events
}

// shortestText is how much of a text is kept whatever the budget.
const shortestText = 200

// shorten cuts the middles out of the longest texts, down to the greatest length
// at which all of them fit the budget.
func shorten(events []event, budget int) {
	var texts []*string
	for i := range events {
		e := &events[i]
		texts = append(texts, &e.Text, &e.Arguments, &e.Result, &e.Error)
		for j := range e.Documents {
			texts = append(texts, &e.Documents[j].Text)
		}
	}
	for _, text := range texts {
		if rawdata.Check(*text) != nil { // such as a tool's screenshot
			*text = fmt.Sprintf("[%d bytes with binary data, left out]", len(*text))
		}
	}
	tooLong := sort.Search(budget, func(limit int) bool {
		total := 0
		for _, text := range texts {
			total += min(len(*text), limit+1)
		}
		return total > budget
	})
	limit := max(tooLong, shortestText)
	for _, text := range texts {
		if s := *text; len(s) > limit {
			start, end := strings.ToValidUTF8(s[:limit/2], ""), strings.ToValidUTF8(s[len(s)-limit/2:], "")
			*text = fmt.Sprintf("%s[... %d bytes left out ...]%s", start, len(s)-len(start)-len(end), end)
		}
	}
}
