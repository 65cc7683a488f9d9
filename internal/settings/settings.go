// Package settings reads the LABTEST_* variables and the flags of go test.
package settings

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// MaxConcurrency is the most calls that a run makes at once.
const MaxConcurrency = 100_000

// Settings holds the variables. A field is zero where its variable is unset.
type Settings struct {
	UpdateGoldens  bool   // LABTEST_UPDATE=1, or an -update flag of the user's
	UpdateBaseline bool   // LABTEST_UPDATE=baseline
	Concurrency    int    // LABTEST_CONCURRENCY
	Replay         string // LABTEST_REPLAY: "record", "live" or "prune"
	Shard, Shards  int    // LABTEST_SHARD
	Resume         string // LABTEST_RESUME
	Regrade        string // LABTEST_REGRADE, which labreport run -regrade sets
	Failed         string // LABTEST_FAILED, which labreport run -failed sets
	Results        string // LABTEST_RESULTS
}

// Read returns the settings, or an error that names a value it cannot read.
func Read() (Settings, error) {
	s := Settings{
		UpdateGoldens: Flag("update") == "true",
		Resume:        os.Getenv("LABTEST_RESUME"),
		Regrade:       os.Getenv("LABTEST_REGRADE"),
		Failed:        os.Getenv("LABTEST_FAILED"),
		Results:       os.Getenv("LABTEST_RESULTS"),
	}
	var first error
	read := func(name, fix string, take func(string) bool) {
		value := os.Getenv(name)
		if v := strings.ToLower(strings.TrimSpace(value)); v != "" && !take(v) && first == nil {
			first = fmt.Errorf("cannot read %s=%q: %s", name, value, fix)
		}
	}
	read("LABTEST_UPDATE", "use 1 for golden files, baseline, or all", func(v string) bool {
		on, err := strconv.ParseBool(v)
		s.UpdateGoldens = s.UpdateGoldens || on || v == "all"
		s.UpdateBaseline = v == "baseline" || v == "all"
		return err == nil || s.UpdateBaseline
	})
	read("LABTEST_CONCURRENCY", fmt.Sprintf("use a whole number from 1 to %d", MaxConcurrency), func(v string) bool {
		s.Concurrency, _ = strconv.Atoi(v)
		return s.Concurrency >= 1 && s.Concurrency <= MaxConcurrency
	})
	read("LABTEST_REPLAY", "use record, live or prune, or unset it to replay", func(v string) bool {
		s.Replay = v
		return v == "record" || v == "live" || v == "prune"
	})
	read("LABTEST_SHARD", "use i/n with i from 0 to n-1, as in 0/4", func(v string) bool {
		index, count, _ := strings.Cut(v, "/")
		var err error
		s.Shard, err = strconv.Atoi(index)
		s.Shards, _ = strconv.Atoi(count)
		return err == nil && s.Shard >= 0 && s.Shard < s.Shards
	})
	if first != nil {
		return Settings{}, first
	}
	return s, nil
}

// Flag returns the value of a command-line flag, or "" if there is none.
// labtest registers no flag of its own, so it cannot clash with a user's.
func Flag(name string) string {
	if f := flag.Lookup(name); f != nil {
		return f.Value.String()
	}
	return ""
}

// DefeatCache keeps go test from caching the result of this test binary, since
// a cached verdict measures nothing. The go command caches a result only if it
// can read the log named by its own flag, so this removes the log. It is best
// effort (Windows keeps an open file); labreport also rejects cached runs.
func DefeatCache() {
	if log := Flag("test.testlogfile"); log != "" {
		_ = os.Remove(log)
	}
}
