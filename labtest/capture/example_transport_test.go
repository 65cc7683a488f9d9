package capture_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/capture"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func ExampleTransport() {
	// Keep the transport that you have, such as one that signs requests. This one is a stand-in model.
	var yours http.RoundTripper = standin.Transport(standin.Says("Oslo"))
	client := &http.Client{Transport: capture.Transport(yours)}

	ctx := trace.Record(context.Background()) // an eval does this for each case
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://stand-in.invalid/v1/chat/completions",
		strings.NewReader(`{"model":"small","messages":[{"role":"user","content":"Norway's capital?"}]}`))
	resp, err := client.Do(req)
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	_, _ = io.ReadAll(resp.Body)

	step := ctx.Trace().Steps[0]
	fmt.Println(step.Kind, step.Name)
	// Output: model small
}
