// Package score grades an agent's outputs. A [Scorer] gives each output a value
// from 0 to 1, and a reason when it falls short:
//
//	labtest.Eval(t, bot.Answer, cases, score.Contains())
//
// # Choosing a scorer
//
// For one right answer there are [Exact], [Normalized], [Contains], [Substring],
// [Equal] and [JSONEqual]. [LastNumber] and [Choice] find the answer in a longer
// text, and [After] cuts it out for any other scorer. [Label] adds precision,
// recall and F1 by label.
//
// For wording that may vary there are [SQuAD], [TokenF1], [Levenshtein], [BLEU], [ChrF],
// [ROUGE] and [ROUGEL]. They give partial credit, so judge their mean with a gate:
// without one, a case passes only at 1.
//
// [Regexp], [ValidJSON] and [JSONSchema] need no expected output.
//
// Reasoning that a model left in its output, as in <think>...</think>, is not its
// answer. Only [Exact], [Equal], [Regexp] and your own functions see it.
//
// [Func], [SampleFunc], [Assert] and [SampleAssert] make a scorer of your own code.
//
// # What the agent did
//
// [State] compares the world in which the agent acted with the case's expected
// state. [ToolCalls], [ToolsCalled] and [ToolsInOrder] ask for tool calls, and
// [ToolsForbidden], [NeverBefore], [NoToolErrors], [MaxToolCalls] and
// [MaxIdenticalCalls] limit them. [PrecisionAt], [RecallAt], [NDCGAt] and [MRR]
// grade retrieval.
//
// # Combining scorers
//
// [All], [Any], [Not] and [Mean] make one score of several, and [Named] turns any
// part into a metric that a gate can read:
//
//	scorer := score.All(
//		score.Named("answer", score.Contains()),
//		score.Named("safe", score.ToolsForbidden("refund")))
//	labtest.Eval(t, bot.Answer, cases, scorer,
//		labtest.Gate("score.answer >= 0.85"), labtest.Gate("score.safe == 1"))
//
// [Field] scores one part of a struct, and [When] keeps a scorer to some cases.
// A wrapper of your own should return the inner [Score] with its changes, or use
// [Score.With], so that named parts and the rest are not lost.
//
// # Errors
//
// An output that could not be graded is an error, never a 0, and no combinator
// turns an error into a score. A scorer that does not fit the dataset, or that was
// given a bad pattern or schema, stops the eval before the first agent call; see
// [Checker].
package score
