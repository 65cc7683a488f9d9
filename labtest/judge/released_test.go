package judge_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// releasedRequests holds, for each judge, the hash of the request bodies that this
// test made at commit cac48be. Users have recordings of such requests.
var releasedRequests = map[string]string{
	"Factual":      "2d0b8efb9156d8ad06726c12ce0c1692",
	"Faithfulness": "d00cb98e834bceb5ad1565423806b1d8",
	"Pairwise":     "39edb5257db606e90736c81a8339c574",
	"Relevance":    "bbd270e837e3aec88388d91b75815b71",
	"Rubric":       "136ef69a42ec9aaf6b07f98922d7f3b4",
	"Scale":        "f663a377fc8c4adedca6163c7a59bbb0",
}

func TestRequestsAreAsReleased(t *testing.T) {
	type order struct {
		Items map[string]int
		Wait  time.Duration
		Hash  []byte
	}
	typed := &order{map[string]int{"b": 2, "a": 1}, time.Second, []byte{1, 2}}
	worked := trace.Trace{
		Documents: []trace.Document{{Text: "y"}, {Text: "x"}},
		ToolCalls: []trace.ToolCall{{Name: "find"}},
	}
	talked := worked
	talked.Turns = []trace.Turn{{User: "hi", Agent: "hello"}, {User: "q", Agent: "a"}}
	samples := []sample{
		{Input: "q <é>", Expected: "e", Accepted: []any{"f"}, Actual: "a\n", Trace: worked},
		{Input: "q", Expected: "e", Actual: "<think>hm</think>a", Trace: worked},
		{Input: typed, Expected: typed, Actual: []byte("bytes"), Trace: worked},
		{Input: "q", Expected: "e", Actual: "a", Trace: talked},
	}
	// Each first reply is unreadable, so that the requests to try again are covered.
	unreadable := []string{"Yes.", `{"reason":"cut`, `{"a":{"pass":1,"grade":1,"winner":1}}`, "<think>hm</think>Yes."}

	for name, want := range releasedRequests {
		var replies []string
		sent := sha256.New()
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(sent, r.Body)
			fmt.Fprintf(w, `{"choices":[{"message":{"content":%q},"finish_reason":"stop"}]}`, replies[0])
			replies = replies[1:]
		}))
		t.Cleanup(server.Close)
		model := llm.OpenAI("m", llm.BaseURL(server.URL), llm.APIKey("k"))
		for _, j := range []score.Scorer{
			judges(model)[name], judges(model, judge.Structured(), judge.Prompt("Mine."))[name],
		} {
			for i, s := range samples {
				replies = append([]string{unreadable[i]}, goodReplies[name]...)
				_, err := j.Score(t.Context(), s)
				require.NoError(t, err, name)
			}
		}
		assert.Equal(t, want, fmt.Sprintf("%x", sent.Sum(nil)[:16]), name)
	}
}
