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
// # Verdicts
//
// A run passes, fails or is inconclusive, and only a pass is green. With no
// [Gate] on the score, every case must pass. A case whose agent or scorer errs
// never leaves the denominator: a gate passes only if it would hold whatever
// that case had scored. Misuse stops the test before any agent call.
//
// # Entry points
//
// Each has a form for tests and benchmarks, and one for plain programs.
//
//   - [Eval] and [Evaluate] score one agent.
//   - [Compare] and [EvaluateAll] score several, and test their differences.
//   - [Benchmark] and [Measure] time one.
//   - [SideBySide] and [Collect] keep the outputs of several, unscored.
//
// [RunScenario] and [RunBlueprints] run free-form experiments, and [Calibrate]
// measures a judge. A [Session] talks to an agent by hand, and [Converse] and
// [Simulate] evaluate whole conversations.
//
// # Cases
//
// Build a [Dataset] in Go, or read one with [Load], [LoadAs] or [ReadDataset].
// The flags -run and -skip select cases as they do subtests.
//
// # Noise
//
// Every score comes with an interval. [Confidence] makes gates read it, [Repeat]
// runs each case several times, [NoRegression] tests against a stored baseline,
// and [StopEarly] stops paying once the verdict is known.
//
// # Reports
//
// Under go test -json, every run is also sent to the command labreport, which
// gives reports and an exit code for CI, merges runs split by LABTEST_SHARD, and
// saves what LABTEST_RESUME needs. The pages in the module's docs folder are the
// full manual.
package labtest
