package labtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/score"
)

// A request is the arguments of an entry point. This file takes their types off,
// for the engine.
type request[I, O any] struct {
	kind    record.Kind
	agent   Agent[I, O]            // for a run of one agent
	agents  map[string]Agent[I, O] // for a comparison
	saved   *engine.Agent          // in place of either, for outputs from elsewhere
	dataset Dataset[I, O]
	scorer  score.Scorer
	opts    []Option
}

// spec returns an error, which names the fix, for any misuse that it can see.
func (r request[I, O]) spec() (engine.Spec, error) {
	cfg, err := newConfig(r.kind, r.opts)
	if err != nil {
		return engine.Spec{}, err
	}
	var zero O
	spec := engine.Spec{Kind: r.kind, Cases: untypedCases(r.dataset), Options: cfg.Options, Zero: zero}
	spec.Decode = func(text string, opts ...json.Options) (any, error) { return record.FromText[O](text, opts...) }
	switch {
	case !r.kind.Scored():
	case r.scorer != nil:
		spec.Scorer = r.scorer
	case reflect.TypeFor[O]().Kind() == reflect.String:
		spec.Scorer = score.Exact()
	default:
		spec.Scorer = score.Equal()
	}

	agents := r.agents
	switch {
	case r.saved != nil:
		spec.Agents = []engine.Agent{{Name: cmp.Or(cfg.name, r.saved.Name), Saved: r.saved.Saved}}
	case r.kind.Several() && len(agents) == 0:
		return spec, errors.New("there are no agents: put them in the map by name")
	case r.kind.Several():
	case r.agent == nil:
		return spec, errors.New("the agent is nil")
	default:
		agents = map[string]Agent[I, O]{cmp.Or(cfg.name, functionName(r.agent)): r.agent}
	}
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		if name == "" || agents[name] == nil {
			return spec, fmt.Errorf("the agent %q needs both a name and a function", name)
		}
		spec.Agents = append(spec.Agents, engine.Agent{Name: name, Answer: untypedAgent[I, O]{agents[name]}.answer})
	}
	return spec, prepareConversations(&spec, agents)
}

type untypedAgent[I, O any] struct{ agent Agent[I, O] }

func (a untypedAgent[I, O]) answer(ctx context.Context, input any) (any, error) {
	typed, _ := input.(I) // a nil interface is not an I
	return a.agent(ctx, typed)
}

func untypedCases[I, O any](dataset Dataset[I, O]) []engine.Case {
	cases := make([]engine.Case, len(dataset))
	// Go gives every case an Expected. If each is the zero value, none was meant,
	// except where a file spelled out a 0 or a false.
	text, anyMeant := reflect.TypeFor[O]().Kind() == reflect.String, false
	for i := range dataset {
		from := &dataset[i]
		zero := reflect.ValueOf(&from.Expected).Elem().IsZero()
		anyMeant = anyMeant || !zero || !text && from.origin.file != "" && !from.origin.noExpected
		cases[i] = engine.Case{
			Name: from.Name, Input: from.Input, Expected: from.Expected, Tags: from.Tags, Metadata: from.Metadata,
			Accepted: convert(from.Accepted, func(answer O) any { return answer }),
			File:     from.origin.file, Line: from.origin.line, Blank: zero && from.origin.noExpected,
		}
	}
	for i := range cases {
		cases[i].NoExpected = cases[i].Blank || !anyMeant
	}
	return cases
}

var literalName = regexp.MustCompile(`^(func)?\d+$`)

// functionName returns the name of the agent's function or method.
func functionName[I, O any](agent Agent[I, O]) string {
	if p := speakersOf(agent); p != nil && p.agent != nil {
		return functionName(p.agent)
	}
	name := strings.TrimSuffix(strings.ReplaceAll(symbolOf(agent), "[...]", ""), "-fm")
	name = name[strings.LastIndex(name, ".")+1:]
	if name == "" || literalName.MatchString(name) {
		return "unknown"
	}
	return name
}

func symbolOf[I, O any](agent Agent[I, O]) string {
	return runtime.FuncForPC(reflect.ValueOf(agent).Pointer()).Name()
}

func convert[A, B any](from []A, f func(A) B) (to []B) {
	for _, a := range from {
		to = append(to, f(a))
	}
	return to
}
