// Package labassert makes assertions on results and outputs in the manner of
// testify's assert package: each function takes the test first and an optional
// message last, reports a failure without stopping the test, and returns whether
// it held.
//
// [Passed] and [Verdict] check what a run concluded. [Gate] and [PassIf] check
// its metrics, and fail where errored cases or a missing metric leave the answer
// open:
//
//	report, err := labtest.Evaluate(t.Context(), agent, cases, score.Contains())
//	require.NoError(t, err)
//	labassert.Gate(t, report, "score >= 0.85")
//
// [Scores], [ScoresAtLeast] and [SampleScores] use a scorer on one output, with
// no eval:
//
//	labassert.Scores(t, score.LastNumber(), "29", "It costs $29.00.")
//
// To go the other way, and make a scorer of assertions, see [score.Assert].
package labassert
