package endtoend

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/testkit"
)

func TestBenchstatSeesASlowdownAndADrop(t *testing.T) {
	t.Parallel()
	benchstat, u := testkit.Tool(t, "benchstat"), newUser(t)
	for file, script := range map[string]string{"old.txt": "rrrr", "new.txt": "sssw"} {
		u.Write(file,
			u.test("CALLS=", "SCRIPT="+script, "GATES=score >= 0.5", "-run=^$",
				"-bench=BenchmarkEval", "-benchtime=1x", "-count=6").Stdout)
	}
	out := u.Run(benchstat, "old.txt", "new.txt")
	assert.Empty(t, out.Stderr)
	assert.Regexp(t, `p95-sec/call .*\nEval.* \+\d+\.\d+% \(p=0\.002 n=6\)`, out.Stdout)
	assert.Regexp(t, `score .*\nEval.* -25\.00% \(p=0\.002 n=6\)`, out.Stdout)
}
