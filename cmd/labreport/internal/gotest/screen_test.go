package gotest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
)

func TestLiveProgressIsErasedBeforeAnythingElse(t *testing.T) {
	var out strings.Builder
	s := NewScreen(&out, true)
	a := &record.Arrival{Run: streamtest.Run("TestBot\x1b", "ppwe")}
	a.Run.Planned, a.Run.Cases[0].Usage = 12, &record.Usage{CostUSD: 0.25}
	s.Run(a)
	s.started = s.active[0].started
	s.draw(s.started.Add(30 * time.Second))
	assert.Contains(t, out.String(),
		`4/12, score 0.500, errors 1, $0.2500, 1m0s left  TestBot\x1b (bot)`+"\ngo test 30s:")

	out.Reset()
	fmt.Fprint(s, "go: a ")
	fmt.Fprint(s, "warning\n")
	assert.Equal(t, "\r\x1b[2A\x1b[Jgo: a warning\n", out.String())
}
