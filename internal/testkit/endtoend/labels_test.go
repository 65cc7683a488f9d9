package endtoend

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/labels"
	"github.com/golabtest/go-labtest/internal/record/labels/edit"
	"github.com/golabtest/go-labtest/internal/record/stream"
)

func TestLabelsAndAudits(t *testing.T) {
	t.Parallel()
	u := userOf(t, "labels_test.go")
	run := func(test string, env ...string) string {
		return u.test(append(env, "SHOP_API_KEY=abcd-1234-efgh-5678", "-json", "-run="+test)...).Stdout
	}
	shards := func(test string) []string {
		u.Write("0.jsonl", run(test, "LABTEST_SHARD=0/2"))
		u.Write("1.jsonl", run(test, "LABTEST_SHARD=1/2"))
		return []string{"0.jsonl", "1.jsonl"}
	}

	t.Run("labels", func(t *testing.T) {
		first := run("TestBot")
		assert.Contains(t, u.report(first).Note, "testdata/verdicts.jsonl needs 20 more labels")
		shown := labelQueue(u, first, 80)

		whole := run("TestBot")
		got := u.report(whole)
		require.Equal(t, "pass", got.Verdict, got.Note)
		m := got.Runs[0].Metrics
		assert.InDelta(t, 0.7, m["score"], 1e-9)
		assert.Equal(t, []float64{shown.Value, shown.Low, shown.High},
			[]float64{m["score_corrected"], m["score_corrected_low"], m["score_corrected_high"]})
		assert.True(t, shown.Low <= 0.9 && 0.9 <= shown.High, shown)
		assert.Equal(t, "fail", u.report(whole, "-gate", "score_corrected_low >= 0.9").Verdict)
		assert.Equal(t, "pass", u.report(whole, "-gate", "score_corrected_low >= 0.75").Verdict)

		merged := u.report("", shards("TestBot")...)
		assert.Equal(t, "pass", merged.Verdict, merged.Note)
		assert.Equal(t, shown.Low, merged.Runs[0].Metrics["score_corrected_low"])

		sure := run("TestBot", "SURE=1")
		assert.Equal(t, "pass", u.report(sure).Verdict)
		assert.Equal(t, "inconclusive", u.report(sure, "-gate", fmt.Sprint("score_corrected >= ", shown.Low)).Verdict,
			"other cases could have been drawn")

		for agent, says := range map[string]string{"new": "changed outputs to label", "down": "did not complete"} {
			got := u.report(run("TestBot", "AGENT="+agent))
			assert.Equal(t, "inconclusive", got.Verdict, agent)
			assert.Contains(t, got.Note, says)
		}

		grader := u.report(run("TestGrader"))
		require.Equal(t, "pass", grader.Verdict, grader.Note)
		assert.Len(t, grader.Runs[0].Cases, 80)
		assert.Less(t, grader.Runs[0].Metrics["recall[pass]"], 1.0)

		u.Write("testdata/verdicts.jsonl", "{\"labtest_labels\":1}\n<<<<<<< HEAD\n")
		assert.Contains(t, run("TestBot"), "verdicts.jsonl:2: a merge conflict")
	})

	t.Run("audits", func(t *testing.T) {
		sound, hole := run("TestSound"), run("TestHole")
		assert.Zero(t, u.report(sound).Exit)
		assert.Zero(t, u.report("", shards("TestSound")...).Exit)
		assert.Equal(t, "fail", u.report("", shards("TestHole")...).Verdict)
		assert.Equal(t, "inconclusive", u.report(run("TestSound/greet")).Verdict)
		assert.Equal(t, "inconclusive", u.report(sound, "-gate", "score >= 0.1").Verdict)
		for _, format := range []string{"text", "markdown", "html", "junit", "json"} {
			assert.Contains(t, u.labreport(sound, "-format", format).Stdout, "doing nothing passes 1 case", format)
			out := u.labreport(hole, "-format", format)
			assert.Equal(t, 1, out.Exit, format)
			assert.Contains(t, out.Stdout, "q0, q1, q2", format)
			assert.Contains(t, out.Stdout, "make each case that it passes ask for something", format)
		}
	})
}

// labelQueue does what a person does in the viewer, and returns the score shown there.
func labelQueue(u user, events string, n int) labels.Score {
	spool := new(record.Spool)
	defer spool.Close()
	report, err := stream.Read(strings.NewReader(events), spool)
	require.NoError(u.t, err)
	path, err := labels.Path(&report.Runs[0].Plan, u.Dir)
	require.NoError(u.t, err)
	review := labels.NewReview(report.Runs[0])
	for _, i := range review.Queue(&labels.File{})[:n] {
		out := review.Output(i)
		require.NotContains(u.t, out.Actual, "abcd")
		file, err := labels.Read(path)
		require.NoError(u.t, err)
		label := &labels.Label{Output: out, Right: out.Actual != "no", Queue: true}
		require.NoError(u.t, edit.Swap(path, out, file.Find(out), label))
	}
	file, err := labels.Read(path)
	require.NoError(u.t, err)
	return review.Score(file)
}
