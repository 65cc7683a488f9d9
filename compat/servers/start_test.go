package servers

import (
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
)

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// environment has none of the caller's keys, and a proxy that lets nothing out.
func environment(t *testing.T) []string {
	proxy := standin.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the server tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	})
	return []string{"HOME=" + t.TempDir(), "http_proxy=" + proxy.URL, "https_proxy=" + proxy.URL}
}

// serve runs a server until the test ends, and waits until it answers at ready.
func serve(t *testing.T, ready string, env []string, program string, args ...string) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, log, log
	// On an interrupt, Ollama also ends the processes that it started.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	t.Cleanup(func() {
		stop()
		_ = cmd.Wait()
		log.Close()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the end of the server's log:\n%s", text[max(0, len(text)-2000):])
		}
	})
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool {
		resp, err := http.Get(ready)
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	}, time.Minute, 20*time.Millisecond, "the server did not start")
}

// startLlama returns the URL of llama.cpp, with a context of 4,096 tokens.
func startLlama(t *testing.T) string {
	program, port := testkit.Tool(t, "llama-server"), freePort(t)
	url := "http://127.0.0.1:" + port
	serve(t, url+"/health", environment(t), program,
		"--model", testkit.Shared(t, "data", "tiny-model", "tiny.gguf"), "--chat-template-file", "testdata/llama.jinja",
		"--host", "127.0.0.1", "--port", port, "--offline", "--no-ui", "--embeddings", "--pooling", "mean",
		"--ctx-size", "4096", "--parallel", "1", "--threads", "1", "--seed", "1")
	return url
}

// startOllama returns the URL of Ollama, with the models "tiny" and "loop",
// which repeats itself. Their context is 4,096 tokens.
func startOllama(t *testing.T) string {
	program, host := testkit.Tool(t, "ollama"), "127.0.0.1:"+freePort(t)
	weights := testkit.Shared(t, "data", "tiny-model")
	env := append(environment(t), "OLLAMA_HOST="+host, "OLLAMA_NO_CLOUD=1")
	serve(t, "http://"+host, env, program, "serve")

	settings, err := os.ReadFile("testdata/Modelfile")
	require.NoError(t, err)
	for _, model := range []string{"tiny", "loop"} {
		file, from := filepath.Join(t.TempDir(), "Modelfile"), "FROM "+filepath.Join(weights, model+".gguf")+"\n"
		require.NoError(t, os.WriteFile(file, append([]byte(from), settings...), 0o644))
		create := exec.Command(program, "create", model, "--file", file)
		create.Env = env
		out, err := create.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	return "http://" + host
}
