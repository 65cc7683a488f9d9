package judge

import (
	"context"

	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

// Rubric scores 1 if the model finds that the output meets the criteria, and
// otherwise 0. The model sees the input, the output and any expected answer,
// and is asked for {"reason": "...", "pass": true}.
func Rubric(model llm.Model, criteria string, opts ...Option) score.Scorer {
	j := &judge{name: "Rubric", model: model, instructions: rubricPrompt, grade: passOrFail}
	return j.withCriteria(criteria, opts)
}

// Factual scores 1 if the output agrees in its facts with the expected answer
// or an accepted one, in whatever words, and otherwise 0.
func Factual(model llm.Model, opts ...Option) score.Scorer {
	j := &judge{name: "Factual", model: model, instructions: factualPrompt, needsExpected: true, grade: passOrFail}
	return j.with(opts)
}

// Relevance scores 1 if the output addresses the input, rightly or wrongly, and
// otherwise 0. The model does not see the expected answer.
func Relevance(model llm.Model, opts ...Option) score.Scorer {
	j := &judge{name: "Relevance", model: model, instructions: relevancePrompt, hidesExpected: true, grade: passOrFail}
	return j.with(opts)
}

func passOrFail(ctx context.Context, j *judge, m *material) (score.Score, error) {
	return ask(ctx, j, m, j.instructions, passForm, m.exchange()...)
}

var passForm = scoreForm("pass", "true or false", booleanSchema, func(pass bool) (float64, bool) {
	if pass {
		return 1, true
	}
	return 0, true
})
