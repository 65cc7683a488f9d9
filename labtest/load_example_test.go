package labtest_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing/fstest"

	"github.com/golabtest/go-labtest/labtest"
)

func ExampleDataset_Save() {
	dir, err := os.MkdirTemp("", "labtest")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	dataset := labtest.Cases{{Input: "Hello", Expected: "Hi"}, {Input: "Goodbye", Expected: "Bye"}}
	dataset.Add(labtest.Case[string, string]{Input: "Thanks", Expected: "You're welcome"})
	fmt.Println(len(dataset))

	path := filepath.Join(dir, "test_data.json")
	if err := dataset.Save(path); err != nil {
		log.Fatal(err)
	}
	loaded, err := labtest.ReadDataset[string, string](path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded[2].Input, "->", loaded[2].Expected)
	// Output:
	// 3
	// Thanks -> You're welcome
}

func ExampleReadDataset() {
	type parcel struct {
		Country string
		Grams   int
	}
	files := fstest.MapFS{"postage.csv": {Data: []byte(`Postage, spring

Country; Grams; Price; Zone
NO;      250;   9.50;  europe
JP;      1200;  31.00; asia
`)}}
	cases, err := labtest.ReadDataset[parcel, float64]("postage.csv", labtest.FromFS(files),
		labtest.Fields("", "price"), labtest.TagFields("zone"))
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range cases.Tagged("zone", "asia") {
		fmt.Printf("%+v costs %v\n", c.Input, c.Expected)
	}
	// Output: {Country:JP Grams:1200} costs 31
}
