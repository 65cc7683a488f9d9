// Package labtest evaluates LLM agents under go test. Green means that the agent
// was really measured and really met the bar.
//
// An agent is a function, and an eval is a test:
//
//	func TestSupportBot(t *testing.T) {
//		cases := labtest.Load(t, "testdata/support.csv")
//		labtest.Eval(t, bot.Answer, cases, score.Contains(), labtest.Gate("score >= 0.85"))
//	}
//
// The module's docs folder has a tutorial, short guides and the reference.
//
// # Verdicts
//
// A run passes, fails or is inconclusive, and only a pass is green. With no
// [Gate] on the score, every case must pass. A case whose agent or scorer errs
// never leaves the denominator: a gate passes only if it would hold whatever
// that case had scored. Misuse stops the test before the agent is called.
//
// # Grading what the agent did
//
// Give the agent's SDK the HTTP client of package replay or capture, and make
// each request with the context that the agent was given. Every model call and
// tool call is then a step of the case, for scorers and reports. [Setup] builds a
// fresh world for each case, which the agent changes through [World] and a scorer
// inspects:
//
//	labtest.Eval(t, agent, cases,
//		score.All(score.State("orders", (*Shop).Orders), score.NeverBefore("refund", "verify")),
//		labtest.Setup(newShop))
//
// # Cases
//
// Build a [Dataset] in Go, or read one with [Load], [LoadAs] or [ReadDataset].
// The flags -run and -skip select cases as they do subtests. [Converse] and
// [Simulate] evaluate whole conversations, and a [Session] talks to an agent by
// hand. [LoadOutputs] and [EvalOutputs] score answers that already exist, such as
// production logs.
//
// # Gates
//
// For a pull request, use [NoRegression], which tests against a stored baseline,
// with a [Gate] as a floor. On a small dataset add [RepeatUpTo], which adds trials
// until noise cannot turn the verdict. On a large one add [StopEarly], which stops
// paying once the verdict is known. Every score comes with an interval, and
// [Confidence] makes gates read it.
//
// # Checking the eval
//
// [Audit] fails if an agent that does no work could pass. [Labels] corrects a
// scorer by your own verdicts on a few outputs, and [Calibrate] shows where the
// two disagree.
//
// # Other kinds of run
//
// The first four have a form for tests and benchmarks, and one for plain programs.
//
//   - [Eval] and [Evaluate] score one agent.
//   - [Compare] and [EvaluateAll] score several, and test their differences.
//   - [Benchmark] and [Measure] time one.
//   - [SideBySide] and [Collect] keep the outputs of several, unscored.
//   - [Race] finds the best of many, and drops the others as soon as it can.
//   - [RunScenario] and [RunBlueprints] run free-form experiments.
//
// # Reports
//
// The command labreport runs go test and saves every run. It gives an exit code
// for CI, reports in several formats, and a viewer with each case's steps.
package labtest
