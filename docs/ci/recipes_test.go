// Package ci_test runs the commands of the recipes in this folder.
package ci_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/golabtest/go-labtest/internal/testkit"
)

func TestWorkflowsPassActionlint(t *testing.T) {
	out, err := exec.Command(testkit.Tool(t, "actionlint"), "github.yml", "github-shards.yml").CombinedOutput()
	assert.NoError(t, err, string(out))
}

// The agent gets three quarters of the cases right, unless it is BROKEN.
const userTest = `package user

import (
	"context"
	"os"
	"strconv"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
)

func TestBot(t *testing.T) {
	var cases labtest.Dataset[int, bool]
	for i := range 40 {
		cases = append(cases, labtest.Case[int, bool]{Name: strconv.Itoa(i), Input: i, Expected: true})
	}
	agent := func(_ context.Context, i int) (bool, error) { return i%4 != 0 && os.Getenv("BROKEN") == "", nil }
	labtest.Eval(t, agent, cases, nil, labtest.Gate("score >= "+os.Getenv("BAR")))
}
`

type project struct {
	*testkit.Module
	t *testing.T
}

func newProject(t *testing.T) project {
	if _, err := exec.LookPath("bash"); err != nil || testing.Short() {
		t.Skip("the recipes need bash, and a build with -trimpath")
	}
	p := project{testkit.NewModule(t, map[string]string{"bot_test.go": userTest}), t}
	p.sh(0, "go mod edit -tool "+testkit.Path+"/cmd/labreport")
	return p
}

// sh runs a script as CI systems do, and checks its exit code.
func (p project) sh(exit int, script string, env ...string) {
	p.t.Helper()
	r := p.Run(append(env, "GITHUB_STEP_SUMMARY=step.md", "bash", "-eo", "pipefail", "-c", script)...)
	require.Equal(p.t, exit, r.Exit, "%s\n%s%s", script, r.Stdout, r.Stderr)
}

func (p project) read(name string) string {
	data, err := os.ReadFile(filepath.Join(p.Dir, name))
	require.NoError(p.t, err)
	return string(data)
}

func load[T any](t *testing.T, name string) (recipe T) {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(data, &recipe))
	return recipe
}

// steps returns the scripts of a job of a GitHub workflow.
func steps(t *testing.T, file, job string) (scripts []string) {
	type workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	for _, step := range load[workflow](t, file).Jobs[job].Steps {
		if step.Run != "" {
			scripts = append(scripts, step.Run)
		}
	}
	return scripts
}

// gh stands in for GitHub, where RUN is the last good run on main.
const gh = `gh() {
	case "$1 $2" in
	"run list") echo "$RUN" ;;
	"run download") [ "$3" = 7 ] && mkdir -p "$7" && cp main.json "$7/report.json" ;;
	"pr comment") cp "$5" "comment-$3.md" ;;
	esac
}
RUNNER_TEMP=temp
`

func TestGitHub(t *testing.T) {
	p, job := newProject(t), steps(t, "github.yml", "evals")
	evaluate, summarise, compare, comment := job[0], job[1], gh+job[2], gh+job[3]
	p.sh(0, evaluate+" && cp report.json main.json", "BAR=0.7")
	p.sh(1, evaluate, "BAR=0.7", "BROKEN=1")
	p.sh(0, summarise+" && ls report.html")
	assert.Contains(t, p.read("step.md"), "FAIL")

	for name, run := range map[string]string{"the first run": "", "an expired artifact": "6"} {
		p.sh(0, "rm step.md; "+compare, "RUN="+run)
		assert.Contains(t, p.read("step.md"), "Main has no report", name)
	}
	p.sh(0, compare+comment, "RUN=7", "PR_NUMBER=12")
	assert.Contains(t, p.read("comment-12.md"), "0.750")
	assert.Contains(t, p.read("step.md"), p.read("comment-12.md"), "a fork sees it too")
	p.sh(1, "rm diff.md; echo '{\"runs' >main.json; "+compare, "RUN=7")
}

func TestGitHubShards(t *testing.T) {
	p, verdict := newProject(t), steps(t, "github-shards.yml", "verdict")
	for i := range 2 {
		p.sh(0, steps(t, "github-shards.yml", "shard")[0], "BAR=0.7", fmt.Sprint("SHARD=", i), "SHARDS=2")
		p.sh([]int{3, 0}[i], verdict[0])
	}
	p.sh(0, verdict[1])
	assert.Contains(t, p.read("step.md"), "| 0.750 [0.598, 0.858] | 40 | 0 |")
}

func TestGitLab(t *testing.T) {
	type job struct{ Script []string }
	p, recipe := newProject(t), load[struct{ Shard, Verdict job }](t, "gitlab.yml")
	for i := range 2 {
		p.sh(0, strings.Join(recipe.Shard.Script, "\n"), "BAR=0.8", fmt.Sprint("CI_NODE_INDEX=", i+1),
			"CI_NODE_TOTAL=2")
	}
	p.sh(1, strings.Join(recipe.Verdict.Script, "\n"))
	assert.Contains(t, p.read("junit.xml"), `tests="1" failures="1"`)
}

// kubectl stands in for a cluster. The Job ends during the first sleep, and a
// second is a fault. A pod runs when its log is asked for.
const kubectl = `kubectl() {
	case "$1 $2" in
	create*) test -f "$3" && rm -f slept && echo evals-x ;;
	"get job/evals-x") if [ -e slept ]; then echo "$STATE"; fi ;;
	"get pods") for i in $PODS; do echo "pod/$i"; done ;;
	logs*) JOB_COMPLETION_INDEX=${2#pod/} sh -c "$COMMAND" 2>&1 ;;
	*) exit 9 ;;
	esac
}
sleep() { if [ -e slept ]; then exit 9; fi; touch slept; }
export -f kubectl sleep
`

func TestKubernetes(t *testing.T) {
	type pod struct {
		Containers []struct{ Command []string }
	}
	type job struct {
		Spec struct{ Template struct{ Spec pod } }
	}
	script, err := filepath.Abs("kubernetes.sh")
	require.NoError(t, err)
	p, command := newProject(t), load[job](t, "kubernetes.yml").Spec.Template.Spec.Containers[0].Command[2]
	for _, c := range []struct {
		name, state, pods string
		exit              int
	}{
		{"every shard ran", "SuccessCriteriaMet Complete", "0 1 2 3", 0},
		{"one shard ran", "FailureTarget Failed", "2", 3},
		{"no shard ran", "Failed", "", 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			p.t = t
			p.sh(c.exit, kubectl+`bash "$SCRIPT"`,
				"SCRIPT="+script, "BAR=0.7", "STATE="+c.state, "PODS="+c.pods, "COMMAND="+command)
		})
	}
}
