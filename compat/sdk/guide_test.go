package sdk

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
)

const guideImports = `package support
import (
	"context"
	"testing"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/score"
)
`

// The eval that docs/connect-an-agent.md shows is run in a user's module, as it stands.
func TestTheGuideConnectsAnAgentOnTheOfficialSDK(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		return string(text)
	}
	agent := read("testdata/guide/agent.go")
	files := map[string]string{"agent.go": agent, "go.sum": read("go.sum")}
	files["go.mod"] = strings.NewReplacer(testkit.Path+"/compat/sdk", "example.com/support",
		"../..", `"`+filepath.ToSlash(testkit.Root(t))+`"`).Replace(read("go.mod"))
	named := regexp.MustCompile("(?ms)^```\\w+ file=(\\S+)\n(.*?)^```$")
	for _, block := range named.FindAllStringSubmatch(read("../../docs/connect-an-agent.md"), -1) {
		files[block[1]] = block[2]
	}
	assert.LessOrEqual(t, strings.Count(files["support_test.go"], "\n"), 15)
	files["support_test.go"] = guideImports + files["support_test.go"]
	m, labreport := testkit.NewModule(t, files), testkit.Labreport(t)

	server := standin.Serve(t, standin.Agent(func(r standin.Request) standin.Reply {
		if strings.Contains(r.Prompt, "refund") && r.Step == 0 {
			return standin.Calls("refund", `{"order":"A1"}`)
		}
		return standin.Reply{Text: "It is on its way."}
	}))
	run := func(exit int, args ...string) string {
		out := m.Run(append([]string{"OPENAI_API_KEY=", "OPENAI_BASE_URL=" + server.URL + "/v1", labreport},
			args...)...)
		require.Equal(t, exit, out.Exit, "%v\n%s%s", args, out.Stdout, out.Stderr)
		return out.Stdout
	}

	assert.Contains(t, run(3, "run"), "no recording")
	run(0, "update")
	run(0, "run", "-o", "report.json")
	assert.Equal(t, 3, server.Calls(), "only the update reaches the model")
	reports, err := labtest.ReadReports(filepath.Join(m.Dir, "report.json"))
	require.NoError(t, err)
	var kinds []string
	for _, step := range reports[0].Cases[0].Trace.Steps {
		kinds = append(kinds, string(step.Kind))
	}
	assert.Equal(t, []string{"model", "tool", "model"}, kinds)

	m.Write("agent.go", strings.Replace(agent, "shop.Refunded, arguments.Order", `shop.Refunded, "A2"`, 1))
	assert.Contains(t, run(1, "run"), `expected "A1", got "A2"`)
}
