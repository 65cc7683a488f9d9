// Package golden keeps the expected outputs of tests and evals in files.
//
//	func TestPrompt(t *testing.T) {
//		golden.Assert(t, renderPrompt("refunds"))
//	}
//
// The first run fails, because there is no file yet, and prints the command that
// makes it:
//
//	LABTEST_UPDATE=1 go test -run '^TestPrompt$'
//
// Read the new file under testdata/golden and commit it. From then on a changed
// output fails with a diff and the same command. An -update flag that your own
// package defines works like the variable; this package registers no flag.
//
// [Assert] compares text, [Bytes] compares bytes exactly, and [Value] compares any
// value as JSON. [Scrub], [ScrubTimes] and [ScrubUUIDs] mask what changes from run
// to run. [File] names the file, as gotest.tools/v3/golden does.
//
// A model seldom repeats itself word for word. [Scorer] therefore keeps one file
// for each case of an eval and leaves the comparison to any scorer, so that the
// wording may drift while the meaning is pinned.
//
// [Main] finds the files that no test uses any more.
//
// # Files
//
// A golden file holds text as it is, or a value as indented JSON, and nothing
// else. This layout is stable:
//
//	testdata/golden/TEST.golden             the first assertion of a test
//	testdata/golden/TEST@2.golden           its second, and so on
//	testdata/golden/TEST/SUBTEST.golden     the same for a subtest
//	testdata/golden/TEST.cases/CASE.golden  a case of the test's first Scorer
//
// A short lower-case name is used as it is. Any other is simplified and followed
// by "+" and a hash, so that names are valid and distinct on every system.
package golden
