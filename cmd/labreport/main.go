// Labreport turns the output of go test -json into reports, and into an exit
// code that is 0 only if the agents were really measured and met their gates.
//
// Usage:
//
//	labreport [flags] [FILE...]               read streams or saved reports; standard input by default
//	labreport run [flags] [go test arguments] run go test, show progress, and save the results
//	labreport run -failed [...]               only the cases that were wrong or erred last time
//	labreport run -regrade FILE [...]         the same tests, on the outputs saved in FILE
//	labreport update [...]                    record, prune, and rewrite goldens and baselines
//	labreport diff [flags] OLD NEW            judge NEW against OLD, case by case
//	labreport history [flags] [DIR]           follow saved runs over time and by tag
//	labreport view [-port N] [DIR]            read, compare and label saved runs in a browser
//
// It exits with 0 for a pass, 1 for a failure, 3 if the result is inconclusive,
// and 2 if it cannot use its arguments, read its input or write its output.
// Each command lists its flags under -h.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	exitFail         = 1
	exitTrouble      = 2
	exitInconclusive = 3
)

type command func(args []string, spool *record.Spool) (scenario.Verdict, error)

var commands = map[string]command{
	"run": runCommand, "update": updateCommand, "diff": diffCommand, "history": historyCommand, "view": viewCommand,
}

func main() {
	// A closed pipe is then an error like any other, not a silent death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	do, args := command(readCommand), os.Args[1:]
	switch {
	case len(args) == 0:
	case commands[args[0]] != nil:
		do, args = commands[args[0]], args[1:]
	case args[0] == "help":
		args = []string{"-h"}
	case strings.TrimLeft(args[0], "-") == "version":
		if info, ok := debug.ReadBuildInfo(); ok {
			fmt.Println("labreport", info.Main.Version, "with report schema", record.Schema)
			return
		}
	case strings.HasSuffix(args[0], "/...") || args[0] == ".":
		fmt.Fprintf(os.Stderr, "labreport: to test packages, use: labreport run %s\n", safetext.Line(args[0]))
		os.Exit(exitTrouble)
	}
	var spool record.Spool
	verdict, err := do(args, &spool)
	spool.Close()
	switch {
	case errors.Is(err, flag.ErrHelp):
	case err != nil:
		fmt.Fprintln(os.Stderr, "labreport:", safetext.Block(err.Error()))
		os.Exit(exitTrouble)
	case verdict == scenario.Fail:
		os.Exit(exitFail)
	case verdict != scenario.Pass:
		os.Exit(exitInconclusive)
	}
}
