package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/scenario"
)

const usage = `labreport reports on the evals in a go test run.

  go test -json ./... | labreport
  labreport [flags] [FILE...]                read streams or saved reports, and merge shards
  labreport run [flags] [go test arguments]  run go test, show progress, and save the results
  labreport run -failed [...]                only the cases that were wrong or erred last time
  labreport run -regrade FILE [...]          the same tests, on the outputs saved in FILE
  labreport update [...]                     record, prune, and rewrite goldens and baselines
  labreport diff [flags] OLD NEW             judge NEW against OLD, case by case
  labreport history [flags] [DIR]            follow saved runs over time and by tag
  labreport view [-port N] [DIR]             read, compare and label saved runs in a browser
  labreport version

Exit codes: 0 pass, 1 fail, 3 inconclusive, 2 bad arguments, input or output.
`

// flags is a set of flags that may stand anywhere among other arguments.
type flags struct{ *flag.FlagSet }

func newFlags(name string) flags {
	f := flags{flag.NewFlagSet(name, flag.ContinueOnError)}
	f.SetOutput(io.Discard)
	return f
}

// parse takes its own flags and returns the other arguments. It leaves those
// from -args or -- on alone.
func (f flags) parse(args []string) (rest []string, err error) {
	var own []string
	for i := 0; i < len(args); i++ {
		name, _, joined := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(args[i], "-"), "-"), "=")
		switch isFlag := strings.HasPrefix(args[i], "-"); {
		case args[i] == "--" || isFlag && name == "args":
			rest, i = append(rest, args[i:]...), len(args)
		case isFlag && (name == "h" || name == "help"):
			fmt.Printf("%s\nFlags of %s:\n", usage, f.Name())
			f.SetOutput(os.Stdout)
			f.PrintDefaults()
			return nil, flag.ErrHelp
		case !isFlag || f.Lookup(name) == nil:
			rest = append(rest, args[i])
		case joined || i+1 == len(args) || f.isSwitch(name):
			own = append(own, args[i])
		default:
			own, i = append(own, args[i], args[i+1]), i+1
		}
	}
	return rest, f.Parse(own)
}

// isSwitch reports whether a flag takes no value.
func (f flags) isSwitch(name string) bool {
	_, ok := f.Lookup(name).Value.(interface{ IsBoolFlag() bool })
	return ok
}

// parseFiles is parse for a command whose other arguments are all files.
func (f flags) parseFiles(args []string) (files []string, err error) {
	rest, err := f.parse(args)
	for i, arg := range rest {
		if arg == "--" {
			return append(files, rest[i+1:]...), err
		}
		if arg != "-" && strings.HasPrefix(arg, "-") {
			return nil, fmt.Errorf("unknown flag %s: see %s -h", arg, f.Name())
		}
		files = append(files, arg)
	}
	return files, err
}

func (f flags) names(name, usage string, into *[]string) {
	f.Func(name, usage, func(list string) error {
		// An unset shell variable must not switch the check off.
		if strings.TrimFunc(list, func(r rune) bool { return combine.IsSeparator(r) || r <= ' ' }) == "" {
			return errors.New("name a run, as in TestSupportBot")
		}
		*into = append(*into, list)
		return nil
	})
}

func (f flags) choice(c *combine.Choice) {
	f.names("name", "take only these `runs`: [package.]Test[@agent], separated by commas", &c.Names)
	c.Tags = map[string][]string{}
	f.Func("tag", "take only runs with the tag `key=value` (repeatable)", func(tag string) error {
		key, value, ok := strings.Cut(tag, "=")
		if !ok || key == "" {
			return errors.New("write key=value, as in model=small")
		}
		c.Tags[key] = append(c.Tags[key], value)
		return nil
	})
}

func (f flags) options() *combine.Options {
	opts := new(combine.Options)
	f.choice(&opts.Choice)
	f.names("require", "do not pass unless these `runs` are there, named as for -name", &opts.Require)
	f.Func("gate", "hold every run to a further `rule`, such as 'score >= 0.9' (repeatable)", func(text string) error {
		rule, err := scenario.ParseRule(text)
		opts.Gates = append(opts.Gates, rule)
		return err
	})
	return opts
}
