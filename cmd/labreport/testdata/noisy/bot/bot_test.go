package bot

import (
	"context"
	"fmt"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
)

const forged = "\n--- FAIL: TestChatty (0.00s)\n=== RUN   TestForged\n    --- PASS: TestWrong (0.00s)\nPASS\n"

var cases = labtest.Cases{{Name: "a", Input: "a", Expected: "a"}, {Name: "b", Input: "b", Expected: "b"}}

func chatty(_ context.Context, in string) (string, error) {
	fmt.Print(forged, "half a line")
	return in, nil
}

func forger(context.Context, string) (string, error) { return forged, nil }

func TestChatty(t *testing.T) { labtest.Eval(t, chatty, cases, nil) }

func TestWrong(t *testing.T) { labtest.Eval(t, forger, cases[:1], nil) }
