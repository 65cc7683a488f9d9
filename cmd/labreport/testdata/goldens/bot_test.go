package bot

import (
	"context"
	"testing"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/labtest"
)

var cases = labtest.Cases{{Name: "a", Input: "a", Expected: "a"}}

func echo(_ context.Context, in string) (string, error) { return in, nil }

func TestEval(t *testing.T) { labtest.Eval(t, echo, cases, nil) }

func TestAdvisory(t *testing.T) {
	labtest.Eval(t, echo, cases, golden.Scorer(t, nil), labtest.Advisory())
}

func TestText(t *testing.T) { golden.Assert(t, "text", golden.File("text.golden")) }

func TestValues(t *testing.T) {
	t.Run("bytes", func(t *testing.T) { golden.Bytes(t, []byte{1}, golden.File("bytes.golden")) })
	t.Run("value", func(t *testing.T) { golden.Value(t, []int{1}, golden.File("value.golden")) })
}
