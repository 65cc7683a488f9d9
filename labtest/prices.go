package labtest

import (
	"maps"
	"slices"

	"github.com/golabtest/go-labtest/internal/call/journal"
)

// Price is what a model costs, in US dollars a million tokens.
type Price struct {
	In, Out float64
	// Cached is for input that is read from the provider's cache, and CacheWrite
	// for input that is written to it. Either is In if it is left out.
	Cached, CacheWrite float64
}

// Prices gives the run's model calls a cost, for cost_usd and judge_cost_usd.
// Each key is a model's name, exactly as the request or else the reply has it.
// No price is built in. If only some of the models have one, the total is a lower
// bound, and a gate that caps it does not pass.
func Prices(byModel map[string]Price) Option {
	return func(c *config) {
		if c.Prices == nil {
			c.Prices = map[string]journal.Price{}
		}
		for _, model := range slices.Sorted(maps.Keys(byModel)) {
			const most = 1e9 // keeps every total finite
			p := byModel[model]
			c.require(min(p.In, p.Out, p.Cached, p.CacheWrite) >= 0 && max(p.In, p.Out, p.Cached, p.CacheWrite) <= most,
				"Prices has %+v for %q: each price must be 0 or more, in dollars a million tokens", p, model)
			c.Prices[model] = journal.Price(p)
		}
	}
}
