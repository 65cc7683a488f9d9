// Package perf holds only the benchmarks that run whole go test and labreport
// processes. docs/performance.md has their method and figures.
package perf
