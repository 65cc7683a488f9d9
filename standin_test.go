package examples

import (
	"context"
	"regexp"
	"strings"

	"github.com/golabtest/go-labtest/labtest/llm"
)

var gradedText = regexp.MustCompile(`(?s)<reference-\w+>\n(.*?)\n</reference-.*<output-\w+>\n(.*)\n</output-`)

// standInModel takes the place of a judge's model, so that the examples need no
// key. It understands nothing: it only looks for the reference in the output.
var standInModel = llm.Func(func(_ context.Context, r llm.Request) (string, error) {
	found := gradedText.FindStringSubmatch(strings.ToLower(r.Messages[0].Text))
	if found != nil && strings.Contains(found[2], found[1]) {
		return `{"reason": "The output has the words of the reference.", "pass": true}`, nil
	}
	return `{"reason": "The output lacks the words of the reference.", "pass": false}`, nil
})
