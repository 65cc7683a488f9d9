package judge

import (
	"context"
	"fmt"
	"strings"

	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

// Pairwise asks whether the output or the expected answer meets the criteria
// better. Models favour a position, so it asks in both orders and gives the
// mean: 1 for a win, 0.5 for a tie and 0 for a loss. A judge that always picks
// the first answer thus gives 0.5. Gate on the mean, as in "score >= 0.5".
func Pairwise(model llm.Model, criteria string, opts ...Option) score.Scorer {
	j := &judge{
		name: "Pairwise", model: model, instructions: pairwisePrompt,
		needsExpected: true, grade: gradeBothOrders,
	}
	return j.withCriteria(criteria, opts)
}

func gradeBothOrders(ctx context.Context, j *judge, m *material) (score.Score, error) {
	compare := func(a, b string) (score.Score, error) {
		return ask(ctx, j, m, j.instructions, winnerForm,
			append(m.question(), section{"answer-A", a}, section{"answer-B", b})...)
	}
	first, err := compare(m.output, m.references[0])
	if err != nil {
		return score.Score{}, err
	}
	second, err := compare(m.references[0], m.output)
	if err != nil {
		return score.Score{}, err
	}
	second.Value = 1 - second.Value
	outcome := map[float64]string{0: "lost", 0.5: "tied", 1: "won"}
	return score.Score{
		Value: (first.Value + second.Value) / 2,
		Reason: fmt.Sprintf("%s; %s",
			explained("as A the output "+outcome[first.Value], first.Reason),
			explained("as B it "+outcome[second.Value], second.Reason)),
	}, nil
}

// winnerForm gives the score of answer A.
var winnerForm = scoreForm("winner", `"A", "B" or "tie"`, `{"type":"string","enum":["A","B","tie"]}`,
	func(winner string) (float64, bool) {
		value, known := map[string]float64{"a": 1, "tie": 0.5, "b": 0}[strings.ToLower(winner)]
		return value, known
	})
