package other

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
)

func TestOther(t *testing.T) {
	agent := func(_ context.Context, in string) (string, error) {
		switch {
		case in == "a" && os.Getenv("OTHER") == "errs":
			return "", errors.New("down")
		case os.Getenv("OTHER") == "wrong":
			return "no", nil
		}
		return in, nil
	}
	cases := labtest.Cases{{Name: "a", Input: "a", Expected: "a"}, {Name: "b", Input: "b", Expected: "b"}}
	labtest.Eval(t, agent, cases, nil, labtest.Gate("score >= 0.5"))
}
