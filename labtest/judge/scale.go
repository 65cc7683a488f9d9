package judge

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

// Scale has the model grade how well the output meets the criteria, from 1 to 5
// or on your own [Levels]. The lowest grade scores 0, the highest 1, and the
// others are evenly spaced. A grade off the scale is unreadable, not clamped.
func Scale(model llm.Model, criteria string, opts ...Option) score.Scorer {
	j := &judge{name: "Scale", model: model, instructions: scalePrompt, grade: gradeOnScale, levels: []string{
		"Does not meet the criteria at all.",
		"Meets a small part of the criteria.",
		"Meets about half of the criteria.",
		"Meets the criteria, with a minor flaw.",
		"Meets the criteria fully.",
	}}
	return j.withCriteria(criteria, opts)
}

// Levels describes each grade of a [Scale], from worst to best.
func Levels(descriptions ...string) Option {
	return func(j *judge) {
		j.require(j.levels != nil, "Levels is an option of judge.Scale only")
		j.require(len(descriptions) >= 2 && !slices.ContainsFunc(descriptions, blank),
			"Levels needs two or more descriptions, from worst to best")
		j.levels = slices.Clone(descriptions)
	}
}

func gradeOnScale(ctx context.Context, j *judge, m *material) (score.Score, error) {
	var instructions strings.Builder
	instructions.WriteString(j.instructions + "\n\nGrades:")
	for i, level := range j.levels {
		fmt.Fprintf(&instructions, "\n%d: %s", i+1, level)
	}
	top := float64(len(j.levels))
	gradeForm := scoreForm("grade", fmt.Sprint("a whole number from 1 to ", top), integerSchema,
		func(grade float64) (float64, bool) {
			return (grade - 1) / (top - 1), grade >= 1 && grade <= top && grade == math.Trunc(grade)
		})
	got, err := ask(ctx, j, m, instructions.String(), gradeForm, m.exchange()...)
	got.Reason = explained(fmt.Sprintf("%.0f of %v", 1+got.Value*(top-1), top), got.Reason)
	return got, err
}

func explained(finding, reason string) string {
	if blank(reason) {
		return finding
	}
	return finding + ": " + reason
}
