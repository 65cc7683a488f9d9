package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	derive "github.com/google/jsonschema-go/jsonschema"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/internal/observe"
	"github.com/golabtest/go-labtest/labtest/internal/rawdata"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
	"github.com/golabtest/go-labtest/labtest/media"
)

// A Tool is a function that a model can call. Make one with [NewTool]. The
// fields are what the model is told, and can be changed on a copy.
type Tool struct {
	Name        string
	Description string
	Schema      string // a JSON Schema, which the arguments have to meet

	// run is also told which call of the tool this is, from 1.
	run    func(ctx context.Context, arguments string, number int) (Result, error)
	calls  *atomic.Int64 // numbers the tool calls outside an eval
	broken error
}

// Result is what a tool gives back to the model.
type Result struct {
	Text  string
	Media []media.File
}

// String returns the text, followed by a line that names each file.
func (r Result) String() string {
	text := r.Text
	for _, file := range r.Media {
		text = strings.TrimPrefix(text+"\n"+file.String(), "\n")
	}
	return text
}

// NewTool makes a tool of a function. The schema of its arguments is derived
// from the struct A: a field is named by its json tag, described by its
// jsonschema tag, and optional if it has omitempty or omitzero.
//
// A string or a [Result] goes back to the model as it is, and any other R as
// JSON, with each [media.File] in it attached. An error goes back too, as do
// arguments that do not fit A, so that the model can try again. The function is
// given the case's context, and is called from many goroutines.
func NewTool[A, R any](name, description string, run func(context.Context, A) (R, error)) Tool {
	t := Tool{Name: name, Description: description, calls: new(atomic.Int64)}
	t.Schema, t.broken = schemaFor[A](func(*derive.Schema) {})
	if t.Schema == "true" { // A takes any JSON, and arguments are always an object
		t.Schema = `{"type":"object","properties":{}}`
	}
	if run == nil {
		return t
	}
	t.run = func(ctx context.Context, arguments string, _ int) (Result, error) {
		var args A
		if err := json.Unmarshal([]byte(arguments), &args); err != nil {
			return Result{}, fmt.Errorf("invalid arguments: %w", err)
		}
		value, err := run(ctx, args)
		if err != nil {
			return Result{}, err
		}
		result, ready := any(value).(Result)
		if ready {
			result.Media, err = media.Find(result.Media), rawdata.Check(result.Text)
		} else {
			result.Text, result.Media, err = forModel(value)
		}
		if err != nil {
			// This is a fault of the test, from which a model should not recover.
			err = fmt.Errorf("llm: the result of the tool %s %w", name, err)
			scope.From(ctx).Invalidate(err)
			return Result{}, err
		}
		return result, nil
	}
	return t
}

// Call runs the tool on arguments in JSON, and reports that as a step. It is for
// a [Model] or an agent of your own: the models of this package need no help.
func (t Tool) Call(ctx context.Context, arguments string) (Result, error) {
	if err := t.check(); err != nil {
		return Result{}, abortRun(ctx, fmt.Errorf("llm: %w", err))
	}
	return t.start(ctx, dialect.ToolCall{Name: t.Name, Arguments: arguments})()
}

// start does the part of a tool call whose order matters, and returns the rest.
// Calls that then run at once are still numbered and reported as they were asked for.
func (t Tool) start(ctx context.Context, call dialect.ToolCall) (finish func() (Result, error)) {
	ctx, report := observe.Tool(ctx, call)
	arguments := cmp.Or(strings.TrimSpace(call.Arguments), "{}") // as some servers write "none"
	refused, number := t.broken, 0
	if refused == nil {
		if err := checkJSON(arguments, t.Schema); err != nil {
			refused = fmt.Errorf("invalid arguments: %w", err)
		} else {
			number = t.count(ctx)
		}
	}
	return func() (result Result, err error) {
		if err = refused; err == nil {
			result, err = t.run(ctx, arguments, number)
		}
		report(result.String(), err)
		return result, err
	}
}

func (t Tool) count(ctx context.Context) int {
	if call := scope.From(ctx); call != nil {
		return call.Repeat("tool "+t.Name) + 1
	}
	return int(t.calls.Add(1))
}

// toolName is what all providers take, up to 64 bytes.
var toolName = regexp.MustCompile(`^[\w-]+$`)

func (t Tool) check() error {
	var schema struct{ Type any }
	var problem error
	switch {
	case t.broken != nil:
		problem = t.broken
	case t.run == nil:
		problem = errors.New("it has no function: make it with llm.NewTool")
	case !toolName.MatchString(t.Name) || len(t.Name) > 64:
		problem = errors.New("a name is 1 to 64 ASCII letters, digits, _ and -")
	case json.Unmarshal([]byte(t.Schema), &schema) != nil || schema.Type != "object":
		problem = errors.New(`its arguments must be a struct, or have a Schema of "type": "object"`)
	default:
		return nil
	}
	return fmt.Errorf("the tool %q: %w", t.Name, problem)
}

func checkTools(tools []Tool) error {
	seen := map[string]bool{}
	for _, t := range tools {
		if err := t.check(); err != nil {
			return err
		}
		if seen[t.Name] {
			return fmt.Errorf("two tools are named %q: change the Name of one", t.Name)
		}
		seen[t.Name] = true
	}
	return nil
}
