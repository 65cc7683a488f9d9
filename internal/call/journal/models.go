package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// mergeModelCalls leaves one report of each model call. A framework's span, an
// SDK's span inside it and the request inside that are all the same call.
func mergeModelCalls(nodes []*node) {
	calls := only(nodes, steps.Model, Client, Wire, Spans)
	inside := map[*node][]*node{}
	for _, n := range calls {
		n.outermost = n
		if outer := n.around(); outer != nil && outer.Kind == steps.Model {
			n.outermost, inside[outer] = outer.outermost, append(inside[outer], n)
		}
	}
	for _, outer := range calls {
		inner := inside[outer]
		switch {
		case len(inner) == 0 || outer.Call == nil:
		case outer.Source == Spans:
			// The last is the attempt that counted, unless the span is round several calls.
			if len(inner) == 1 || inner[len(inner)-2].Error != "" {
				inner[len(inner)-1].learnFrom(outer)
			}
			outer.demote()
		default: // a request knows more than the spans under it
			for ; len(inner) > 0; inner = append(inner[1:], inside[inner[0]]...) {
				outer.learnFrom(inner[0])
				inner[0].demote()
			}
		}
	}

	// Instrumentation that does not pass its context on leaves its span beside the request.
	var requests []*node
	for _, n := range only(nodes, steps.Model, Client, Wire) {
		if n.outermost == n && !n.merged && n.Error == "" {
			requests = append(requests, n)
		}
	}
	merge := func(request, span *node) bool {
		request.learnFrom(span)
		span.demote()
		return true
	}
	byID := func(n *node) string { return n.Call.ID }
	byTokens := func(n *node) string {
		if t := n.Call.Tokens; t.Known {
			return fmt.Sprint(t.In, t.Out)
		}
		return ""
	}
	left := pair(requests, only(nodes, steps.Model, Spans), merge, byID, byTokens)
	requests = slices.DeleteFunc(requests, func(n *node) bool { return n.merged })
	pair(requests, left, func(request, span *node) bool {
		during := span.Start <= request.Start && request.Start <= span.End
		return during && merge(request, span)
	}, byName)
}

// learnFrom fills in what another report of the same model call knows and n lacks.
func (n *node) learnFrom(other *node) {
	c, o := *n.Call, other.Call
	if !c.Tokens.Known {
		c.Tokens = o.Tokens
	}
	if c.Messages == nil {
		c.Messages = o.Messages
	}
	if c.Tools == nil {
		c.Tools = o.Tools
	}
	c.Unreadable = c.Unreadable && o.Reply == nil
	c.Reply, c.Finish, c.Cost = cmp.Or(c.Reply, o.Reply), cmp.Or(c.Finish, o.Finish), cmp.Or(c.Cost, o.Cost)
	n.Call, n.merged = &c, true
}

// foldRetries makes a span of each failed model call that was then made again.
func foldRetries(nodes []*node) {
	type request struct {
		model string
		place place
	}
	failed := map[request][]*node{}
	for _, n := range only(nodes, steps.Model, Client, Wire, Spans) {
		key := request{n.Name, endOf(n.Call.Messages)}
		if earlier := failed[key]; len(earlier) > 0 {
			if f := earlier[0]; f.End <= n.Start && slices.Equal(f.Call.Messages, n.Call.Messages) {
				f.demote()
				f.Name, failed[key] = "failed attempt", earlier[1:]
			}
		}
		// An agent may have acted on the tool calls of a reply that was cut.
		if n.Error != "" && (n.Call.Reply == nil || len(n.Call.Reply.ToolCalls) == 0) {
			failed[key] = append(failed[key], n)
		}
	}
}

// trustHandReports lets an agent that reports by hand use an API that cannot be
// read: its own word then says which tools it called.
func trustHandReports(nodes []*node, byHand Spending) {
	if !byHand.HasTokens && len(only(nodes, steps.Tool, ByHand)) == 0 {
		return
	}
	for _, n := range only(nodes, steps.Model, Wire) {
		if n.Call.OtherAPI {
			n.Model.Unreadable = false
		}
	}
}

// doubtSilentSpans marks the model calls whose span says only that they asked for
// tools, if nothing else tells which. Most libraries leave messages out by default.
func doubtSilentSpans(nodes []*node) {
	if len(only(nodes, steps.Tool, ByHand, Client, Spans)) > 0 {
		return
	}
	for _, n := range only(nodes, steps.Model, Spans) {
		if len(n.asked) == 0 && strings.Contains(strings.ToLower(n.Call.Finish), "tool") {
			n.Model.Unreadable = true
		}
	}
}
