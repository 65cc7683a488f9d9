package capture_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/golabtest/go-labtest/labtest/capture"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func Example() {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"content":[{"type":"tool_use","id":"1","name":"forecast","input":{"city":"Oslo"}}],
			"stop_reason":"tool_use","usage":{"input_tokens":120,"output_tokens":8}}`)
	}))
	defer model.Close()

	// An SDK would make this request, given the client.
	client := capture.Client()
	recorder := trace.Record(context.Background()) // as an eval does for each call
	req, _ := http.NewRequestWithContext(recorder, http.MethodPost, model.URL+"/v1/messages",
		strings.NewReader(`{"model":"small","messages":[{"role":"user","content":"Rain in Oslo?"}]}`))
	resp, err := client.Do(req)
	if err != nil {
		panic(err)
	}
	defer resp.Body.Close()
	_, _ = io.ReadAll(resp.Body)

	t := recorder.Trace()
	fmt.Println(t.ToolCalls[0].Name, t.ToolCalls[0].Arguments, t.Usage.TokensIn)
	// Output: forecast {"city":"Oslo"} 120
}
