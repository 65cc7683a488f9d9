package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/values/plainjson"
	"github.com/golabtest/go-labtest/labtest/internal/rawdata"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Agent returns an agent that puts each input to the model, under a system
// prompt that may be empty. In a session or a conversation it also sends the
// earlier turns that were answered, with the tool calls that this model made in them.
//
// Given tools, it runs those that the model asks for and sends back the results,
// until the model answers or reaches [MaxSteps]. The tool calls of one reply run
// at once, unless the model has [OneToolAtATime].
func Agent(model Model, system string, tools ...Tool) func(context.Context, string) (string, error) {
	return AgentOf[string, string](model, system, tools...)
}

// SchemaFromType stands in [AgentAs] for a schema derived from the type of the
// answer. Every field is required, and a jsonschema tag describes it.
const SchemaFromType = "llm.SchemaFromType"

// AgentAs is [Agent] for structured output: the model is held to a JSON Schema
// (see [Request] and [SchemaFromType]), and its answer is decoded into O by
// encoding/json.
func AgentAs[O any](model Model, system, schema string, tools ...Tool) func(context.Context, string) (O, error) {
	return decoding[string, O](model, system, schema, tools)
}

// AgentOf is [Agent] for inputs and answers of any type. An input that is no
// string is sent as JSON, and each [media.File] in it as an image or a document.
// An answer that is no string is held to [SchemaFromType].
func AgentOf[I, O any](model Model, system string, tools ...Tool) func(context.Context, I) (O, error) {
	if reflect.TypeFor[O]().Kind() != reflect.String {
		return decoding[I, O](model, system, SchemaFromType, tools)
	}
	a := newAgent(model, Request{System: system}, tools)
	return func(ctx context.Context, input I) (out O, err error) {
		text, err := a.ask(ctx, input)
		reflect.ValueOf(&out).Elem().SetString(text)
		return out, err
	}
}

func decoding[I, O any](model Model, system, schema string, tools []Tool) func(context.Context, I) (O, error) {
	var underived error
	if schema == SchemaFromType {
		schema, underived = answerSchema[O]()
	}
	a := newAgent(model, Request{System: system, Schema: schema}, tools)
	a.broken = errors.Join(a.broken, underived)
	return func(ctx context.Context, input I) (O, error) {
		var out O
		text, err := a.ask(ctx, input)
		if err != nil {
			return out, err
		}
		// A missing field would be decoded as its zero value, which may be the expected one.
		if schema != "" {
			if err := checkJSON(text, schema); err != nil {
				return out, fmt.Errorf("llm: the server ignored the schema (%w), as llama.cpp and Ollama do "+
					"on some APIs other than llm.OpenAI's; the answer was: %s", err, excerpt(text))
			}
		}
		if err := json.Unmarshal([]byte(text), &out); err != nil {
			return *new(O), fmt.Errorf("llm: the answer is no %T: %w: %s", out, err, excerpt(text))
		}
		return out, nil
	}
}

type agent struct {
	model   Model
	request Request // without the messages
	tools   []Tool
	id      string // see [scope.ModelMade]
	broken  error  // why it can answer no input
}

func newAgent(model Model, r Request, tools []Tool) *agent {
	a := &agent{model: model, request: r, tools: slices.Clone(tools), broken: checkTools(tools)}
	if f, isFunc := model.(Func); model == nil || isFunc && f == nil {
		a.broken = errors.New("the model is nil: make one with llm.OpenAI, llm.Anthropic or llm.Func")
	}
	modelID := ""
	if c, ok := model.(*client); ok {
		modelID = c.id
	}
	a.id = digest(modelID, r.System, r.Schema, tools)
	scope.ModelMade(a.id)
	return a
}

func (a *agent) ask(ctx context.Context, input any) (string, error) {
	if a.broken != nil {
		return "", abortRun(ctx, fmt.Errorf("llm: %w", a.broken))
	}
	scope.From(ctx).AskedModel(a.id)
	text, files, err := forModel(input)
	if err != nil {
		return "", fmt.Errorf("llm: the input %w", err)
	}
	r := a.request
	for _, turn := range trace.History(ctx) {
		if turn.Agent != "" { // providers refuse an empty message
			r.Messages = append(r.Messages, Message{User, turn.User}, Message{Assistant, turn.Agent})
		}
	}
	r.Messages = append(r.Messages, Message{User, text})
	r.tools, r.media = enclose(a.tools), enclose(files)
	return Func(a.model.Generate).Generate(ctx, r) // which checks that both were read
}

// forModel returns a value as a model is shown it: a string as it is, and
// anything else as JSON in which each file is named by its place among the files.
// The error reads on from a subject.
func forModel(value any) (text string, files []media.File, err error) {
	if err := rawdata.Check(value); err != nil {
		return "", nil, err
	}
	if v := reflect.ValueOf(value); v.Kind() == reflect.String {
		return v.String(), nil, nil
	}
	if file, ok := value.(media.File); ok {
		if file.IsZero() {
			return "", nil, errors.New("is an empty media.File")
		}
		return "", []media.File{file}, nil
	}
	if text, err = plainjson.Text(value, ""); err != nil {
		return "", nil, fmt.Errorf("cannot be written as JSON: %w", err)
	}
	files = media.Find(value)
	for i, file := range files {
		text = strings.ReplaceAll(text, file.String(), fmt.Sprintf("[attached file %d]", i+1))
	}
	return text, files, nil
}
