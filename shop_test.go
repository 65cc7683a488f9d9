package examples

import (
	"context"
	"fmt"
	"os"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/llm"
)

// Shop is the world that the support agent can change: its orders, by number.
type Shop map[string]Order

type Order struct {
	Item   string `json:"item"`
	Status string `json:"status"`
}

func newShop(context.Context, labtest.CaseInfo) (Shop, error) {
	return Shop{"A1": {"kettle", "delivered"}, "A2": {"toaster", "delivered"}, "A3": {"lamp", "shipped"}}, nil
}

// Statuses is the part of the shop that a case checks.
func (s Shop) Statuses() map[string]string {
	statuses := map[string]string{}
	for number, order := range s {
		statuses[number] = order.Status
	}
	return statuses
}

type Query struct {
	Order string `json:"order" jsonschema:"the order's number, such as A7"`
}

func findOrder(ctx context.Context, q Query) (Order, error) {
	order, ok := labtest.World[Shop](ctx)[q.Order]
	if !ok {
		return Order{}, fmt.Errorf("there is no order %s", q.Order)
	}
	return order, nil
}

func refund(ctx context.Context, q Query) (Order, error) {
	order, err := findOrder(ctx, q)
	if err != nil {
		return Order{}, err
	}
	order.Status = "refunded"
	// With EXAMPLE_FAULT set, the tool reports a refund that it never stores.
	if os.Getenv("EXAMPLE_FAULT") == "" {
		labtest.World[Shop](ctx)[q.Order] = order
	}
	return order, nil
}

const policy = `You answer the customers of a shop. Look an order up before you act on it.
Refund an order only if it is delivered and the customer asks for that.
Give an order's status in the shop's own word. If you find no order, ask for the order number.`

// supportAgent loops over the model and its tools until the model answers.
func supportAgent(model llm.Model) labtest.Agent[string, string] {
	return llm.Agent(model, policy,
		llm.NewTool("find_order", "Gives an order's item and status.", findOrder),
		llm.NewTool("refund", "Pays an order back.", refund))
}
