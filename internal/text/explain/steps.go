package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
)

// steps returns an outline of what the agent did, and the step that a scorer
// blamed. Under All, each step gets a line.
func (o Options) steps(c *record.Case) string {
	var b strings.Builder
	if text := outline(c.Steps); text != "" && !o.All {
		b.WriteString(o.Field("steps", text))
	}
	for i := range c.Steps {
		label, blamed := fmt.Sprintf("step %d", i+1), i+1 == c.WrongStep
		if blamed && o.All {
			label += " (blamed)"
		}
		if blamed || o.All {
			b.WriteString(o.Field(label, describe(&c.Steps[i])))
		}
	}
	return b.String()
}

// outline counts the model calls, and names the tools in the order of their use.
func outline(list []steps.Step) string {
	var names []string
	modelCalls, last, repeats := 0, "", 0
	for _, s := range list {
		name := cmp.Or(s.Name, string(s.Kind))
		if s.Kind == steps.Model {
			modelCalls++
		}
		if s.Error != "" && s.Kind != steps.Span {
			name += " (failed)"
		} else if s.Kind != steps.Tool && s.Kind != steps.Retrieval {
			continue
		}
		if name == last {
			repeats++
			names[len(names)-1] = fmt.Sprintf("%s x%d", name, repeats)
		} else {
			names, last, repeats = append(names, name), name, 1
		}
	}
	switch chain := strings.Join(names, " > "); {
	case modelCalls == 0:
		return chain
	case chain == "":
		return Plural(modelCalls, "model call") + ", no tool call"
	default:
		return Plural(modelCalls, "model call") + "; " + chain
	}
}

func describe(s *steps.Step) string {
	text, result := strings.TrimSpace(string(s.Kind)+" "+s.Name), s.Result
	switch {
	case s.Kind == steps.Tool:
		text = s.Name + "(" + s.Arguments + ")"
	case s.Kind == steps.Retrieval:
		result = Plural(len(s.Documents), "document")
	case s.Model != nil && s.Model.Reply != nil:
		result = s.Model.Reply.Text
	case s.Turn != nil:
		text, result = text+" "+s.Turn.User, s.Turn.Agent
	}
	if s.Error != "" {
		result = "error: " + s.Error
	}
	if result == "" {
		return text
	}
	return text + " -> " + result
}
