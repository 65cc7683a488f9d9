// Package judge has scorers that ask a model, for answers that no rule can grade.
//
//	grader := llm.OpenAI("gpt-4o-mini", llm.HTTPClient(replay.Client(t)))
//	labtest.Eval(t, bot.Answer, cases, judge.Rubric(grader, "Is polite and names a next step."))
//
// [Rubric] and [Scale] grade against your criteria, [Factual] against the
// expected answer, [Faithfulness] against the retrieved documents and
// [Relevance] against the question. [Pairwise] compares the output with the
// expected one, and [Majority] lets several judges vote. [Trajectory] is shown
// the agent's steps, and holds them to a policy. [Similarity] compares embeddings.
// A media.File in a case goes to the model as an image or a document.
//
// A judge never guesses. A reply with no clear verdict is asked for again, at
// most twice, and is then a [ReplyError]: the case is an error, neither a pass
// nor a 0. Graded text is fenced as data with tags that it cannot close, and a
// verdict that the judge only quotes from it is not read. Prompts depend on
// nothing but the case, so they replay.
//
// A judge is itself a model that can be wrong: measure it with labtest.Calibrate.
package judge
