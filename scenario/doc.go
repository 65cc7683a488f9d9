// Package scenario describes free-form experiments and what they conclude.
//
// A [Scenario] is any function that does some work, may save files in its
// [Folders], and returns a [RunResult]: metrics, a verdict with its reason, tags
// and a summary. A [Builder] puts the result together as the work goes on:
//
//	func retrieval(ctx context.Context, out scenario.Folders) (scenario.RunResult, error) {
//		recall, err := measure(ctx)
//		if err != nil {
//			return scenario.RunResult{}, err
//		}
//		return scenario.NewBuilder().Set("recall", recall).Gate("recall >= 0.9").Finalize(), nil
//	}
//
// In a test, hand it to labtest.RunScenario; elsewhere, to [Run]. Only a verdict
// of [Pass] is green. A scenario that returns an error or sets no verdict is
// [Inconclusive], and one that panics fails.
//
// A [Blueprint] is a YAML file that names a [Factory] of a [Registry] and gives
// its configuration, so that a variant of an experiment needs no new code. Run a
// folder of them with labtest.RunBlueprints, or one with [RunExperiment].
//
// This package does not import testing and reads no environment variable, so
// ordinary programs can use it too.
package scenario
