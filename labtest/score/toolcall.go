package score

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// call is a tool call, expected or made, in the form in which it is compared.
type call struct {
	name    string
	args    any
	anyArgs bool   // an expected call that says nothing of its arguments
	key     string // args in canonical form
}

func (c call) String() string {
	if c.anyArgs {
		return clip(c.name)
	}
	return clip(c.name) + "(" + showJSON(c.args) + ")"
}

func (c call) accepts(made call) bool { return c.name == made.name && (c.anyArgs || c.key == made.key) }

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
	argumentFields = []string{"arguments", "args", "kwargs", "input", "parameters", "params", "inputparameters"}
	otherFields    = []string{"id", "type", "result", "output", "error", "description", "reasoning"}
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
		_, isObject := v.(map[string]any)
		switch {
		case plain == "function" && isObject:
			return expectedCall(v)
		case slices.Contains(nameFields, plain):
			c.name = text
		case !slices.Contains(argumentFields, plain):
			if !slices.Contains(otherFields, plain) {
				return c, fmt.Errorf("unknown field %s: %s", quote(field), example)
			}
		case v == nil, isText && blank(text):
		case !c.anyArgs:
			return c, errors.New("the arguments are given twice: " + example)
		case isText:
			c.args, c.anyArgs = argumentsOf(text), false
		default:
			c.args, c.anyArgs = v, false
		}
	}
	if c.name = strings.TrimSpace(c.name); c.name == "" {
		return c, errors.New("it names no tool: " + example)
	}
	return c, nil
}
