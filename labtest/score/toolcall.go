package score

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// call is a tool call, expected or made, in the form in which it is compared.
type call struct {
	name string
	args any    // for an expected call with a schema, the schema's JSON; nil until text is parsed
	key  string // args in canonical form, once [callRules.prepare] has run

	// For an expected call.
	anyArgs     bool // it says nothing of its arguments
	partialArgs bool // it allows more arguments than it gives
	hasSchema   bool
	schema      *jsonschema.Schema

	// For a call that was made.
	number, step int    // among the tool calls and the steps, from 1; step is 0 if unknown
	reply        int    // the step that asked for it together with others, or 0
	text         string // its arguments, which few rules need to parse
	failure      string
	noResult     bool
}

// callsMade reads the trace's ToolCalls, and not its Steps: a trace that was built
// or filtered by hand may have no steps, or more.
func callsMade(t trace.Trace) []call {
	made := make([]call, len(t.ToolCalls))
	askedBy := map[int]int{}
	for i := range t.Steps {
		for _, at := range steps.AskedTogether(t.Steps, i) {
			askedBy[at+1] = i + 1
		}
	}
	passed := 0 // steps
	for i, c := range t.ToolCalls {
		made[i] = call{name: c.Name, text: c.Arguments, number: i + 1, failure: c.Error}
		at := slices.IndexFunc(t.Steps[passed:], func(s trace.Step) bool {
			return s.Kind == steps.Tool && s.Name == c.Name && s.Arguments == c.Arguments && s.Error == c.Error
		})
		if at >= 0 {
			passed += at + 1
			made[i].step, made[i].noResult = passed, t.Steps[passed-1].NoResult
			made[i].reply = askedBy[passed]
		}
	}
	return made
}

func (c call) String() string {
	if c.anyArgs || c.hasSchema {
		return clip(c.name)
	}
	if c.args == nil {
		c.args = argumentsOf(c.text)
	}
	return clip(c.name) + "(" + showJSON(c.args) + ")"
}

func (c call) accepts(made call) bool {
	switch {
	case c.name != made.name:
		return false
	case c.anyArgs:
		return true
	case c.hasSchema:
		return isObject(made.args) && c.schema.Validate(made.args) == nil
	}
	return c.key == made.key || c.partialArgs && c.diff(made).count == 0
}

func (c call) diff(made call) *jsonDiff {
	d := &jsonDiff{partial: c.partialArgs}
	d.compare(c.args, made.args)
	return d
}

// mismatch says why c does not accept a call of its tool, and how near that came,
// from 0 to 1.
func (c call) mismatch(made call) (why string, nearness float64) {
	if !c.hasSchema {
		d := c.diff(made)
		return fmt.Sprintf("with different arguments (%s)", d), ratio(d.agreed, d.fields)
	}
	// A schema's "properties" and "required" let through whatever is no object.
	if !isObject(made.args) {
		return "with arguments that are no JSON object: " + showJSON(made.args), 0
	}
	return fmt.Sprintf("with arguments that break the schema (%s)", schemaFaults(c.schema.Validate(made.args))), 0
}

func isObject(v any) bool {
	_, ok := v.(map[string]any)
	return ok
}

func toolNames(calls []call) string {
	names := make([]string, len(calls))
	for i, c := range calls {
		names[i] = c.name
	}
	return listOf(names)
}

// argumentsOf reads arguments given as JSON text. What is not JSON is compared
// as it stands.
func argumentsOf(text string) any {
	args, err := parseJSON(text)
	switch {
	case blank(text), err == nil && args == nil:
		return map[string]any{}
	case err != nil:
		return text
	}
	return args
}

// The names that model APIs and other eval tools give to the parts of a call.
var (
	nameFields     = []string{"name", "tool", "toolname", "function"}
	argumentFields = strings.Fields(`arguments args kwargs input parameters params inputparameters
		toolinput toolargs toolarguments`)
	otherFields = []string{"id", "type", "index", "result", "output", "error", "description", "reasoning"}
)

// expectedCall reads a tool's name, or an object with a name and arguments. It
// refuses an unknown field, which may be arguments that would go unchecked.
func expectedCall(item any) (call, error) {
	const example = `write a name, or {"name": "search", "arguments": {"query": "kettle"}}`
	c := call{anyArgs: true}
	c.name, _ = item.(string)
	if strings.ContainsAny(c.name, "(){}") {
		return c, fmt.Errorf("%s is no tool's name: %s", quote(c.name), example)
	}
	object, _ := item.(map[string]any)
	for _, field := range slices.Sorted(maps.Keys(object)) {
		v, plain := object[field], strings.ToLower(strings.ReplaceAll(field, "_", ""))
		text, isText := v.(string)
		isSchema := plain == "argumentsschema"
		switch {
		case plain == "function" && isObject(v):
			// What stands beside the function, such as a schema, must not go unchecked.
			delete(object, field)
			maps.Copy(object, v.(map[string]any))
			return expectedCall(object)
		case slices.Contains(nameFields, plain):
			c.name = text
		case !slices.Contains(argumentFields, plain) && !isSchema:
			if !slices.Contains(otherFields, plain) {
				return c, fmt.Errorf("unknown field %s: %s", quote(field), example)
			}
		case v == nil, isText && blank(text):
		case !c.anyArgs:
			return c, errors.New("the arguments are given twice: " + example)
		case isText:
			c.args, c.anyArgs, c.hasSchema = argumentsOf(text), false, isSchema
		default:
			c.args, c.anyArgs, c.hasSchema = v, false, isSchema
		}
	}
	if c.hasSchema && !isObject(c.args) {
		return c, errors.New(`"arguments_schema" is no JSON object: write a JSON Schema with "properties"`)
	}
	if c.name = strings.TrimSpace(c.name); c.name == "" {
		return c, errors.New("it names no tool: " + example)
	}
	return c, nil
}
