package media_test

import (
	"fmt"
	"log"

	"github.com/golabtest/go-labtest/labtest/media"
)

func Example() {
	invoice, err := media.New([]byte("%PDF-1.7 …"))
	if err != nil {
		log.Fatal(err)
	}
	input := struct {
		Scan     media.File
		Question string
	}{invoice, "What is the total?"}

	for _, f := range media.Find(input) {
		fmt.Println(f.Type(), f.Size())
	}
	// Output: application/pdf 12
}
