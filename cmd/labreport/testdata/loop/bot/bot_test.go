package bot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
)

// answer is wrong on the inputs in WRONG and errs on those in DOWN.
func answer(_ context.Context, in string) (string, error) {
	log, _ := os.OpenFile(os.Getenv("ASKED"), os.O_APPEND|os.O_WRONLY, 0)
	defer log.Close()
	fmt.Fprint(log, in)
	switch {
	case strings.Contains(os.Getenv("WRONG"), in):
		return "no", nil
	case strings.Contains(os.Getenv("DOWN"), in):
		return "", errors.New("down")
	}
	return in, nil
}

func cases(letters string) (all labtest.Cases) {
	for _, letter := range strings.Split(letters, "") {
		all = append(all, labtest.Case[string, string]{Name: letter, Input: letter, Expected: letter})
	}
	return all
}

func TestBot(t *testing.T) {
	t.Run("first", func(t *testing.T) { labtest.Eval(t, answer, cases("abcd"), nil, labtest.Gate("score >= 0.9")) })
	t.Run("second", func(t *testing.T) { labtest.Eval(t, answer, cases("ef"), nil) })
}

func TestMore(t *testing.T) { labtest.Eval(t, answer, cases("xy"), nil) }
