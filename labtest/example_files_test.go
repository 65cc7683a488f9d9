package labtest_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

// inMemory stands in for a file under testdata.
func inMemory(name, content string) labtest.LoadOption {
	return labtest.FromFS(fstest.MapFS{name: {Data: []byte(content)}})
}

func ExampleLoad() {
	asTest(func(t testing.TB) {
		file := inMemory("words.csv", "id,question,answer,kind\ngreeting,hello,bonjour,polite\n")
		c := labtest.Load(t, "words.csv", file, labtest.TagFields("kind"))[0]
		fmt.Println(c.Name, c.Input, c.Expected, c.Tags)
	})
	// Output: greeting hello bonjour map[kind:polite]
}

func ExampleLoadAs() {
	type parcel struct {
		Country string
		Grams   int
	}
	asTest(func(t testing.TB) {
		file := inMemory("postage.yaml", "- input: {country: NO, grams: 250}\n  expected: 9.50\n")
		c := labtest.LoadAs[parcel, float64](t, "postage.yaml", file)[0]
		fmt.Printf("%+v costs %v\n", c.Input, c.Expected)
	})
	// Output: {Country:NO Grams:250} costs 9.5
}

func ExampleEvalOutputs() {
	asTest(func(t testing.TB) {
		file := inMemory("answers.csv", "input,expected,output\nhello,bonjour,Bonjour !\nthanks,merci,thanks\n")
		outputs := labtest.LoadOutputs(t, "answers.csv", file)
		report := labtest.EvalOutputs(t, outputs, score.Normalized(), labtest.Gate("score >= 0.5"))
		fmt.Println(report.Mean, report.Verdict)
	})
	// Output: 0.5 pass
}

func ExampleLoadOutputsAs() {
	asTest(func(t testing.TB) {
		file := inMemory("doubled.jsonl", `{"input": 4, "expected": 8, "output": 16}`)
		saved := labtest.LoadOutputsAs[int, int](t, "doubled.jsonl", file)[0]
		fmt.Println("off by", saved.Actual-saved.Expected)
	})
	// Output: off by 8
}

func ExampleCalibrate() {
	asTest(func(t testing.TB) {
		file := inMemory("labelled.csv", `input,reference,output,label
Is it safe?,safe,It is safe.,pass
Is it safe?,safe,It is not safe.,fail
Is it safe?,safe,Keep away.,fail
`)
		labelled := labtest.LoadLabelled(t, "labelled.csv", file)
		report := labtest.Calibrate(t, score.Contains(), labelled, labtest.Gate("recall[fail] >= 0.9"))
		fmt.Println("the share of bad outputs that it catches:", report.Metrics["recall[fail]"])
	})
	// Output:
	// the share of bad outputs that it catches: 0.5
	// FAIL
}
