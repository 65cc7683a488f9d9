package sample

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Refunds returns three trials of an agent that uses tools. For the kettle, trial
// 1 refunds the wrong order. For the toaster, trial 2 stops before the refund's
// result is seen. For the blender, trial 0 calls no tool.
func Refunds(tb testing.TB) []*record.Run {
	plan := record.Plan{Name: "TestRefunds", Agent: "support", Trials: 3, Rules: []string{"score >= 0.9"}}
	return Concluded(Run(tb, plan, 3*6, func(i int) record.Case {
		product, order := products[i/3], "A-4471"
		c := Call("refund-"+product, record.Passed)
		c.Input, c.Expected = "My "+product+" arrived broken. Can I have my money back?", ""
		c.Actual = "I am sorry about that. Your refund is on its way."
		c.Source = fmt.Sprintf("testdata/refunds.yaml:%d", 1+i/3*4)
		if i == 1 {
			order = "A-4417"
			c.Status, c.Score, c.WrongStep = record.Wrong, 0, 7
			c.Reason = `refund: order is "A-4417", want "A-4471"`
		}
		c.Steps = refundSteps(&c, product, order, 1+float64(i%3)/8)
		c.LatencyMS = c.Steps[0].DurationMS
		switch i {
		case 5:
			c.Status, c.Score, c.Answered, c.Actual, c.Error = record.Errored, 0, false, "", "timed out after 3s"
			c.Steps = c.Steps[:7]
			c.Steps[6].Result, c.Steps[6].NoResult, c.Steps[6].DurationMS = "", true, 0
		case 6:
			c.Status, c.Score, c.Reason = record.Wrong, 0, "refund was never called"
			c.Steps = c.Steps[:2]
		}
		return c
	}))
}

// refundSteps returns the steps of one refund, with every duration times pace.
func refundSteps(c *record.Case, product, order string, pace float64) []steps.Step {
	orders := fmt.Sprintf(`[{"order":"A-4417","item":"tea towel","total":8.5,"delivered":"2026-10-02"},`+
		`{"order":"A-4471","item":%q,"total":39,"delivered":"2026-10-30"}]`, product)
	const policy, refunded = "A broken item is refunded in full within 30 days.", `{"refunded":true}`
	model := func(continues, tokens int, reply string, added ...steps.Message) *steps.ModelCall {
		return &steps.ModelCall{
			Continues: continues, Messages: added, Tools: []string{"list_orders", "read_policy", "refund"},
			Reply: &steps.Message{Role: "assistant", Text: reply},
			Usage: &steps.Usage{TokensIn: tokens, TokensOut: 12 + len(reply)/4, HasTokens: true},
		}
	}
	said := func(role, text string) steps.Message { return steps.Message{Role: role, Text: text} }
	list := []steps.Step{
		{Kind: steps.Span, Name: "support", Parent: steps.NoParent, DurationMS: 2480},
		{Kind: steps.Model, Name: "small", StartMS: 4, DurationMS: 610, Model: model(0, 412,
			"Let me find that order.", said("system", "You are a shop's help desk."), said("user", c.Input))},
		{Kind: steps.Tool, Name: "list_orders", StartMS: 620, DurationMS: 140,
			Arguments: `{"customer":"C-208"}`, Result: orders},
		{Kind: steps.Tool, Name: "read_policy", StartMS: 620, DurationMS: 290,
			Arguments: `{"topic":"broken items"}`, Result: policy},
		{Kind: steps.Retrieval, Name: "policies", Parent: 3, StartMS: 650, DurationMS: 230,
			Documents: []steps.Document{{ID: "policy/returns", Text: policy}}},
		{Kind: steps.Model, Name: "small", StartMS: 920, DurationMS: 720, Model: model(2, 590,
			"The policy allows a full refund.")},
		{Kind: steps.Tool, Name: "refund", StartMS: 1650, DurationMS: 310,
			Arguments: fmt.Sprintf(`{"order":%q,"reason":"broken"}`, order), Result: refunded},
		{Kind: steps.Model, Name: "small", StartMS: 1970, DurationMS: 500,
			Model: model(6, 655, c.Actual)},
	}
	for i := range list {
		list[i].StartMS *= pace
		list[i].DurationMS *= pace
	}
	return list
}

// WithFile returns a run of one case in three trials, whose input holds a file.
func WithFile(tb testing.TB, mediaType string, data []byte) []*record.Run {
	sum := sha256.Sum256(data)
	file := record.File{SHA256: hex.EncodeToString(sum[:]), Type: mediaType, Data: data}
	r := Run(tb, record.Plan{Name: "TestReceipts", Trials: 3}, 3, func(int) record.Case {
		c := Call("receipt", record.Passed)
		c.Input = fmt.Sprintf(`{"ask":"What is the total?","scan":"[%s %d bytes sha256:%s]"}`,
			mediaType, len(data), file.SHA256)
		c.Media = []string{file.SHA256}
		return c
	})
	r.Media = []record.File{file}
	return Concluded(r)
}
