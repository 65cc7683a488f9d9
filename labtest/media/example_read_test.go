package media_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/golabtest/go-labtest/labtest/media"
)

func ExampleRead() {
	dir, err := os.MkdirTemp("", "media")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "receipt")
	if err := os.WriteFile(path, []byte("%PDF-1.7\n%%EOF\n"), 0o644); err != nil {
		log.Fatal(err)
	}

	file, err := media.Read(path) // the content decides the type, and not the name
	fmt.Println(file.Type(), file.Size(), err)
	// Output: application/pdf 15 <nil>
}
