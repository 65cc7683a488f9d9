package golden_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gtgolden "gotest.tools/v3/golden"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/internal/testkit"
)

// userTests is a user's package with an -update flag of its own. $AFTER stands
// for later edits to it.
const userTests = `package bot

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/labtest"
)

var _ = flag.Bool("update", false, "the package's own flag")

func after(edit string) bool { return strings.Contains(os.Getenv("AFTER"), edit) }

func TestMain(m *testing.M) { os.Exit(golden.Main(m)) }

func TestTwo(t *testing.T) {
	golden.Assert(t, "first")
	if after("skip") {
		t.Skip()
	}
	if !after("trim") {
		golden.Assert(t, "second")
	}
	if after("fail") {
		t.Fail()
	}
}

func TestTable(t *testing.T) {
	for _, name := range []string{"it's (a)", "row"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name == "row" && after("skip") {
				t.Skip()
			}
			golden.Value(t, after("drift"))
		})
	}
}

func TestLate(t *testing.T) {
	if after("skip") {
		t.Skip()
	}
	t.Run("sub", func(t *testing.T) { golden.Assert(t, "late") })
}

func TestEval(t *testing.T) {
	cases := labtest.Cases{{Name: "a b"}, {Name: "a_b"}, {Name: "last", Input: "last"}}
	if after("trim") {
		cases = cases[:2]
	}
	agent := func(_ context.Context, input string) (string, error) {
		if input == "last" && after("outage") {
			return "", errors.New("down")
		}
		return fmt.Sprint(after("drift")), nil
	}
	labtest.Eval(t, agent, cases, golden.Scorer(t, nil), labtest.Gate("score >= 0.5"))
}

func TestEarly(t *testing.T) {
	cases := make(labtest.Cases, 60)
	for i := range cases {
		cases[i].Name = fmt.Sprint(i)
	}
	opts := []labtest.Option{labtest.Gate("score >= 0.2"), labtest.Concurrency(1)}
	if after("early") {
		opts = append(opts, labtest.Confidence(0.9), labtest.StopEarly())
	}
	labtest.Eval(t, func(context.Context, string) (string, error) { return "x", nil },
		cases, golden.Scorer(t, nil), opts...)
}
`

func TestInAUsersModule(t *testing.T) {
	m := testkit.NewModule(t, map[string]string{"bot_test.go": userTests})
	built := m.Run("go", "test", "-c", "-o", "bot.exe")
	require.Zero(t, built.Exit, built.Stderr)
	run := func(t *testing.T, exit int, env string, args ...string) string {
		t.Helper()
		r := m.Run(slices.Concat(strings.Fields(env), []string{filepath.Join(m.Dir, "bot.exe")}, args)...)
		require.Equal(t, exit, r.Exit, r.Stdout+r.Stderr)
		return r.Stdout
	}
	files := func() map[string]string { return tree(t, filepath.Join(m.Dir, "testdata")) }
	shell := func(t *testing.T, words ...string) {
		if runtime.GOOS == "windows" {
			t.Skip("the commands are for a POSIX shell")
		}
		r := m.Run(words...)
		require.Zero(t, r.Exit, r.Stdout+r.Stderr)
	}

	run(t, 1, "")
	run(t, 0, "", "-update")
	run(t, 0, "", "-test.count=2")
	accepted := files()
	require.Len(t, accepted, 2+2+1+3+60)

	t.Run("each accept command changes its own file alone", func(t *testing.T) {
		defer run(t, 0, "", "-update")
		for _, test := range []string{"TestTable/it", "TestEval/a_b~"} {
			before := files()
			failure := run(t, 1, "AFTER=drift", "-test.run", test)
			command := regexp.MustCompile(`accept it: (.*)`).FindStringSubmatch(failure)
			require.NotNil(t, command, failure)
			shell(t, "AFTER=drift", "sh", "-c", command[1])
			run(t, 0, "AFTER=drift", "-test.run", test)

			changed := files()
			maps.DeleteFunc(changed, func(name, content string) bool { return before[name] == content })
			assert.Len(t, changed, 1)
		}
	})

	t.Run("nothing is stale when a run is incomplete", func(t *testing.T) {
		for _, c := range []struct {
			name      string
			exit      int
			env, flag string
		}{
			{"one test", 0, "AFTER=trim", "-test.run=TestTwo"},
			{"one case", 0, "", "-test.run=TestEval/last"},
			{"a skipped case", 0, "", "-test.skip=TestEval/last"},
			{"short", 0, "AFTER=trim", "-test.short"},
			{"a shard", 0, "LABTEST_SHARD=0/3", "-test.count=1"},
			{"a failure", 1, "AFTER=trim,fail", "-test.count=1"},
			{"an outage", 0, "AFTER=outage", "-test.count=1"},
			{"a list", 0, "", "-test.list=."},
			{"no count", 0, "", "-test.count=0"},
		} {
			t.Run(c.name, func(t *testing.T) {
				assert.NotContains(t, run(t, c.exit, c.env, c.flag), "golden:")
			})
		}
		early := run(t, 0, "AFTER=early", "-test.v")
		assert.Contains(t, early, "stopped early")
		assert.NotContains(t, early, "golden:")

		skipped := run(t, 0, "AFTER=skip")
		assert.Contains(t, skipped, "unless their subtests were skipped")
		assert.Equal(t, 1, strings.Count(skipped, ".golden"), skipped)
		assert.Contains(t, skipped, "/row.golden")
		assert.Equal(t, accepted, files())
	})

	t.Run("a resumed run scores again where a golden changed", func(t *testing.T) {
		defer run(t, 0, "", "-update")
		m.Write(
			"earlier.json",
			m.Run("go", "tool", "test2json", "-p", "example.com/user", filepath.Join(m.Dir, "bot.exe"),
				"-test.v=test2json").Stdout,
		)
		assert.NotContains(t, run(t, 0, "AFTER=trim LABTEST_RESUME=earlier.json"), "golden:")
		for name := range accepted {
			if strings.HasSuffix(name, "/last.golden") {
				m.Write("testdata/"+name, "edited")
			}
		}
		resumed := run(t, 0, "LABTEST_RESUME=earlier.json", "-test.v", "-test.run=TestEval")
		assert.Contains(t, resumed, "score 0.667")
		assert.Contains(t, resumed, "2 trials reused")
	})

	t.Run("stale files are found and the command removes them", func(t *testing.T) {
		m.Write("other_test.go", "//go:build other\n\npackage bot\n\nfunc TestTagged(t *testing.T) {}\n")
		t.Chdir(m.Dir)
		for _, name := range []string{"TestTagged", "TestGone", "TestGone/sub"} {
			require.Empty(t, runAs(t, name, "1", text("x")))
		}
		m.Write("testdata/golden/by-hand.golden", "x")
		for name := range accepted {
			if strings.HasSuffix(name, "/last.golden") {
				m.Write("testdata/"+name+"123456", "what a killed update left")
			}
		}
		gone := files()

		_, command, _ := strings.Cut(run(t, 1, "AFTER=trim", "-update"), "remove them with:\n")
		assert.Equal(t, gone, files(), "Main itself removes nothing")
		shell(t, "sh", "-c", command)
		run(t, 0, "AFTER=trim")

		left := files()
		maps.DeleteFunc(gone, func(name, _ string) bool { _, ok := left[name]; return ok })
		names := regexp.MustCompile(`\+\w{10}|golden/`).ReplaceAllString(
			strings.Join(slices.Sorted(maps.Keys(gone)), " "),
			"",
		)
		assert.Equal(t,
			"TestEval.cases/last.golden TestEval.cases/last.golden123456 "+
				"TestGone.golden TestGone/sub.golden TestTwo@2.golden",
			names)
	})
}

