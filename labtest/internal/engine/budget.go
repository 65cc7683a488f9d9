package engine

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// A budget adds up what agents and judges spend. A limit of 0 is none.
type budget struct {
	tokenLimit int
	costLimit  float64

	mu     sync.Mutex
	tokens int
	cost   float64
	spent  atomic.Pointer[error] // why no further call may start
}

func (b *budget) spend(u *record.Usage) {
	if u == nil || b.tokenLimit == 0 && b.costLimit == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tokens += u.TokensIn + u.TokensOut
	b.cost += u.CostUSD
	var why error
	switch {
	case b.tokenLimit > 0 && b.tokens >= b.tokenLimit:
		why = fmt.Errorf("the budget of %s is spent", explain.Plural(b.tokenLimit, "token"))
	case b.costLimit > 0 && b.cost >= b.costLimit:
		why = fmt.Errorf("the budget of $%v is spent", b.costLimit)
	case b.costLimit > 0 && u.HasTokens && !u.HasCost:
		why = errors.New("the cost budget cannot be kept, as a model call reported tokens and no cost: " +
			"give the model's prices")
	case u.Incomplete && !u.HasTokens && !u.HasCost:
		why = errors.New("the budget cannot be kept, as a model did not report its usage")
	default:
		return
	}
	b.spent.CompareAndSwap(nil, &why)
}

// exhausted returns why no further call may start, or nil.
func (b *budget) exhausted() error {
	if why := b.spent.Load(); why != nil {
		return *why
	}
	return nil
}
