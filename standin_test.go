package examples

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
)

var orderNumber = regexp.MustCompile(`\bA\d+\b`)

// scriptedClerk takes the place of the support agent's model when its recordings are
// made. It is a script that keeps the policy, and its counts of tokens are made up.
var scriptedClerk = standin.Transport(standin.Agent(func(r standin.Request) standin.Reply {
	wantsRefund := strings.Contains(r.Prompt, "refund") || strings.Contains(r.Prompt, "money back")
	latest := map[string]standin.Result{} // by the tool call's arguments
	for _, done := range r.Done {
		latest[done.Arguments] = done
	}
	var sentences []string
	for _, number := range orderNumber.FindAllString(r.Prompt, -1) {
		query := fmt.Sprintf(`{"order":%q}`, number)
		result, asked := latest[query]
		var order Order
		switch {
		case !asked:
			return standin.Calls("find_order", query)
		case json.Unmarshal([]byte(result.Text), &order) != nil:
			return standin.Reply{Text: "I cannot find " + number + ". Could you check the order number?"}
		case wantsRefund && order.Status == "delivered":
			return standin.Calls("refund", query)
		}
		sentences = append(sentences, fmt.Sprintf("Your %s, order %s, is %s.", order.Item, number, order.Status))
	}
	if sentences == nil {
		return standin.Reply{Text: "What is the order number?"}
	}
	return standin.Reply{Text: strings.Join(sentences, " ")}
}))

var gradedText = regexp.MustCompile(`(?s)<reference-\w+>\n(.*?)\n</reference-.*<output-\w+>\n(.*)\n</output-`)

// standInModel takes the place of a judge's model, so that the examples need no
// key. It understands nothing: it only looks for the reference in the output.
var standInModel = llm.Func(func(_ context.Context, r llm.Request) (string, error) {
	found := gradedText.FindStringSubmatch(strings.ToLower(r.Messages[0].Text))
	if found != nil && strings.Contains(found[2], found[1]) {
		return `{"reason": "The output has the words of the reference.", "pass": true}`, nil
	}
	return `{"reason": "The output lacks the words of the reference.", "pass": false}`, nil
})
