package labtest

import (
	"context"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
)

// CaseInfo is what [Setup] is told of a case. It holds no expected output.
type CaseInfo struct {
	Name     string
	Trial    int // from 0
	Tags     map[string]string
	Metadata map[string]any
}

// Setup gives each trial of each case, for each agent, a fresh world: a fake shop,
// a database, a folder. The agent acts on it and scorers inspect it, both through
// [World]. If it has a Close method, it is closed after grading, and also after an
// error, a panic or a time-out.
//
// Building the world counts toward the [Timeout], and not as latency. If build or
// Close fails, the case is an error. The maps and slices in the CaseInfo are
// copies that build may keep; what a pointer in them leads to is shared.
func Setup[W any](build func(context.Context, CaseInfo) (W, error)) Option {
	return func(c *config) {
		c.require(build != nil, "Setup needs a function")
		c.require(c.Setup == nil, "Setup is given twice: build one world that holds both")
		c.Setup = func(ctx context.Context, name string, trial int, of *engine.Case) (any, error) {
			return build(ctx, deep.Copy(CaseInfo{name, trial, of.Tags, of.Metadata}))
		}
	}
}

// World returns what [Setup] built for the case that ctx belongs to. If there is
// no world, or it is not a W, it panics with a message that names the fix. An eval
// reports that as the case's error.
func World[W any](ctx context.Context) W {
	world, err := scope.World[W](ctx)
	if err != nil {
		scope.From(ctx).Invalidate(err)
		panic(err)
	}
	return world
}

// Trial returns which trial of its case the call with this context is, from 0
// to one less than the number given to [Repeat]. Outside a run it returns 0.
func Trial(ctx context.Context) int { return scope.From(ctx).Place().Trial }
