package journal

import (
	"cmp"
	"slices"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// place is where a request ends: its last message, and how many it has.
type place struct {
	last   *Message
	length int
}

func endOf(messages []*Message) place {
	if len(messages) == 0 {
		return place{}
	}
	return place{messages[len(messages)-1], len(messages)}
}

// thread finds the reply that each request continues. A request repeats that
// reply, and follows it with the results of its tool calls.
//
// Ids are not enough: they may be missing, made up by the agent or used twice.
// Nor is the start of the request, since an agent may trim its history or
// rewrite its system prompt.
type thread struct {
	byPlace map[place][]*node
	byMark  map[string]*node // the latest whose reply has the mark
	seen    map[*Message]bool
}

// followConversations gives each model call what it added to its conversation,
// and its tool calls with their results.
func followConversations(nodes []*node) {
	t := thread{map[place][]*node{}, map[string]*node{}, map[*Message]bool{}}
	for _, n := range nodes {
		if n.Call == nil {
			continue
		}
		earlier, added := t.read(n)
		if n.Kind != steps.Model {
			continue // it only brings results
		}
		for _, m := range added {
			n.Model.Messages = append(n.Model.Messages, m.stored())
		}
		n.continues, n.Model.Tools = earlier, n.Call.Tools
		if earlier != nil && len(n.Call.Tools) > 0 && slices.Equal(earlier.Call.Tools, n.Call.Tools) {
			n.Model.Tools, n.Model.SameTools = nil, true
		}
		t.remember(n)
	}
}

func (m *Message) stored() steps.Message {
	s := steps.Message{Role: m.Role, Text: m.Text}
	for _, call := range m.ToolCalls {
		s.ToolCalls = append(s.ToolCalls, steps.ToolCall{Name: call.Name, Arguments: call.Arguments})
	}
	return s
}

// The marks by which a reply is known when it is repeated.
func replyMark(id string) string  { return "reply " + id }
func idMark(id string) string     { return "id " + id }
func textMark(text string) string { return "text " + text }
func callMark(c ToolCall) string  { return "call " + c.Name + " " + canonical(c.Arguments) }

func (t *thread) remember(n *node) {
	c := n.Call
	end := endOf(c.Messages)
	t.byPlace[end] = append(t.byPlace[end], n)
	if c.Reply == nil {
		return
	}
	if c.Reply.Text != "" {
		n.Model.Reply = &steps.Message{Role: Assistant, Text: c.Reply.Text}
		t.byMark[textMark(c.Reply.Text)] = n
	}
	if c.ID != "" {
		t.byMark[replyMark(c.ID)] = n
	}
	for _, call := range c.Reply.ToolCalls {
		tool := toolNode(call)
		tool.parent, tool.order, tool.Start = n.outermost.parent, n.order, cmp.Or(n.End, n.Start)
		n.asked, t.byMark[callMark(call)] = append(n.asked, tool), n
		if call.ID != "" {
			t.byMark[idMark(call.ID)] = n
		}
	}
}

func toolNode(c ToolCall) *node {
	return &node{onServer: c.Server, Report: Report{Source: Wire, CallID: c.ID, Step: steps.Step{
		Kind: steps.Tool, Name: c.Name, Arguments: cmp.Or(c.Arguments, "{}"),
		Result: c.Result, Error: c.Error, NoResult: !c.Server,
	}}}
}

// read returns the model call that n continues, if any, and the messages that
// are new in n. It hands the results among them to their tool calls.
func (t *thread) read(n *node) (earlier *node, added []*Message) {
	messages := n.Call.Messages
	earlier, from, to := t.find(n.Call)
	if earlier == nil {
		added = messages
	} else {
		earlier.continued = true
		if !sameMessages(earlier.Call.Messages, messages[:from]) {
			for _, m := range messages[:from] {
				if !t.seen[m] {
					added = append(added, m)
				}
			}
		}
		added = append(added, earlier.takeResults(messages[from:], to-from, n.Start)...)
	}
	for _, m := range slices.Concat(added, messages[from:]) {
		t.seen[m] = true
	}
	return earlier, added
}

// sameMessages is quick for the requests of a log, which are slices of one list.
func sameMessages(a, b []*Message) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// find returns the model call that c continues, and which of c's messages
// repeat its reply: those of the assistant in messages[from:to].
func (t *thread) find(c *Call) (earlier *node, from, to int) {
	messages := c.Messages
	if n := t.byMark[replyMark(c.Previous)]; n != nil {
		return n, 0, 0
	}
	for i := len(messages) - 1; i >= 0; i-- {
		if messages[i].Role != Assistant {
			continue
		}
		if n := t.author(messages[:i], messages[i]); n != nil {
			return n, n.startOfRepeat(messages, i), i + 1
		}
		// The agent has rewritten the reply, so what it sent is new.
		if before := t.byPlace[endOf(messages[:i])]; i > 0 && len(before) > 0 {
			return before[len(before)-1], i, i
		}
	}
	// The server keeps the conversation, and is sent only the results.
	for _, m := range messages {
		if n := t.byMark[idMark(m.CallID)]; n != nil {
			return n, 0, 0
		}
	}
	return nil, 0, 0
}

// author returns the model call whose reply m repeats, or nil.
func (t *thread) author(before []*Message, m *Message) *node {
	// Several calls may have had this very request, as when an agent takes a vote.
	const mostAlike = 256
	alike := t.byPlace[endOf(before)]
	var best *node
	bestRank := 0
	for _, n := range alike[max(0, len(alike)-mostAlike):] {
		if rank := n.likeness(m); rank > 0 && rank >= bestRank {
			best, bestRank = n, rank
		}
	}
	switch {
	case best != nil:
		return best
	case len(m.ToolCalls) == 0:
		return t.byMark[textMark(m.Text)]
	}
	if n := t.byMark[idMark(m.ToolCalls[0].ID)]; n != nil && n.likeness(m) > 0 {
		return n
	}
	return t.byMark[callMark(m.ToolCalls[0])]
}

// likeness ranks how surely m repeats the reply of n. It is 0 if it does not.
func (n *node) likeness(m *Message) (rank int) {
	reply := n.Call.Reply
	if reply == nil {
		return 0
	}
	if len(m.ToolCalls) == 0 && m.Text == reply.Text {
		rank = 2
	}
	for _, call := range reply.ToolCalls {
		if len(m.ToolCalls) == 0 || call.Name != m.ToolCalls[0].Name {
			continue
		}
		repeat, alike := m.ToolCalls[0], 0
		if call.ID != "" && call.ID == repeat.ID {
			alike += 4
		}
		if call.Arguments == repeat.Arguments || canonical(call.Arguments) == canonical(repeat.Arguments) {
			alike += 2
		}
		rank = max(rank, alike)
	}
	if rank > 0 && !n.continued {
		rank++
	}
	return rank
}

// startOfRepeat returns where the repeat of n's reply starts, given its last
// message. Some agents repeat each tool call apart, followed by its result.
func (n *node) startOfRepeat(messages []*Message, last int) int {
	from, missing := last, len(n.asked)-len(messages[last].ToolCalls)
	for i := last - 1; i >= 0 && missing > 0 && endOf(messages[:i+1]) != endOf(n.Call.Messages); i-- {
		m := messages[i]
		if m.Role == Tool {
			continue
		}
		if len(m.ToolCalls) == 0 || n.likeness(m) == 0 {
			break
		}
		from, missing = i, missing-len(m.ToolCalls)
	}
	return from
}
