package standin

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"net/http"
	"strings"
	"unicode"
)

// Request is what a scripted model is shown, whatever the API.
type Request struct {
	System string
	Prompt string   // the last message of the user
	Said   []string // all messages of the user, oldest first
	Files  []string // the media types of the images and documents, in order
	Tools  []string // the names of those offered
	Step   int      // how many replies with tool calls have followed Prompt
	Done   []Result // the tool calls of those replies, in order
}

// Call is a model's request for a tool.
type Call struct{ Name, Arguments string }

// Result is a tool call with what it gave back.
type Result struct {
	Call
	Text    string
	IsError bool

	id       string
	answered bool
}

// Reply is what a scripted model says.
type Reply struct {
	Reasoning string // sent with a signature, where the API has one
	Text      string
	Calls     []Call
}

// Calls returns a reply that asks for tools, given as names and arguments in turn.
func Calls(namesAndArguments ...string) (r Reply) {
	for i := 0; i < len(namesAndArguments); i += 2 {
		r.Calls = append(r.Calls, Call{namesAndArguments[i], namesAndArguments[i+1]})
	}
	return r
}

// Model returns a handler that answers the last message of each request.
func Model(answer func(prompt string) string) http.HandlerFunc {
	return Agent(func(r Request) Reply { return Reply{Text: answer(r.Prompt)} })
}

// Script returns a model that gives these replies in turn to each prompt, and
// then the last for ever. It keeps no state, so any number of cases can share it.
func Script(replies ...Reply) http.HandlerFunc {
	return Agent(func(r Request) Reply { return replies[min(r.Step, len(replies)-1)] })
}

// Agent returns a model that can call tools. Like a provider, it refuses a
// request in which a tool call has no result, or a result no tool call.
func Agent(decide func(Request) Reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		write, known := map[string]func(writer){
			"/v1/chat/completions": writer.chat,
			"/v1/messages":         writer.anthropic,
			"/v1/responses":        writer.responses,
		}[r.URL.Path]
		if !known {
			http.NotFound(w, r)
			return
		}
		body, request, err := read(r)
		if err != nil {
			refuse(w, r, err)
			return
		}
		write(writer{w, body, decide(request), request.Step})
	}
}

func refuse(w http.ResponseWriter, r *http.Request, why error) {
	body, _ := json.Marshal(object{
		"type": "error", "error": object{"type": "invalid_request_error", "message": why.Error()},
	})
	Fixed(http.StatusBadRequest, string(body))(w, r)
}

// Embeddings is a handler for /v1/embeddings. A text's vector counts its words,
// so texts are alike as far as they share words.
func Embeddings(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Model string
		Input []string
	}
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		refuse(w, r, fmt.Errorf("the input is no list of texts: %w", err))
		return
	}
	data := []object{}
	for i, text := range req.Input {
		vector := make([]float64, 64)
		notLetter := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), notLetter) {
			hash := fnv.New32a()
			hash.Write([]byte(word))
			vector[hash.Sum32()%64]++
		}
		data = append(data, object{"object": "embedding", "index": i, "embedding": vector})
	}
	writer{w: w}.whole(object{
		"object": "list", "model": req.Model, "data": data,
		"usage": object{"prompt_tokens": TokensIn, "total_tokens": TokensIn},
	})
}
