package golden_test

import "github.com/golabtest/go-labtest/golden"

func ExampleBytes() {
	// Every byte counts, line ends too.
	golden.Bytes(t, []byte("item,price\r\nkettle,19.99\r\n"), golden.File("export.golden"))
	// Output:
}
