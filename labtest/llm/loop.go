package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/internal/rawdata"
	"github.com/golabtest/go-labtest/labtest/internal/wire/compose"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
	"github.com/golabtest/go-labtest/labtest/media"
)

// Generate implements [Model].
func (c *client) Generate(ctx context.Context, r Request) (string, error) {
	scope.From(ctx).AskedModel(c.id)
	text, err := c.loop(ctx, r)
	return text, c.blame(ctx, err)
}

// loop asks the model, and runs the tools that it calls, until it answers.
func (c *client) loop(ctx context.Context, r Request) (string, error) {
	tools := r.Tools()
	request, err := c.request(r, tools)
	if err != nil {
		return "", err
	}
	if len(tools) > 0 {
		c.memory.recall(ctx, request)
	}
	lastPrompt := 0 // in tokens
	for step := 1; ; step++ {
		got, err := c.ask(ctx, request)
		if err == nil {
			err = c.checkPromptWasRead(ctx, request, got, lastPrompt)
		}
		if err != nil {
			return "", err
		}
		calls := slices.DeleteFunc(slices.Clone(got.ToolCalls), func(call dialect.ToolCall) bool { return call.Server })
		if got.Ending != dialect.ToolUse || len(tools) == 0 || len(calls) == 0 {
			if len(tools) > 0 {
				c.memory.keep(ctx, request)
			}
			return c.answer(ctx, got)
		}
		if step == c.maxSteps {
			return "", fmt.Errorf("%w, last %s, and gave no answer in %d model calls: llm.MaxSteps sets the limit",
				ErrTooManySteps, c.quote(calls[0].Name), step)
		}
		round := compose.Round{Turn: got.Turn, Results: c.runTools(ctx, tools, calls)}
		if err := ctx.Err(); err != nil {
			return "", err
		}
		last := &request.Messages[len(request.Messages)-1]
		last.Rounds, lastPrompt = append(last.Rounds, round), got.Usage.In
	}
}

func (c *client) request(r Request, tools []Tool) (compose.Request, error) {
	out := compose.Request{
		Model: c.model, Params: c.params, Stream: c.stream, System: r.System, Schema: r.Schema,
	}
	if c.broken != nil {
		return out, hopeless{c.broken}
	}
	if r.Schema != "" && !json.Valid([]byte(r.Schema)) {
		return out, hopeless{errors.New("the request's Schema is not JSON")}
	}
	if err := cmp.Or(rawdata.Check(r.System), rawdata.Check(r.Messages)); err != nil {
		return out, fmt.Errorf("the request %w", err)
	}
	for _, m := range r.Messages {
		out.Messages = append(out.Messages, compose.Message{Role: string(cmp.Or(m.Role, User)), Text: m.Text})
	}
	if files := r.Media(); len(files) > 0 {
		if slices.ContainsFunc(files, media.File.IsZero) {
			return out, errors.New("the request's Media holds an empty media.File")
		}
		if n := len(out.Messages); n == 0 || out.Messages[n-1].Role != string(User) {
			out.Messages = append(out.Messages, compose.Message{Role: string(User)})
		}
		out.Messages[len(out.Messages)-1].Media = files
	}
	if len(tools) > 0 && len(out.Messages) == 0 {
		return out, errors.New("the request has tools and no message")
	}
	for _, t := range tools {
		out.Tools = append(out.Tools, compose.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return out, nil
}

// runTools returns the results of the tool calls, in their order.
func (c *client) runTools(ctx context.Context, tools []Tool, calls []dialect.ToolCall) []compose.Result {
	results := make([]compose.Result, len(calls))
	var jobs []func()
	for i, call := range calls {
		finish := toolNamed(tools, call.Name).start(ctx, call)
		job := func() {
			got, err := finish()
			if err != nil {
				got = Result{Text: cmp.Or(err.Error(), "the tool failed")}
			}
			results[i] = compose.Result{CallID: call.ID, Text: got.Text, Media: got.Media, IsError: err != nil}
		}
		if c.oneTool || len(calls) == 1 {
			job()
		} else {
			jobs = append(jobs, job)
		}
	}
	atOnce(jobs)
	return results
}

// toolNamed returns the tool of that name, or one that tells the model its mistake.
func toolNamed(tools []Tool, name string) Tool {
	var names []string
	for _, t := range tools {
		if t.Name == name {
			return t
		}
		names = append(names, t.Name)
	}
	return Tool{Name: name, broken: fmt.Errorf("unknown tool %q: the tools are %s", name, strings.Join(names, ", "))}
}

// atOnce runs the jobs and waits for them. If one panics or calls t.Fatal, the
// same then happens in the caller's goroutine, where an eval can deal with it.
func atOnce(jobs []func()) {
	aborts := make([]func(), len(jobs))
	var wg sync.WaitGroup
	for i, job := range jobs {
		wg.Go(func() {
			defer func() {
				if p := recover(); p != nil {
					text := fmt.Sprintf("%v\n\n%s", p, debug.Stack())
					aborts[i] = func() { panic(text) }
				}
			}()
			aborts[i] = runtime.Goexit // stands unless the job returns
			job()
			aborts[i] = nil
		})
	}
	wg.Wait()
	for _, abort := range aborts {
		if abort != nil {
			abort()
		}
	}
}