func TestFilesOfGotestToolsWorkAsTheyAre(t *testing.T) {
	inNewFolder(t)
	require.NoError(t, flag.Set("update", "true"))
	gtgolden.Assert(t, "one\r\ntwo", "TestOld/reply.golden")
	assert.Empty(t, compare(t, text("ours\n", named)), "its flag updates our files too")
	require.NoError(t, flag.Set("update", "false"))

	assert.Empty(t, compare(t, text("one\r\ntwo", golden.File("TestOld/reply.golden"))))
	assert.NotEmpty(t, compare(t, text("one", golden.File("TestOld/reply.golden"))))
	gtgolden.Assert(t, "ours\n", "a.golden")
}

func TestKilledUpdateLeavesEachFileOldOrNew(t *testing.T) {
	const count, size = 4, 1 << 20
	name := func(i int) string { return fmt.Sprint(i, ".golden") }
	if os.Getenv("UPDATE_UNTIL_KILLED") != "" {
		for round := 0; round < 1000; round++ {
			for i := range count {
				runAs(t, "TestX"+name(i), "1",
					binary(strings.Repeat(string(rune('b'+round%25)), size), golden.File(name(i))))
			}
		}
		return
	}

	self, err := os.Executable()
	require.NoError(t, err)
	inNewFolder(t)
	for kill := range max(count, testkit.Simulations(12)) {
		for i := range count {
			put(t, name(i), strings.Repeat("a", size))
		}
		child := exec.Command(self, "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "UPDATE_UNTIL_KILLED=1")
		require.NoError(t, child.Start())
		// What a reader sees at any moment is what a kill at that moment would leave.
		updated, whole := false, true
		look := func() {
			for i := range count {
				if data, err := os.ReadFile(filepath.Join("testdata", name(i))); err == nil ||
					runtime.GOOS != "windows" {
					whole = whole && len(data) == size && bytes.Count(data, data[:1]) == size
					updated = updated || whole && i == kill%count && data[0] != 'a'
				}
			}
		}
		for start := time.Now(); whole && !updated && time.Since(start) < time.Minute; {
			look()
		}
		require.NoError(t, child.Process.Kill())
		require.Error(t, child.Wait(), "the update ended before the kill")
		look()
		require.True(t, whole, "a file was partial")
		require.True(t, updated)
	}
}
