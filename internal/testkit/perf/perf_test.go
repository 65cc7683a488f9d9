package perf

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

const large = 100_000

// bench is a user's module that holds the packages of testdata.
type bench struct{ *testkit.Module }

func newBench(b *testing.B) bench {
	m := bench{testkit.NewModule(b, nil)}
	require.NoError(b, os.CopyFS(m.Dir, os.DirFS("testdata")))
	m.run(b, "out", "CASES=1", "LABTEST_UPDATE=baseline", "go", "test", "-count=1", "./...") // fills the build cache
	return m
}

// cost is in seconds, for a process and all its children.
type cost struct{ cpu, wall float64 }

func (m bench) run(b *testing.B, stdout string, words ...string) cost {
	file, err := os.Create(filepath.Join(m.Dir, stdout))
	require.NoError(b, err)
	defer file.Close()
	cmd := m.Command(words...)
	cmd.Stdout, cmd.Stderr = file, os.Stderr
	start := time.Now()
	require.NoError(b, cmd.Run(), "%v", words)
	return cost{(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), time.Since(start).Seconds()}
}

// medians returns the middle cost of each command over seven rounds. The commands
// take turns, so that a machine whose speed drifts affects all alike.
func (m bench) medians(b *testing.B, commands ...[]string) []cost {
	const rounds = 7
	cpu, wall := make([][]float64, len(commands)), make([][]float64, len(commands))
	for range rounds {
		for i, words := range commands {
			c := m.run(b, "out", words...)
			cpu[i], wall[i] = append(cpu[i], c.cpu), append(wall[i], c.wall)
		}
	}
	costs := make([]cost, len(commands))
	for i := range costs {
		slices.Sort(cpu[i])
		slices.Sort(wall[i])
		costs[i] = cost{cpu[i][rounds/2], wall[i][rounds/2]}
	}
	return costs
}

// less takes away the cost of the same command on one case, which is mostly linking.
func (c cost) less(fixed cost) cost { return cost{c.cpu - fixed.cpu, c.wall - fixed.wall} }

func goTest(pkg, test string, cases int, flags ...string) []string {
	return append([]string{"CASES=" + strconv.Itoa(cases), "go", "test", "-count=1", "-run=^Test" + test + "$", pkg},
		flags...)
}

func BenchmarkBesideTableTest(b *testing.B) {
	m := newBench(b)
	for b.Loop() {
		c := m.medians(b, goTest("./eval", "Echo", large, "-json"), goTest("./eval", "Echo", 1, "-json"),
			goTest("./bare", "Echo", large, "-json"), goTest("./bare", "Echo", 1, "-json"))
		net, bare := c[0].less(c[1]), c[2].less(c[3])
		b.ReportMetric(net.cpu/bare.cpu, "ratio")
		b.ReportMetric(c[0].cpu/c[2].cpu, "ratio-with-link")
		b.ReportMetric(net.cpu*1e6/large, "cpu-µs/case")
		b.ReportMetric(bare.cpu*1e6/large, "bare-cpu-µs/case")
	}
}

func BenchmarkWorkloads(b *testing.B) {
	m := newBench(b)
	m.run(b, "out", append([]string{"LABTEST_UPDATE=baseline"}, goTest("./eval", "Baseline", large)...)...)
	for _, test := range []string{"Echo", "Mixed", "Typed", "Traced",
		"Repeated", "Compared", "Baseline", "Watched", "Long"} {
		calls := large
		if test == "Long" {
			calls /= 10
		}
		b.Run(test, func(b *testing.B) {
			for b.Loop() {
				c := m.medians(b, goTest("./eval", test, 1),
					goTest("./eval", test, calls), goTest("./eval", test, calls, "-json"))
				plain, json := c[1].less(c[0]), c[2].less(c[0])
				b.ReportMetric(plain.cpu*1e6/float64(calls), "cpu-µs/call")
				b.ReportMetric(json.cpu*1e6/float64(calls), "json-cpu-µs/call")
			}
		})
	}
}

func BenchmarkGrowth(b *testing.B) {
	m := newBench(b)
	for b.Loop() {
		c := m.medians(b, goTest("./eval", "Echo", 1, "-json"),
			goTest("./eval", "Echo", large, "-json"), goTest("./eval", "Echo", 10*large, "-json"))
		small, net := c[1].less(c[0]), c[2].less(c[0])
		b.ReportMetric(c[2].wall/c[1].wall, "x-wall-with-link")
		b.ReportMetric(net.wall/small.wall, "x-wall")
		b.ReportMetric(net.cpu/small.cpu, "x-cpu")
	}
}

func BenchmarkLabreport(b *testing.B) {
	m, labreport := newBench(b), testkit.Labreport(b)
	for _, cases := range []int{large / 100, large} {
		m.run(b, "all.jsonl", goTest("./eval", "Mixed", cases, "-json")...)
		m.run(b, "all.json", labreport, "-format=json", "all.jsonl")
		commands := [][]string{{"saved", "all.json"}, {"diff", "diff", "all.json", "all.json"},
			{"merge"}, {"history", "history", "kept"}}
		require.NoError(b, os.MkdirAll(filepath.Join(m.Dir, "kept"), 0o755))
		m.run(b, "kept/all.json", labreport, "-format=json", "all.jsonl")
		for i := range 4 {
			file := fmt.Sprintf("shard%d.jsonl", i)
			m.run(b, file,
				append([]string{fmt.Sprintf("LABTEST_SHARD=%d/4", i)}, goTest("./eval", "Mixed", cases, "-json")...)...)
			commands[2] = append(commands[2], file)
		}
		for _, format := range []string{"text", "json", "markdown", "html", "junit", "csv"} {
			commands = append(commands, []string{format, "-format=" + format, "all.jsonl"})
		}
		for _, c := range commands {
			b.Run(fmt.Sprint(c[0], "/", cases), func(b *testing.B) {
				for b.Loop() {
					b.ReportMetric(m.medians(b, append([]string{labreport}, c[1:]...))[0].cpu*1000, "cpu-ms")
				}
			})
		}
	}
}

// BenchmarkColdBuild times a first go test, with nothing in the build cache.
func BenchmarkColdBuild(b *testing.B) {
	m := newBench(b)
	for b.Loop() {
		for _, pkg := range []string{"bare", "eval"} {
			b.ReportMetric(m.run(b, "out",
				append([]string{"GOCACHE=" + b.TempDir()}, goTest("./"+pkg, "Echo", 1)...)...).wall, pkg+"-s")
		}
	}
}

// BenchmarkSlowAgent reports a run's time over the least that its workers need.
func BenchmarkSlowAgent(b *testing.B) {
	const latency = 50 * time.Millisecond
	agent := func(ctx context.Context, i int) (int, error) {
		select {
		case <-time.After(latency):
			return i, nil
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	same := score.Func(func(expected, actual int) float64 { return float64(1 - min(1, expected^actual)) })
	for _, workers := range []int{16, 64, 1024} {
		cases := make(labtest.Dataset[int, int], 1000*workers/16)
		for i := range cases {
			cases[i].Input, cases[i].Expected = i, i
		}
		floor := time.Duration((len(cases)+workers-1)/workers) * latency
		b.Run(strconv.Itoa(workers), func(b *testing.B) {
			for b.Loop() {
				report, err := labtest.Evaluate(b.Context(), agent, cases, same, labtest.Concurrency(workers))
				require.NoError(b, err)
				require.Equal(b, len(cases), report.Metrics["passed"])
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/floor.Seconds(), "x-floor")
		})
	}
}
