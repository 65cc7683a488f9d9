package score

import (
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/labtest/trace"
)

// ToolsCalled gives the share of the named tools that the agent called, in any
// order, as reported with [trace.Tool]. A name given twice needs two calls.
func ToolsCalled(names ...string) Scorer { return namedTools("ToolsCalled", names, callRules{}.grade) }

// ToolsInOrder is [ToolsCalled], but counts only calls made in the given order.
// Other calls may come between them.
func ToolsInOrder(names ...string) Scorer {
	return namedTools("ToolsInOrder", names, callRules{inOrder: true}.grade)
}

// ToolsForbidden scores 1 if the agent called none of the named tools. As with every
// scorer of the trace, a run is inconclusive if the agent reported no tool call,
// document or usage in any case, since it may have dropped its context.
func ToolsForbidden(names ...string) Scorer {
	return namedTools("ToolsForbidden", names, func(forbidden []call, t trace.Trace) Score {
		var faults findings
		for i, made := range t.ToolCalls {
			if slices.ContainsFunc(forbidden, func(c call) bool { return c.name == made.Name }) {
				faults.add(func() string {
					return fmt.Sprintf("call %d is forbidden: %s", i+1, call{name: made.Name, args: argumentsOf(made.Arguments)})
				})
			}
		}
		if faults.count > 0 {
			return miss("%s", &faults)
		}
		return withHint(hit, len(t.ToolCalls), "trace.Tool")
	})
}

func namedTools(scorer string, names []string, grade func([]call, trace.Trace) Score) Scorer {
	if len(names) == 0 || slices.ContainsFunc(names, blank) {
		return misused("score.%s: give the name of at least one tool, and no empty name", scorer)
	}
	calls := make([]call, len(names))
	for i, name := range names {
		calls[i] = call{name: name, anyArgs: true}
	}
	return &tracer[call]{name: scorer + "(" + listOf(names) + ")", want: fixed(calls), grade: grade}
}

// MaxToolCalls scores 1 if the agent made at most n tool calls.
func MaxToolCalls(n int) Scorer {
	if n < 0 {
		return misused("score.MaxToolCalls(%d): give a limit of 0 or more", n)
	}
	return &tracer[call]{name: fmt.Sprintf("MaxToolCalls(%d)", n), want: fixed[call](nil), grade: func(_ []call, t trace.Trace) Score {
		if len(t.ToolCalls) <= n {
			return withHint(hit, len(t.ToolCalls), "trace.Tool")
		}
		return miss("the agent made %d tool calls, and the limit is %d: %s", len(t.ToolCalls), n, toolNames(t.ToolCalls))
	}}
}

func toolNames(calls []trace.ToolCall) string {
	names := make([]string, len(calls))
	for i, c := range calls {
		names[i] = c.Name
	}
	return listOf(names)
}

// ToolCalls gives the share of the case's expected calls that the agent made.
// The case's metadata lists them under key, each as a tool's name or as an object
// such as {"name": "search", "arguments": {"query": "kettle"}}, or as a
// [trace.ToolCall]. Arguments, where given, must be equal as JSON. One call made
// meets one expected call. By default order and further calls don't matter.
func ToolCalls(key string, opts ...ToolOption) Scorer {
	var rules callRules
	for _, opt := range opts {
		if opt != nil {
			opt(&rules)
		}
	}
	return &tracer[call]{name: "ToolCalls", want: listed(key, expectedCall), grade: rules.grade}
}

// A ToolOption changes what [ToolCalls] asks for.
type ToolOption func(*callRules)

// InOrder counts only the calls made in the expected order. Other calls may
// come between them.
func InOrder() ToolOption { return func(r *callRules) { r.inOrder = true } }

// NoExtraCalls divides by the number of calls made, where that is greater than
// the number expected.
func NoExtraCalls() ToolOption { return func(r *callRules) { r.noExtra = true } }

// IgnoreTools leaves out, on both sides, the calls to these tools.
func IgnoreTools(names ...string) ToolOption {
	return func(r *callRules) { r.ignoredTools = append(r.ignoredTools, names...) }
}

