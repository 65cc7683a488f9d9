package scenario_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/golabtest/go-labtest/scenario"
)

// A simple scenario builds its result directly.
func ExampleRunResult() {
	result := scenario.RunResult{
		Metrics:     scenario.Metrics{"accuracy": 0.91, "f1": 0.88},
		Verdict:     scenario.Pass,
		VerdictNote: "both metrics clear their bars",
		Tags:        map[string]string{"model": "small", "variant": "v2"},
		Summary:     "the plain prompt, as a reference",
	}
	fmt.Println(result.Verdict, result.Tags["variant"])
	fmt.Println(result.Gate("f1 >= 0.9"))
	// Output:
	// pass v2
	// fail f1 0.88, want >= 0.9
}

func ExampleBuilder() {
	b := scenario.NewBuilder()
	fmt.Println(b.Finalize().Verdict)

	b.Tag("model", "small").Set("accuracy", 0.91).MarkPass("")
	result := b.Summarize("one pass over the FAQ").Finalize()
	fmt.Println(result.Verdict, result.Metrics, result.Tags, result.Summary)

	fmt.Println(b.MarkFail("it leaked the prompt").Finalize().Verdict)
	fmt.Println(b.MarkInconclusive("the index was stale").Finalize().Verdict)
	// Output:
	// inconclusive
	// pass map[accuracy:0.91] map[model:small] one pass over the FAQ
	// fail
	// inconclusive
}

func ExampleBuilder_PassIf() {
	for _, refusals := range []int{0, 2} {
		result := scenario.NewBuilder().Set("accuracy", 0.91).Set("n_refusals", refusals).
			PassIf(func(m scenario.Metrics) bool {
				return m.Float("accuracy") >= 0.85 && m.Float("n_refusals") == 0
			}, "inaccurate, or it refused").
			Finalize()
		fmt.Printf("%s %q\n", result.Verdict, result.VerdictNote)
	}
	// Output:
	// pass ""
	// fail "inaccurate, or it refused"
}

// recallAtK is a Scenario by having the one method.
type recallAtK struct {
	K int `yaml:"k"`
}

func (s recallAtK) RunScenario(_ context.Context, folders scenario.Folders) (scenario.RunResult, error) {
	tracker := scenario.NewTracker("retrieval")
	for _, rank := range []int{1, 1, 2, 9} { // where each query's document came
		if rank <= s.K {
			tracker.Add("found", 1)
		} else {
			tracker.Add("found", 0)
		}
	}
	return scenario.NewBuilder().Set("recall", tracker.Mean("found")).Finalize(), tracker.Save(folders)
}

func ExampleRun() {
	results, err := os.MkdirTemp("", "results")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(results)

	outcome, err := scenario.Run(context.Background(), recallAtK{K: 1}, results)
	fmt.Println(outcome.Metrics, outcome.Verdict, err)
	fmt.Println(outcome.Files)
	// Output:
	// map[recall:0.5] inconclusive <nil>
	// [conclusion/config.yaml conclusion/result.json metrics/retrieval.json]
}

func ExampleRunExperiment() {
	results, err := os.MkdirTemp("", "results")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(results)

	registry := scenario.Registry{
		"recall": scenario.FactoryOf(func(s recallAtK) (scenario.Scenario, error) { return s, nil }),
	}
	// It reads testdata/blueprints/top3.exp.yaml.
	outcome, err := scenario.RunExperiment(context.Background(), registry, filepath.Join("testdata", "blueprints"), "top3", results)
	fmt.Println(outcome.Verdict, outcome.VerdictNote, outcome.Tags, err)
	// Output: pass recall 0.75, want >= 0.7 map[index:small] <nil>
}
