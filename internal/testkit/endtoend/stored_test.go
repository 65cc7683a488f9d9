package endtoend

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
)

// The first release wrote the files in testdata/version1, by the tests that are
// among them. Never write them again: a new version gets a folder of its own.
func TestWhatTheFirstReleaseStoredStillServes(t *testing.T) {
	t.Parallel()
	u := user{Module: testkit.NewModule(t, nil), t: t}
	require.NoError(t, os.CopyFS(u.Dir, os.DirFS("testdata/version1")))
	out := u.goTest("-json")
	r := u.report(out.Stdout)
	assert.Zero(t, out.Exit, printed(out.Stdout)+out.Stderr)
	assert.Equal(t, []any{"pass", 3}, []any{r.Verdict, len(r.Runs)})

	stored := u.labreport("", "-format", "json", "stream.jsonl")
	assert.Zero(t, stored.Exit)
	assert.Regexp(t, `(?s)"tool_calls".*größe 2.*"documents".*Use capitals.*"turns".*GRÖßE 2`, stored.Stdout)
}
