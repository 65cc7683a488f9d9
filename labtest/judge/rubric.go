package judge

import (
	"context"
	"errors"

	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

// Rubric scores 1 if the model finds that the output meets the criteria, and
// otherwise 0. The model sees the input, the output and any expected answer,
// and is asked for {"reason": "...", "pass": true}.
func Rubric(model llm.Model, criteria string, opts ...Option) score.Scorer {
	j := &judge{name: "Rubric", model: model, instructions: rubricPrompt, grade: passOrFail((*material).withReferences)}
	return j.withCriteria(criteria, opts)
}

// Factual scores 1 if the output agrees in its facts with the expected answer
// or an accepted one, in whatever words, and otherwise 0.
func Factual(model llm.Model, opts ...Option) score.Scorer {
	j := &judge{
		name: "Factual", model: model, instructions: factualPrompt,
		needsExpected: true, grade: passOrFail((*material).withReferences),
	}
	return j.with(opts)
}

// Relevance scores 1 if the output addresses the input, rightly or wrongly, and
// otherwise 0. The model does not see the expected answer.
func Relevance(model llm.Model, opts ...Option) score.Scorer {
	j := &judge{
		name: "Relevance", model: model, instructions: relevancePrompt,
		hidesExpected: true, grade: passOrFail((*material).exchange),
	}
	return j.with(opts)
}

func passOrFail(shown func(*material) []section) func(context.Context, *judge, *material) (score.Score, error) {
	return func(ctx context.Context, j *judge, m *material) (score.Score, error) {
		return ask(ctx, j, m, j.instructions, passForm, shown(m)...)
	}
}

var passForm = form[score.Score]{
	key:    "pass",
	shape:  `{"reason": "<one or two sentences>", "pass": <true or false>}`,
	schema: objectSchema("reason", stringSchema, "pass", booleanSchema),
	agree:  sameValue,
	read: func(object []byte) (score.Score, error) {
		var v struct {
			Reason string `json:"reason"`
			Pass   *bool  `json:"pass"`
		}
		if !decode(object, &v) || v.Pass == nil {
			return score.Score{}, errors.New(`"pass" must be true or false, and "reason" a string`)
		}
		if *v.Pass {
			return score.Score{Value: 1, Reason: v.Reason}, nil
		}
		return score.Score{Reason: v.Reason}, nil
	},
}

func sameValue(a, b score.Score) bool { return a.Value == b.Value }
