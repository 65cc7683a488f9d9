package journal

import (
	"cmp"
	"slices"
	"time"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Setting is what [Build] needs to know beside the reports.
type Setting struct {
	Start  time.Duration // when the agent was called
	ByHand Spending
	Prices map[string]Price // by model
}

// node is a report on its way to being a step.
type node struct {
	Report
	parent *node
	order  int // of the report that it came from
	index  int // among the steps

	// For a tool call that a reply asked for.
	onServer bool  // the provider ran it
	flagged  bool  // the API's own field says that its result is an error
	ranAs    *node // the report that stands for it, if another does

	// For a model call.
	asked     []*node // its tool calls
	outermost *node   // of the reports that are this same call
	continues *node
	continued bool
	merged    bool // another report of it has been taken in
}

// Build returns the steps and the usage that the reports come to. The reports
// are in the order in which they were made.
func Build(reports []Report, s Setting) ([]steps.Step, steps.Usage) {
	all := make([]node, len(reports))
	nodes := make([]*node, len(reports))
	for i := range reports {
		n := &all[i]
		n.Report, n.order, nodes[i] = reports[i], i, n
		if n.Parent != steps.NoParent {
			n.parent = nodes[n.Parent]
		}
	}
	mergeModelCalls(nodes)
	usage := meter(nodes, s)
	foldRetries(nodes)
	trustHandReports(nodes, s.ByHand)
	followConversations(nodes)
	doubtSilentSpans(nodes)
	mergeToolCalls(nodes)
	return stepsOf(arrange(nodes), s.Start), usage
}

// only returns the nodes of a kind that come from any of the sources.
func only(nodes []*node, kind steps.Kind, sources ...Source) (found []*node) {
	for _, n := range nodes {
		if n.Kind == kind && slices.Contains(sources, n.Source) {
			found = append(found, n)
		}
	}
	return found
}

// around returns the nearest report around n that is more than a plain span.
func (n *node) around() *node {
	p := n.parent
	for p != nil && (p.Kind == "" || p.Kind == steps.Span && !p.Agent) {
		p = p.parent
	}
	return p
}

// demote makes a plain span of a report whose event another report stands for.
func (n *node) demote() {
	n.Step, n.Call = steps.Step{Kind: steps.Span, Name: n.Name, Error: n.Error}, nil
}

// pair matches each of the later reports with at most one of the earlier, by
// the first of the keys on which they agree. An empty key matches nothing. If
// match declines, the two stay free. It returns the later ones left over.
func pair(earlier, later []*node, match func(a, b *node) bool, keys ...func(*node) string) []*node {
	taken := map[*node]bool{}
	for _, key := range keys {
		if len(later) == 0 || len(taken) == len(earlier) {
			break
		}
		waiting := map[string][]*node{}
		for _, a := range earlier {
			if !taken[a] {
				k := key(a)
				waiting[k] = append(waiting[k], a)
			}
		}
		delete(waiting, "")
		var left []*node
		for _, b := range later {
			k := key(b)
			if queue := waiting[k]; len(queue) > 0 && match(queue[0], b) {
				taken[queue[0]], waiting[k] = true, queue[1:]
			} else {
				left = append(left, b)
			}
		}
		later = left
	}
	return later
}

// arrange puts the nodes that are steps in order of start. A turn is reported
// when it is over, and adopts all that came since the turn before.
func arrange(nodes []*node) []*node {
	list := make([]*node, 0, len(nodes))
	first, since := 0, 0 // where the turn under way starts, in list and in nodes
	for i, n := range nodes {
		if n.Turn != nil {
			sortByStart(list[first:])
			n.adopt(list[first:], since)
			list = slices.Insert(list, first, n)
			first, since = len(list), i+1
			continue
		}
		list = n.appendTo(list)
		for _, tool := range n.asked {
			list = tool.appendTo(list)
		}
	}
	sortByStart(list[first:])
	return list
}

func (n *node) appendTo(list []*node) []*node {
	for n.parent != nil && n.parent.Kind == "" {
		n.parent = n.parent.parent
	}
	if n.Kind == "" {
		return list
	}
	if n.parent != nil {
		n.Start = max(n.Start, n.parent.Start) // whatever two clocks say, a parent comes first
	}
	return append(list, n)
}

func sortByStart(list []*node) {
	slices.SortStableFunc(list, func(a, b *node) int { return cmp.Compare(a.Start, b.Start) })
}

func (n *node) adopt(children []*node, since int) {
	n.parent = nil
	if len(children) > 0 {
		n.Start, n.End = children[0].Start, 0 // it may be reported long after
	}
	for _, child := range children {
		n.End = max(n.End, child.Start, child.End)
		if child.parent == nil || child.parent.order < since {
			child.parent = n
		}
	}
}

func stepsOf(list []*node, start time.Duration) []steps.Step {
	if len(list) == 0 {
		return nil
	}
	for i, n := range list {
		n.index = i
	}
	result := make([]steps.Step, len(list))
	for i, n := range list {
		s := n.Step
		s.Parent, s.StartMS, s.DurationMS = steps.NoParent, between(start, n.Start), between(n.Start, n.End)
		if n.parent != nil {
			s.Parent = n.parent.index
		}
		if s.Model != nil {
			s.Model.FirstTokenMS = between(n.Start, n.FirstToken)
			s.Model.Asked = n.askedTogether()
		}
		if earlier := n.continues; earlier != nil && earlier.index < i {
			s.Model.Continues = earlier.index + 1
		} else if earlier != nil { // the clocks of two spans disagree
			s.Model.Tools, s.Model.SameTools = n.Call.Tools, false
		}
		result[i] = s
	}
	return result
}

// askedTogether returns the numbers of the steps that the agent was asked to
// run by n's reply, if there are several.
func (n *node) askedTogether() (numbers []int) {
	for _, tool := range n.asked {
		if !tool.onServer {
			numbers = append(numbers, cmp.Or(tool.ranAs, tool).index+1)
		}
	}
	if len(numbers) < 2 {
		return nil
	}
	return numbers
}

// between returns the milliseconds between two times, or 0 if either is unknown.
func between(from, to time.Duration) float64 {
	if from == 0 || to == 0 {
		return 0
	}
	return float64(max(0, to-from).Round(time.Microsecond).Microseconds()) / 1000
}
