package settings_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/settings"
)

func read(t *testing.T, assignment string) (settings.Settings, error) {
	for _, name := range []string{"UPDATE", "CONCURRENCY", "REPLAY", "SHARD", "RESUME", "RESULTS"} {
		t.Setenv("LABTEST_"+name, "")
	}
	name, value, _ := strings.Cut(assignment, "=")
	t.Setenv("LABTEST_"+name, value)
	return settings.Read()
}

func TestValues(t *testing.T) {
	for assignment, want := range map[string]settings.Settings{
		"UPDATE=1": {UpdateGoldens: true}, "UPDATE=0": {}, "UPDATE=Baseline ": {UpdateBaseline: true},
		"UPDATE=all":    {UpdateGoldens: true, UpdateBaseline: true},
		"CONCURRENCY=4": {Concurrency: 4}, "REPLAY=record": {Replay: "record"}, "SHARD=3/4": {Shard: 3, Shards: 4},
	} {
		got, err := read(t, assignment)
		assert.NoError(t, err)
		assert.Equal(t, want, got, assignment)
	}
}

func TestUnreadableValuesAreNamed(t *testing.T) {
	for _, assignment := range []string{
		"UPDATE=some", "CONCURRENCY=0", "CONCURRENCY=x", "REPLAY=on",
		"SHARD=4/4", "SHARD=1", "SHARD=/4", "SHARD=-1/4",
	} {
		_, err := read(t, assignment)
		assert.ErrorContains(t, err, "LABTEST_"+strings.Replace(assignment, "=", `="`, 1))
	}
}
