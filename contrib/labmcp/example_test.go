package labmcp_test

import (
	"os/exec"
	"testing"

	"github.com/golabtest/go-labtest/contrib/labmcp"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/score"
)

// t stands for the parameter of a test. TestLibrary runs such an eval offline.
var t *testing.T

func ExampleServer() {
	model := llm.OpenAI("gpt-4o-mini", llm.HTTPClient(replay.Client(t)))
	agent := llm.Agent(model, "You help the readers of a library.", labmcp.Server(t, newLibrary())...)
	labtest.Eval(t, agent, labtest.Load(t, "testdata/readers.yaml"), score.ToolCalls("calls"))
}

func ExampleCommand() {
	model := llm.OpenAI("gpt-4o-mini", llm.HTTPClient(replay.Client(t)))
	tools := labmcp.Command(t, exec.Command("go", "run", "./cmd/library"))
	labtest.Eval(t, llm.Agent(model, "", tools...), labtest.Load(t, "testdata/readers.yaml"), score.ToolCalls("calls"))
}
