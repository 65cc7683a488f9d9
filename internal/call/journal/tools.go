package journal

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// The keys on which two reports of a tool call may agree, the surest first.
func byCallID(n *node) string {
	if n.CallID == "" {
		return ""
	}
	return n.Name + " " + n.CallID
}
func byArguments(n *node) string { return n.Name + " " + canonical(n.Arguments) }
func byName(n *node) string      { return n.Name }

// byOutcome is for an agent that reports a tool under another name than the model's.
func byOutcome(n *node) string {
	if n.Result == "" || canonical(n.Arguments) == "{}" {
		return ""
	}
	return canonical(n.Arguments) + " " + n.Result
}

// canonical returns arguments in a form that ignores spacing and the order of keys.
func canonical(arguments string) string {
	var v any
	if json.Unmarshal([]byte(cmp.Or(arguments, "null")), &v) != nil {
		return arguments
	}
	if v == nil {
		return "{}"
	}
	text, _ := json.Marshal(v) // it came from JSON
	return string(text)
}

// takeResults gives n's tool calls their results from the messages that were
// sent at the given time, and returns the other messages. Among the first few,
// as many as repeated, those of the assistant repeat n's reply.
func (n *node) takeResults(messages []*Message, repeated int, sent time.Duration) (others []*Message) {
	// A result names its call as the request repeats it, which may not be as the reply had it.
	var repeats, results []*node
	for i, m := range messages {
		if m.Role == Tool {
			results = append(results, &node{order: i, Report: Report{CallID: m.CallID, Step: steps.Step{Name: m.Name}}})
		}
		for _, call := range m.ToolCalls {
			if i < repeated && !call.Server {
				repeats = append(repeats, toolNode(call))
			}
		}
	}
	asked := slices.DeleteFunc(slices.Clone(n.asked), func(tool *node) bool { return tool.onServer })
	original := map[*node]*node{}
	if repeats == nil {
		repeats = asked
	}
	pair(asked, repeats, func(tool, repeat *node) bool {
		original[repeat] = tool
		return true
	}, func(n *node) string { return n.CallID + " " + n.Name + " " + n.Arguments }, byCallID, byArguments, byName)

	taken := map[int]bool{}
	pair(repeats, results, func(repeat, result *node) bool {
		tool := original[repeat]
		if tool == nil || repeat.CallID != "" && result.CallID != "" && repeat.CallID != result.CallID {
			return false
		}
		if m := messages[result.order]; tool.NoResult {
			tool.Result, tool.NoResult, tool.End, tool.flagged = m.Text, false, sent, m.IsError
			if m.IsError || readsAsError(m.Text) {
				tool.Error = cmp.Or(m.Text, "an error with no message")
			}
		}
		taken[result.order] = true
		return true
	}, byCallID, func(n *node) string { return n.CallID }, byName, func(*node) string { return "in order" })

	for i, m := range messages {
		if !taken[i] && (i >= repeated || m.Role != Assistant) {
			others = append(others, m)
		}
	}
	return others
}

// errorText is compiled on first use, which spares the start of every test binary.
var errorText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*(tool )?error( (calling|executing|invoking|running) [^:\n]{1,80})?:`)
})

// readsAsError reports whether a result has one of the usual forms of an error.
// Only Anthropic's API has a field that says so.
func readsAsError(result string) bool {
	if !strings.Contains(result, "rror") && !strings.Contains(result, "RROR") {
		return false
	}
	var object struct {
		Error, Status json.RawMessage
		MCP           bool `json:"isError"`
		Anthropic     bool `json:"is_error"`
	}
	if json.Unmarshal([]byte(result), &object) != nil {
		return errorText().MatchString(result)
	}
	value := string(object.Error)
	return value == "true" || len(value) > 2 && (value[0] == '"' || value[0] == '{') ||
		object.MCP || object.Anthropic || strings.EqualFold(string(object.Status), `"error"`)
}

// mergeToolCalls leaves one report of each tool call. The one that stays is the
// one that knows when the tool ran, and the agent's own word on it comes first.
func mergeToolCalls(nodes []*node) {
	ran := only(nodes, steps.Tool, Client, Spans)
	for _, n := range slices.Backward(ran) { // a framework's span round that of a tool's own client
		if outer := n.around(); outer != nil && outer.Kind == steps.Tool && outer.Name == n.Name {
			outer.fillFrom(n)
			n.demote()
		}
	}
	keys := []func(*node) string{byCallID, byArguments, byOutcome, byName}
	pair(only(nodes, steps.Tool, Client, Spans), only(nodes, steps.Tool, ByHand), func(timed, hand *node) bool {
		if hand.order < timed.order {
			return false
		}
		hand.fillFrom(timed)
		timed.Step, timed.CallID, hand.Kind = hand.Step, hand.CallID, ""
		return true
	}, keys...)

	var asked []*node
	for _, n := range nodes {
		asked = append(asked, n.asked...)
	}
	pair(asked, only(nodes, steps.Tool, ByHand, Client, Spans), func(wanted, tool *node) bool {
		if tool.order < wanted.order {
			return false // it ran before the model was asked
		}
		tool.fillFrom(wanted)
		wanted.Kind, wanted.ranAs = "", tool
		return true
	}, keys...)
}

// fillFrom fills in what another report of the same tool call knows and n lacks.
func (n *node) fillFrom(other *node) {
	n.CallID, n.Arguments = cmp.Or(n.CallID, other.CallID), cmp.Or(n.Arguments, other.Arguments)
	if n.Result == "" && n.Error == "" {
		n.Result, n.Error, n.NoResult = other.Result, other.Error, n.NoResult && other.NoResult
	}
	if other.Source != Wire || other.flagged { // no result hides an error that is more than a guess
		n.Error = cmp.Or(n.Error, other.Error)
	}
}
