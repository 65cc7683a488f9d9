package replay

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheNearestRecordingDiffersInTheFewestValues(t *testing.T) {
	catalog := []entry{
		{file: "plan.json", parts: map[string]string{"system": "Plan.", "user": "q"}},
		{file: "answer.json", parts: map[string]string{"system": "Answer.",
			"user": "q" + strings.Repeat(" old document", 50)}},
	}
	assert.Contains(t, nearest(slot{}, map[string]string{"system": "Answer.", "user": "q new"}, catalog),
		"answer.json, differs in user")
}
