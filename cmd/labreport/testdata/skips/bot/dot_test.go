package bot_test

import (
	"testing"

	"example.com/user/kit"
	. "github.com/golabtest/go-labtest/labtest"
)

func TestEvalDotImport(t *testing.T) {
	t.SkipNow()
	Eval[string, string](t, kit.Echo, kit.Cases, nil)
}

func TestPlainShadow(t *testing.T) {
	Eval := func() {}
	t.Skip()
	Eval()
}
