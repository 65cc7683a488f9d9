package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/golabtest/go-labtest/labtest/trace"
)

// ToolsCalled gives the share of the named tools that the agent called, in any
// order. A name given twice needs two tool calls.
func ToolsCalled(names ...string) Scorer { return namedTools("ToolsCalled", names, &callRules{}) }

// ToolsInOrder is [ToolsCalled], but counts only calls made in the given order.
// Other calls may come between them.
func ToolsInOrder(names ...string) Scorer {
	return namedTools("ToolsInOrder", names, &callRules{inOrder: true})
}

func namedTools(scorer string, names []string, rules *callRules) Scorer {
	if err := checkNames(scorer, names); err != nil {
		return misuse{err}
	}
	calls := make([]call, len(names))
	for i, name := range names {
		if strings.Contains(name, "*") {
			return misused("score.%s takes whole names, and no pattern such as %q", scorer, name)
		}
		calls[i] = call{name: name, anyArgs: true}
	}
	return tracer(scorer+"("+listOf(names)+")", fixed(calls), rules.grade, aPass)
}

// ToolCalls gives the share of the case's expected calls that the agent made.
// The case's metadata lists them under key, each as a tool's name or as an object
// such as {"name": "search", "arguments": {"query": "kettle"}}, or as a
// [trace.ToolCall]. Arguments, where given, must be equal as JSON. In their place
// "arguments_schema" may give a JSON Schema, for alternatives, optional arguments,
// patterns and ranges.
//
// One call made meets one expected call, and they are paired so that the most are
// met. By default order and further calls don't matter.
func ToolCalls(key string, opts ...ToolOption) Scorer {
	rules := new(callRules)
	for _, opt := range opts {
		if opt != nil {
			opt(rules)
		}
	}
	if rules.misuse != nil {
		return misuse{rules.misuse}
	}
	stands := func(s Score) bool { return aPass(s) && !rules.noExtra }
	return tracer("ToolCalls", listed(key, rules.expected), rules.grade, stands)
}

// A ToolOption changes what [ToolCalls] asks for.
type ToolOption func(*callRules)

// InOrder counts only the calls made in the expected order. Other calls may
// come between them.
func InOrder() ToolOption { return func(r *callRules) { r.inOrder = true } }

// NoExtraCalls divides by the number of calls made, where that is greater than
// the number expected.
func NoExtraCalls() ToolOption { return func(r *callRules) { r.noExtra = true } }

// IgnoreTools leaves out, on both sides, the calls to these tools. A * in a name
// stands for any text.
func IgnoreTools(names ...string) ToolOption {
	return func(r *callRules) { r.ignoredTools = append(r.ignoredTools, toolSet(names)) }
}

// OnlyTools leaves out, on both sides, the calls to all other tools. A * in a name
// stands for any text. With [NoExtraCalls], it holds an agent to the right changes
// and lets it look up what it likes:
//
//	score.ToolCalls("calls", score.OnlyTools("cancel_*", "refund"), score.NoExtraCalls())
func OnlyTools(names ...string) ToolOption {
	return func(r *callRules) {
		r.misuse = cmp.Or(r.misuse, checkNames("OnlyTools", names))
		r.onlyTools = append(r.onlyTools, toolSet(names))
	}
}

// PartialArguments checks only the arguments that an expected call gives, at any
// depth. The agent may pass others. Arrays must still have the same length.
func PartialArguments() ToolOption { return func(r *callRules) { r.partialArgs = true } }

// IgnoreArguments leaves out the top-level arguments of these names, such as
// free text. With no names, it leaves out all arguments.
func IgnoreArguments(names ...string) ToolOption {
	return func(r *callRules) {
		r.ignoredArgs = append(r.ignoredArgs, names...)
		r.namesOnly = r.namesOnly || len(names) == 0
	}
}

type callRules struct {
	inOrder, noExtra, namesOnly, partialArgs bool

	ignoredTools, onlyTools []func(name string) bool
	ignoredArgs             []string
	misuse                  error

	schemas sync.Map // compiled, by canonical text, since cases and trials repeat them
}

