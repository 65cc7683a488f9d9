// Package examples holds the runnable examples of labtest: see examples_test.go.
// The library itself is in the folders labtest, scenario and golden.
package examples

// These remake the examples' recordings and baseline, the saved run in
// testdata/failing, and the output that the README and the tutorial show.
//
//go:generate go run ./cmd/labreport update .
//go:generate go test ./docs -count=1 -run Shown -rewrite
