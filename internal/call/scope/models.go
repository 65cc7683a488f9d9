package scope

import (
	"slices"
	"sync"
)

// A model's name often comes from a variable or a flag, which a resumed run
// cannot see in the test binary. So each call notes the clients that it asked,
// and is reused only by a process that has made the same ones.
var modelsMade sync.Map

// ModelMade notes that the process has a client with these settings.
func ModelMade(id string) { modelsMade.Store(id, true) }

// HasModel reports whether [ModelMade] was called with id.
func HasModel(id string) bool {
	_, ok := modelsMade.Load(id)
	return ok
}

// AskedModel notes that the call used the client with that id.
func (c *Call) AskedModel(id string) {
	c.Note(func(n *Notes) {
		if !slices.Contains(n.Models, id) {
			n.Models = append(n.Models, id)
		}
	})
}