// expected reads one of a case's calls.
func (r *callRules) expected(item any) (call, error) {
	c, err := expectedCall(item)
	if c.partialArgs = r.partialArgs; err != nil || !c.hasSchema {
		return c, err
	}
	// An argument that is ignored is taken from the calls made, so it cannot be required.
	doc := c.args.(map[string]any)
	if names, ok := doc["required"].([]any); ok {
		doc["required"] = slices.DeleteFunc(names, func(name any) bool {
			text, _ := name.(string)
			return slices.Contains(r.ignoredArgs, text)
		})
	}
	key := canonical(doc)
	if known, ok := r.schemas.Load(key); ok {
		c.schema = known.(*jsonschema.Schema)
		return c, nil
	}
	if c.schema, err = compileSchema(doc); err != nil {
		return c, fmt.Errorf("arguments_schema: %w", err)
	}
	r.schemas.Store(key, c.schema)
	return c, nil
}

// prepare applies the rules to calls that were parsed for this one use.
func (r *callRules) prepare(calls []call) (kept []call) {
	for _, c := range calls {
		has := func(set func(string) bool) bool { return set(c.name) }
		if slices.ContainsFunc(r.ignoredTools, has) || r.onlyTools != nil && !slices.ContainsFunc(r.onlyTools, has) {
			continue
		}
		if args, ok := c.args.(map[string]any); ok && !c.hasSchema {
			for _, name := range r.ignoredArgs {
				delete(args, name)
			}
		}
		if c.anyArgs = c.anyArgs || r.namesOnly; !c.anyArgs && c.args != nil {
			c.key = canonical(c.args)
		}
		kept = append(kept, c)
	}
	return kept
}

func (r *callRules) grade(want []call, t trace.Trace) (Score, error) {
	want, all := r.prepare(want), callsMade(t)
	if r.noExtra || slices.ContainsFunc(want, func(c call) bool { return !c.anyArgs }) {
		for i, c := range all {
			all[i].args = argumentsOf(c.text)
		}
	}
	made := r.prepare(all)
	missing, spare := pairCalls(want, made)
	met, total := len(want)-len(missing), len(want)

	var faults breaches
	uncalled := false
	for _, c := range missing {
		faults.add(func() string {
			i, why := nearestCall(c, spare)
			if i < 0 {
				uncalled = true
				return "missing call " + c.String()
			}
			faults.step = earlier(faults.step, spare[i].step)
			spare = slices.Delete(spare, i, i+1)
			return clip(c.name) + " was called " + why
		})
	}
	if r.inOrder {
		if ordered := callsInOrder(want, made); ordered < met {
			met = ordered
			early, why := misplaced(want, made)
			faults.at(early, "%s", why)
		}
	}
	if r.noExtra {
		total = max(total, len(made))
		for _, c := range spare {
			faults.at(c, "unexpected call %s", c)
		}
	}
	if met == total {
		return hit, nil
	}
	got := partial(ratio(met, total), "%d of %d expected calls: %s", met, len(want), &faults)
	got.Step = faults.step
	if uncalled && len(all) > 0 {
		got.Reason += "; the agent called " + toolNames(all)
	}
	return withHint(got, toolsSeen(t), "trace.Tool"), nil
}

// nearestCall finds the call of the same tool whose arguments agree most, or -1.
func nearestCall(c call, made []call) (index int, mismatch string) {
	index, best := -1, -1.0
	for i, other := range made {
		if other.name != c.name {
			continue
		}
		if why, nearness := c.mismatch(other); nearness > best {
			index, best, mismatch = i, nearness, why
		}
	}
	return index, mismatch
}

// misplaced finds the first expected call that was made, but too early.
func misplaced(want, made []call) (early call, why string) {
	rest, previous := made, call{}
	for _, c := range want {
		if i := slices.IndexFunc(rest, c.accepts); i >= 0 {
			rest, previous = rest[i+1:], c
		} else if i := slices.IndexFunc(made, c.accepts); i >= 0 {
			return made[i], fmt.Sprintf("out of order: %s should come after %s", c, previous)
		}
	}
	return call{}, "the calls are out of order"
}
