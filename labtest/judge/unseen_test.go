package judge_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/score"
)

func TestAFileThatIsOnlyNamedIsNotGraded(t *testing.T) {
	file, err := media.New([]byte("%PDF-1.7\n"))
	require.NoError(t, err)
	lenient := judge.Rubric(llm.Func(func(_ context.Context, r llm.Request) (string, error) {
		r.Media()
		return `{"reason":"fine","pass":true}`, nil
	}), "Is about the file.")
	grade := func(input any) error {
		_, err := lenient.Score(t.Context(), score.Sample[any, any]{Input: input, Actual: "An invoice."})
		return err
	}
	assert.NoError(t, grade(file))
	assert.ErrorContains(t, grade(file.String()), "cannot see")
	assert.ErrorContains(t, grade(`{"scan":"`+file.String()+`"}`), "cannot see")
}
