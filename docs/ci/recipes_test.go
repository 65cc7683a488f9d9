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

// The agent gets three quarters of the cases right.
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
	agent := func(_ context.Context, i int) (bool, error) { return i%4 != 0, nil }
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

func TestGitHub(t *testing.T) {
	p, job := newProject(t), steps(t, "github.yml", "evals")
	p.sh(0, job[0], "BAR=0.7")
	p.sh(1, job[0], "BAR=0.8")
	p.sh(0, job[1]+" && ls report.html results/*/report.json")
	assert.Contains(t, p.read("step.md"), "## ❌ FAIL")
}

func TestGitHubShards(t *testing.T) {
	p, verdict := newProject(t), steps(t, "github-shards.yml", "verdict")
	for i := range 2 {
		p.sh(0, steps(t, "github-shards.yml", "shard")[0], "BAR=0.7", fmt.Sprint("SHARD=", i), "SHARDS=2")
		p.sh([]int{3, 0}[i], verdict[0])
	}
	p.sh(0, verdict[1])
	assert.Contains(t, p.read("step.md"), "30 of 40 passed")
}

func TestGitLab(t *testing.T) {
	type job struct{ Script []string }
	p, recipe := newProject(t), load[struct{ Shard, Verdict job }](t, "gitlab.yml")
	for i := range 2 {
		p.sh(0, strings.Join(recipe.Shard.Script, "\n"), "BAR=0.8", fmt.Sprint("CI_NODE_INDEX=", i+1), "CI_NODE_TOTAL=2")
	}
	p.sh(1, strings.Join(recipe.Verdict.Script, "\n"))
	assert.Contains(t, p.read("junit.xml"), `tests="1" failures="1"`)
}

// kubectl stands in for a cluster. A pod runs when its log is asked for.
const kubectl = `kubectl() {
	case $1 in
	create) test -f "$3" && echo evals-x ;;
	get) for i in $PODS; do echo "pod/$i"; done ;;
	logs) JOB_COMPLETION_INDEX=${2#pod/} sh -c "$COMMAND" 2>&1 ;;
	esac
}
export -f kubectl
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
	for pods, exit := range map[string]int{"0 1 2 3": 0, "2": 3} {
		p.sh(exit, kubectl+`bash "$SCRIPT"`, "SCRIPT="+script, "BAR=0.7", "PODS="+pods, "COMMAND="+command)
	}
}