// IgnoreArguments leaves out the top-level arguments of these names, such as
// free text. With no names, it leaves out all arguments.
func IgnoreArguments(names ...string) ToolOption {
	return func(r *callRules) {
		r.ignoredArgs = append(r.ignoredArgs, names...)
		r.namesOnly = r.namesOnly || len(names) == 0
	}
}

type callRules struct {
	inOrder, noExtra, namesOnly bool
	ignoredTools, ignoredArgs   []string
}

// prepare applies the rules to calls that were parsed for this one use.
func (r callRules) prepare(calls []call) (kept []call) {
	for _, c := range calls {
		if slices.Contains(r.ignoredTools, c.name) {
			continue
		}
		if args, ok := c.args.(map[string]any); ok {
			for _, name := range r.ignoredArgs {
				delete(args, name)
			}
		}
		if c.anyArgs = c.anyArgs || r.namesOnly; !c.anyArgs {
			c.key = canonical(c.args)
		}
		kept = append(kept, c)
	}
	return kept
}

func (r callRules) grade(want []call, t trace.Trace) Score {
	made := make([]call, len(t.ToolCalls))
	for i, c := range t.ToolCalls {
		made[i] = call{name: c.Name, args: argumentsOf(c.Arguments)}
	}
	want, made = r.prepare(want), r.prepare(made)
	missing, spare := pairCalls(want, made)
	met, total := len(want)-len(missing), len(want)

	var faults findings
	uncalled := false
	for _, c := range missing {
		faults.add(func() string {
			i, diff := nearestCall(c, spare)
			if i < 0 {
				uncalled = true
				return "missing call " + c.String()
			}
			spare = slices.Delete(spare, i, i+1)
			return fmt.Sprintf("%s was called with different arguments (%s)", clip(c.name), diff)
		})
	}
	if r.inOrder {
		if ordered := callsInOrder(want, made); ordered < met {
			met = ordered
			faults.add(func() string { return misplaced(want, made) })
		}
	}
	if r.noExtra {
		total = max(total, len(made))
		for _, c := range spare {
			faults.add(func() string { return "unexpected call " + c.String() })
		}
	}
	if met == total {
		return hit
	}
	got := partial(ratio(met, total), "%d of %d expected calls: %s", met, len(want), &faults)
	if uncalled && len(t.ToolCalls) > 0 {
		got.Reason += "; the agent called " + toolNames(t.ToolCalls)
	}
	return withHint(got, len(t.ToolCalls), "trace.Tool")
}

// pairCalls returns the calls of each side that have no partner. Expected calls
// with arguments choose first, since the others will take any call of the tool.
func pairCalls(want, made []call) (missing, spare []call) {
	spare = slices.Clone(made)
	for _, anyArgs := range []bool{false, true} {
		for _, c := range want {
			if c.anyArgs != anyArgs {
				continue
			}
			if i := slices.IndexFunc(spare, c.accepts); i >= 0 {
				spare = slices.Delete(spare, i, i+1)
			} else {
				missing = append(missing, c)
			}
		}
	}
	return missing, spare
}

// nearestCall finds the call of the same tool whose arguments agree most.
func nearestCall(c call, made []call) (index int, nearest *jsonDiff) {
	index = -1
	for i, other := range made {
		if other.name != c.name {
			continue
		}
		if d := diffJSON(c.args, other.args); index < 0 || ratio(d.agreed, d.fields) > ratio(nearest.agreed, nearest.fields) {
			index, nearest = i, d
		}
	}
	return index, nearest
}

// callsInOrder is the length of the longest common subsequence. Calls cannot be
// numbered for commonSubsequence, since one without arguments accepts many.
func callsInOrder(want, made []call) int {
	row := make([]int, len(made)+1)
	for _, c := range want {
		diagonal := 0
		for j, other := range made {
			if c.accepts(other) {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], max(diagonal, row[j], row[j+1])
		}
	}
	return row[len(made)]
}

// misplaced names the first expected call that was made, but too early.
func misplaced(want, made []call) string {
	rest, previous := made, call{}
	for _, c := range want {
		if i := slices.IndexFunc(rest, c.accepts); i >= 0 {
			rest, previous = rest[i+1:], c
		} else if slices.ContainsFunc(made, c.accepts) {
			return fmt.Sprintf("out of order: %s should come after %s", c, previous)
		}
	}
	return "the calls are out of order"
}
