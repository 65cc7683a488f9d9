package steps

import "slices"

// ToolCall is a step of kind [Tool], without its place and time.
type ToolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitempty"`
	Result    string `json:"result,omitempty"`
	Error     string `json:"error,omitempty"`
}

// ToolCalls returns the tool calls among the steps, in order.
func ToolCalls(list []Step) (calls []ToolCall) {
	for i := range list {
		if s := &list[i]; s.Kind == Tool {
			calls = append(calls, ToolCall{s.Name, s.Arguments, s.Result, s.Error})
		}
	}
	return calls
}

// Documents returns the documents of every retrieval, in order.
func Documents(list []Step) (documents []Document) {
	for i := range list {
		documents = append(documents, list[i].Documents...)
	}
	return documents
}

// Turns returns the turns of the conversation, in order.
func Turns(list []Step) (turns []Turn) {
	for i := range list {
		if turn := list[i].Turn; turn != nil {
			turns = append(turns, *turn)
		}
	}
	return turns
}

// FromLists returns the steps for a record of version 1, which kept three flat
// lists and not which turn a tool call belonged to.
func FromLists(calls []ToolCall, documents []Document, turns []Turn) (list []Step) {
	for _, turn := range turns {
		list = append(list, Step{Kind: Span, Name: "turn", Parent: NoParent, Turn: &turn})
	}
	if len(documents) > 0 {
		list = append(list, Step{Kind: Retrieval, Name: "retrieval", Parent: NoParent, Documents: documents})
	}
	for _, c := range calls {
		list = append(list, Step{
			Kind: Tool, Name: c.Name, Parent: NoParent, Arguments: c.Arguments, Result: c.Result, Error: c.Error,
		})
	}
	return list
}

// During returns the steps of one turn, counted from 0, as a list of their own
// that starts with the turn. A model call that continues one of an earlier turn
// keeps only what it added.
func During(list []Step, turn int) []Step {
	from := slices.IndexFunc(list, func(s Step) bool {
		if s.Turn != nil {
			turn--
		}
		return turn < 0
	})
	if from < 0 {
		return nil
	}
	to := from + 1
	for to < len(list) && list[to].Parent >= from {
		to++
	}
	part := slices.Clone(list[from:to])
	for i := range part {
		s := &part[i]
		s.Parent = max(s.Parent-from, NoParent)
		if s.Model != nil {
			s.Model = new(*s.Model)
			s.Model.Asked = nil
			for _, at := range AskedTogether(list[:to], from+i) {
				s.Model.Asked = append(s.Model.Asked, at-from+1)
			}
			if s.Model.Continues = max(s.Model.Continues-from, 0); s.Model.Continues == 0 {
				s.Model.Tools, s.Model.SameTools = ToolsOffered(list, from+i), false
			}
		}
	}
	return part
}

// ToolsOffered returns the names of the tools that the model call at i was offered.
func ToolsOffered(list []Step, i int) []string {
	for list[i].Model != nil {
		m := list[i].Model
		if !m.SameTools || m.Continues < 1 || m.Continues > i {
			return m.Tools
		}
		i = m.Continues - 1
	}
	return nil
}

// AskedTogether returns the indexes of the tool calls that the step at i asked for
// in one reply, if it asked for several. It passes over any that a file has wrong.
func AskedTogether(list []Step, i int) (indexes []int) {
	if list[i].Model == nil {
		return nil
	}
	for _, number := range list[i].Model.Asked {
		if number > i+1 && number <= len(list) && list[number-1].Kind == Tool {
			indexes = append(indexes, number-1)
		}
	}
	return indexes
}
