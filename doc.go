// Package examples holds the runnable examples of labtest: see examples_test.go.
// The library itself is in the folders labtest, scenario and golden.
package examples
