package scenario_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/golabtest/go-labtest/scenario"
)

func ExampleParseRule() {
	rule, err := scenario.ParseRule("recall >= 0.7")
	fmt.Println(rule.Metric, rule.Holds(0.75), rule.Holds(0.5), err)
	// Output: recall true false <nil>
}

func ExampleTracker() {
	tracker := scenario.NewTracker("replies")
	tracker.Add("bytes", 120)
	tracker.Add("bytes", 80)
	fmt.Println(tracker.Mean("bytes"))
	// Output: 100
}

func ExampleBlueprints() {
	fmt.Println(scenario.Blueprints(filepath.Join("testdata", "blueprints")))
	// Output:
	// [top3] <nil>
}

func ExampleNewRunFolder() {
	results, err := os.MkdirTemp("", "results")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(results)

	folder, err := scenario.NewRunFolder(results)
	fmt.Println(filepath.Dir(folder) == results, err)
	// Output: true <nil>
}
