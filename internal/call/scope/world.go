package scope

import (
	"context"
	"fmt"
	"reflect"
)

// World returns the world of the call that ctx belongs to. The error says what
// to change if there is none, or if it is not a W.
func World[W any](ctx context.Context) (W, error) {
	var none W
	want, call := reflect.TypeFor[W](), From(ctx)
	if call == nil {
		return none, fmt.Errorf("there is no world of type %v, since the context is not an eval's: "+
			"pass on the context that the agent or the scorer was given, in an eval with labtest.Setup", want)
	}
	if call.World == nil {
		return none, fmt.Errorf("no world: give the eval labtest.Setup, with a function that returns a %v "+
			"(a regrade has no world, as the agent does not run)", want)
	}
	world, ok := call.World.(W)
	if !ok {
		return none, fmt.Errorf("the world is of type %T, not %v: "+
			"ask for the type that the function given to labtest.Setup returns", call.World, want)
	}
	return world, nil
}
