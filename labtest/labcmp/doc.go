// Package labcmp has comparisons of results and outputs for the Assert and Check
// functions of gotest.tools/v3/assert.
//
// [Passed] and [Verdict] check what a run concluded. [Gate] and [PassIf] check
// its metrics, and fail where errored cases or a missing metric leave the answer
// open:
//
//	report, err := labtest.Evaluate(t.Context(), agent, cases, score.Contains())
//	assert.NilError(t, err)
//	assert.Check(t, labcmp.Gate(report, "score >= 0.85"))
//
// [Scores], [ScoresAtLeast] and [SampleScores] use a scorer on one output, with
// no eval:
//
//	assert.Assert(t, labcmp.Scores(score.LastNumber(), "29", "It costs $29.00."))
//
// Importing this package imports gotest.tools, which registers the flag -update.
// To go the other way, and make a scorer of assertions, see [score.Assert].
package labcmp
