package journal

import (
	"cmp"
	"context"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Price is in US dollars a million tokens. Input that is read from a cache or
// written to one costs as much as other input unless it has a price of its own.
type Price struct{ In, Out, Cached, CacheWrite float64 }

func (p Price) of(t Tokens) float64 {
	plain := max(0, t.In-t.Cached-t.CacheWritten)
	return (float64(plain)*p.In + float64(t.Out)*p.Out +
		float64(t.Cached)*cmp.Or(p.Cached, p.In) + float64(t.CacheWritten)*cmp.Or(p.CacheWrite, p.In)) / 1e6
}

type pricesKey struct{}

// WithPrices returns a context whose journals price model calls by these
// prices, which are by the model's name in the request or else in the reply.
func WithPrices(ctx context.Context, prices map[string]Price) context.Context {
	return context.WithValue(ctx, pricesKey{}, prices)
}

// Spending is a running total of usage.
type Spending struct {
	steps.Usage
	Unpriced bool // some tokens have no price
}

func (s *Spending) addTokens(u steps.Usage) {
	s.TokensIn, s.TokensOut = s.TokensIn+u.TokensIn, s.TokensOut+u.TokensOut
	s.TokensCached += u.TokensCached
	s.HasTokens, s.Incomplete = s.HasTokens || u.HasTokens, s.Incomplete || u.Incomplete
}

func (s *Spending) addCost(other Spending) {
	s.CostUSD += other.CostUSD
	s.HasCost, s.Unpriced = s.HasCost || other.HasCost, s.Unpriced || other.Unpriced
}

// meter gives each model call its Model, with its usage, and returns the total.
//
// An agent that reports tokens or cost by hand is taken to report all that it
// spent outside package llm, so what was seen of that is not added again.
func meter(nodes []*node, s Setting) steps.Usage {
	total := s.ByHand
	var seen Spending
	for _, n := range nodes {
		if n.Call == nil {
			continue
		}
		u := n.usage(s.Prices)
		if n.Kind == steps.Model {
			c := n.Call
			n.Model = &steps.ModelCall{Finish: c.Finish, Reasoning: c.Reasoning, Unreadable: c.Unreadable}
			if u != (steps.Usage{}) {
				n.Model.Usage = &u
			}
		}
		into := &seen
		if n.Source == Client {
			into = &total
		}
		into.addTokens(u)
		into.addCost(Spending{u, u.HasTokens && !u.HasCost})
	}

	hand := s.ByHand
	handTokens := hand.TokensIn+hand.TokensOut > 0
	if !handTokens {
		total.addTokens(seen.Usage)
	} else if hand.TokensIn == seen.TokensIn {
		total.TokensCached += seen.TokensCached
	}
	if !hand.HasCost && (seen.HasCost || !handTokens) {
		total.addCost(seen)
		unseen := seen.Incomplete || hand.TokensIn > seen.TokensIn || hand.TokensOut > seen.TokensOut
		total.Unpriced = total.Unpriced || unseen
	}
	total.Incomplete = total.Incomplete || total.Unpriced && total.HasCost
	return total.Usage
}

func (n *node) usage(prices map[string]Price) steps.Usage {
	c := n.Call
	if !c.Tokens.Known {
		return steps.Usage{Incomplete: c.Billed}
	}
	u := steps.Usage{TokensIn: c.Tokens.In, TokensOut: c.Tokens.Out, TokensCached: c.Tokens.Cached, HasTokens: true}
	price, priced := prices[n.Name]
	if !priced {
		price, priced = prices[c.Model]
	}
	switch {
	case c.Price != nil:
		u.CostUSD, u.HasCost = c.Price.of(c.Tokens), true
	case priced:
		u.CostUSD, u.HasCost = price.of(c.Tokens), true
	case c.Cost != nil:
		u.CostUSD, u.HasCost = *c.Cost, true
	}
	return u
}
